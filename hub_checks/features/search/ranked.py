"""One query's way from the index to an order of passages."""

from __future__ import annotations

import sqlite3

from hub_checks.model.index import database, keywords, snippets
from hub_checks.model.index.keywords import Condition
from hub_checks.model.index.query import Query
from hub_checks.model.index.terms import Vocabulary

from . import candidates, fit, kinds, pointers, ranking, restatements, updates
from .answers import Asked
from .candidates import Candidate
from .ranking import Scores

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .meaning import Meaning

# Before a date or an identifier can lift one into view.
SHORTLIST = 300
# The reranker reads this many characters of a passage. More took twice as long and ranked no better.
EXCERPT = 600


class Ranked:
    """Making one reads all that it needs from the index, so the rest can run without the lock."""

    def __init__(
        self,
        db: sqlite3.Connection,
        root: str,
        query: Query,
        scope: Condition,
        meaning: Meaning | None,
        count: int,
    ) -> None:
        self.query, self.meaning, self.weights = query, meaning, keywords.rarities(db, query)
        # Each signal's scores, and in the end their sum as "score".
        self.signals: dict[str, Scores] = {"path": pointers.by_path(db, root, query.text, scope)}
        # For each hit that is outdated, the one that updates it.
        self.updates: dict[int, Candidate] = {}
        most = max(ranking.COMPARED, 3 * count)
        scores = self._first_scores(db, scope, count, most)
        found = candidates.shortlist(db, scores, max(SHORTLIST, most))
        found |= {
            more.id: more for more in candidates.named(db, [*self.signals["path"], *self._of_the_period])
        }
        scores = {at: scores[at] for at in found}
        self._weigh_dates(db, list(found))
        self.signals["kind"] = {}
        candidates.fold_series(found, ranking.with_bonuses(scores, self.signals))
        self.found = found
        lifted = self._with_bonuses({at: scores[at] for at in found if not found[at].is_repeat})
        self.base = {at: scores[at] for at in ranking.best(lifted, most)}
        self.repeats = ranking.best({at: scores[at] for at in found if found[at].is_repeat}, count)
        candidates.read(db, [found[at] for at in (*self.base, *self.repeats)])
        if meaning and self.signals["meaning"]:
            self.signals["word_by_word"] = meaning.word_by_word(db, list(self.base))
            self.base = ranking.blend(
                ranking.scaled(self.base), self.signals["word_by_word"], ranking.WORD_BY_WORD
            )

    def order(self, vocabulary: Vocabulary) -> list[Candidate]:
        """The best passage of each section, best first. Empty if none answers the question."""
        scores = self.signals["score"] = self._with_bonuses(self._reranked(vocabulary))
        sections: dict[tuple[int, int], Candidate] = {}
        for at in (*ranking.best(scores, len(scores)), *self.repeats):
            sections.setdefault(self.found[at].section, self.found[at])
        order = [found for found in sections.values() if self._may_be_shown(found)]
        if not any(map(self._answers, order)):
            return []
        if self.signals["path"]:
            return order
        best = [found for found in order if found.id in scores]
        self.updates = updates.among(best, Asked(self.query.text, self.weights), scores)
        return restatements.with_later_first(order, self.updates)

    def _first_scores(self, db: sqlite3.Connection, scope: Condition, count: int, most: int) -> Scores:
        """By keyword and by meaning. What the question points to is among them even with neither."""
        matches, period = keywords.match(db, self.query, scope, count), self.query.period
        self._of_the_period: list[int] = []
        if period:
            inside = pointers.within(period, scope)
            matches.scores |= keywords.match(db, self.query, inside, count).scores
            if period.words or self.query.is_only_a_date():
                self._of_the_period = pointers.latest(db, inside)
        matches.scores = dict.fromkeys([*self.signals["path"], *self._of_the_period], 0.0) | matches.scores
        near = self.meaning.scores(db, scope, matches, most) if self.meaning else {}
        by_keyword = ranking.scaled(ranking.with_neighbours(matches.scores, list(near)), 0)
        self.signals |= {
            "keywords": by_keyword,
            "meaning": near,
            "cosine": self.meaning.cosines if self.meaning else {},
            "identifier": dict.fromkeys(matches.with_identifier, 1.0),
        }
        return ranking.blend(by_keyword, near, ranking.MEANING) if near else by_keyword

    def _weigh_dates(self, db: sqlite3.Connection, passages: list[int]) -> None:
        fits = pointers.date_fits(db, self.query, database.listed(passages))
        if self._of_the_period:
            # "Last Tuesday" leaves no doubt, while "on 3 May" may be a deadline that any note can name.
            by_keyword = self.signals["keywords"]
            fits = {at: fit * (1 + 2 * by_keyword[at]) if fit == 1 else fit for at, fit in fits.items()}
        self.signals["date"] = fits

    def _reranked(self, vocabulary: Vocabulary) -> Scores:
        if not self.meaning or self.signals["path"]:
            return self.base
        read = [self.found[at] for at in ranking.best(self._with_bonuses(self.base), ranking.RERANKED)]
        texts = [
            f"{found.heading}\n{snippets.excerpt(found.prose, self.weights, vocabulary, EXCERPT)}"
            for found in read
        ]
        if not (points := self.meaning.model.rerank(self.query.text, texts)):
            return self.base
        self.signals["reranker"] = {found.id: point for found, point in zip(read, points, strict=True)}
        return ranking.with_reranker(self.base, self.signals["reranker"])

    def _with_bonuses(self, scores: Scores) -> Scores:
        self.signals["kind"] = ranking.handicaps(scores, {at: self.found[at].kind for at in scores})
        return ranking.with_bonuses(scores, self.signals)

    def _may_be_shown(self, found: Candidate) -> bool:
        """A note that has a word of the question may stand beside an answer. Any other must be one."""
        has_word = found.kind != kinds.STOCK and self.signals["keywords"].get(found.id)
        return bool(has_word) or self._answers(found)

    def _answers(self, found: Candidate) -> bool:
        # One word, a name or a date asks for every place that has it.
        if (
            len(self.query.words) == 1
            and self.signals["keywords"].get(found.id)
            and found.kind != kinds.STOCK
        ):
            return True
        weights = self.weights
        if found.id in self.signals["date"]:
            weights = {stem: weights[stem] for stem in self.query.beside_date()}
        return found.id in self._of_the_period or fit.answers(found, weights, self.signals)
