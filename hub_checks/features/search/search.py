"""Answering a query from an index that is first brought up to date."""

from __future__ import annotations

import sqlite3
import time

from hub_checks.base import config, processes
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.index import database, keywords, snippets, terms
from hub_checks.model.index.query import MAX_CHARACTERS, Query

from . import freshness, model_loader, models, ranking
from .hits import Hit
from .ranking import Scores
from .scope import Scope
from .tables import HAS_NO_VECTOR, NOTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .embedding import Embedder
    from .meaning import Meaning
    from .vectors import Matrix

# Before a date or an identifier can lift one into view.
SHORTLIST = 300
PASSAGES_PER_SECTION = 3
EMBED_AGAIN_SECONDS = 30
# What was just written is the likeliest to be asked about, and this many take about a tenth of a second.
EMBEDDED_AT_ONCE = 24


class Warm:
    """What is slow to load, kept from one query to the next, whoever asks it."""

    def __init__(self) -> None:
        self.vocabulary = terms.Vocabulary()
        self._model: tuple[object, Embedder] | None = None
        self.matrices: dict[object, Matrix] = {}
        self._next_embedding = 0.0

    def model(self, hub: Hub) -> Embedder:
        values = config.load(hub).values
        key = models.name(hub), values and values.brain.ollama_url
        if self._model is None or self._model[0] != key:
            self._model = key, model_loader.load(hub)
        return self._model[1]

    def start_embedding(self, hub: Hub) -> None:
        if time.monotonic() >= self._next_embedding and not NOTES.is_read_only(hub):
            self._next_embedding = time.monotonic() + EMBED_AGAIN_SECONDS
            processes.in_background(hub.root, "brain", "index", "--background")


class Searcher:
    def __init__(self, hub: Hub, scope: Scope, by_keyword: bool, warm: Warm | None = None) -> None:
        self.hub, self.scope, self.warm = hub, scope, warm or Warm()
        self.wants_meaning = not by_keyword and models.kind(hub) != models.OFF
        # Why the results are not all that they could be.
        self.caveat = ""

    def search(self, text: str, count: int, explain: bool = False) -> list[Hit]:
        if len(text) > MAX_CHARACTERS:
            raise UsageError(f"the query is over {MAX_CHARACTERS} characters")
        text = text.encode(errors="replace").decode()

        def prepare(db: sqlite3.Connection) -> tuple[Query, dict[str, float]]:
            freshness.refresh(self.hub, db)
            query = Query(db, text)
            return query, _word_weights(db, query) if self.wants_meaning else {}

        def answer(db: sqlite3.Connection, query: Query, question: Meaning | None) -> list[Hit]:
            return self._hits(db, query, self._rank(db, query, question, count), count, explain)

        if not self.wants_meaning:
            return NOTES.use(self.hub, lambda db: answer(db, prepare(db)[0], None))
        # The model runs between two turns at the index, so that others need not wait for it.
        (query, weights), newest = NOTES.use(self.hub, lambda db: (prepare(db), self._newest_unembedded(db)))
        question = self._ask(query, weights)
        if question and newest:
            question.embed(newest)
        return NOTES.use(
            self.hub,
            lambda db: answer(db, query if database.fact(db, "listing") else prepare(db)[0], question),
        )

    def _newest_unembedded(self, db: sqlite3.Connection) -> list[int]:
        if models.kind(self.hub) != models.LOCAL:
            return []  # Another model may take seconds.
        newest = f"SELECT id, hash FROM passages ORDER BY id DESC LIMIT {EMBEDDED_AT_ONCE}"
        return [at for (at,) in db.execute(f"SELECT id FROM ({newest}) WHERE {HAS_NO_VECTOR}")]

    def _ask(self, query: Query, weights: dict[str, float]) -> Meaning | None:
        if query.is_only_identifiers():
            return None
        try:
            model = self.warm.model(self.hub)
            if not model.understands(query.text):
                return None
            usual = sum(weights.values()) / len(weights)
            question = model.ask(query.text, lambda word: weights.get(word, usual))
        except models.Unavailable as error:
            self.caveat, self.wants_meaning = f"by keyword only: {error}", False
            return None
        from .meaning import Meaning

        return Meaning(self.hub, model, question, self.warm.matrices)

    def _rank(
        self, db: sqlite3.Connection, query: Query, question: Meaning | None, count: int
    ) -> dict[str, Scores]:
        """Each signal's scores, and their sum as "score"."""
        condition, most = self.scope.condition(db), max(ranking.RERANKED, 3 * count)
        matches = keywords.match(db, query, condition, count)
        meaning = question.scores(db, condition, matches, most) if question else {}
        if question and (count_new := question.unembedded):
            self.caveat = f"{count_new} new section(s) are found by keyword only until they are embedded"
            self.warm.start_embedding(self.hub)
        signals = {
            "keywords": ranking.scaled(ranking.with_neighbours(matches, list(meaning)), 0),
            "meaning": meaning,
        }
        scores = (
            ranking.blend(signals["keywords"], meaning, ranking.MEANING) if meaning else signals["keywords"]
        )
        shortlist = _shortlist(db, scores, max(SHORTLIST, most))
        signals["date"] = _date_fits(db, query, shortlist)
        signals["identifier"] = dict.fromkeys(matches.with_identifier, 1.0)

        signals["stock"] = _stock(db, shortlist)

        def with_bonuses(base: Scores) -> Scores:
            return ranking.with_bonuses(base, signals)

        top = {
            at: scores[at] for at in ranking.best(with_bonuses({at: scores[at] for at in shortlist}), most)
        }
        if question and meaning:
            signals["word_by_word"] = question.word_by_word(db, list(top))
            top = ranking.blend(ranking.scaled(top), signals["word_by_word"], ranking.WORD_BY_WORD)
        return {"score": with_bonuses(top), **signals}

    def _hits(
        self, db: sqlite3.Connection, query: Query, signals: dict[str, Scores], count: int, explain: bool
    ) -> list[Hit]:
        """The best passage of each of the best sections."""
        sql = (
            "SELECT path, section_line, line, heading, text FROM passages JOIN texts USING (id) "
            "JOIN files ON files.id = file WHERE passages.id = ?"
        )
        hits: dict[tuple[str, int], Hit] = {}
        for passage in ranking.best(signals["score"], len(signals["score"])):
            path, section_line, line, heading, text = db.execute(sql, (passage,)).fetchone()
            if (path, section_line) in hits:
                continue
            offset, snippet = snippets.best_lines(query, text, self.warm.vocabulary)
            is_first = line - section_line <= 3
            line = section_line if offset is None and is_first else line + (offset or 0)
            hit = hits[path, section_line] = {
                "path": path,
                "line": line,
                "heading": heading,
                "snippet": snippet,
            }
            if explain:
                from . import explaining

                parts = {
                    name: round(scores[passage], 2) for name, scores in signals.items() if passage in scores
                }
                hit["why"] = {**parts, "terms": explaining.explain(db, query, passage)}
            if len(hits) == count:
                break
        return list(hits.values())


def _shortlist(db: sqlite3.Connection, scores: Scores, size: int) -> list[int]:
    """The best passages, but few of any one section, or a long log would be the only hit."""
    ordered, kept, taken = ranking.best(scores, len(scores)), [], dict[tuple[int, int], int]()
    for start in range(0, len(ordered), size):
        batch = ordered[start : start + size]
        rows = db.execute(f"SELECT id, file, section_line FROM passages WHERE id IN {database.listed(batch)}")
        section_of = {passage: (file, line) for passage, file, line in rows}
        for passage in batch:
            taken[section_of[passage]] = taken.get(section_of[passage], 0) + 1
            if taken[section_of[passage]] <= PASSAGES_PER_SECTION:
                kept.append(passage)
        if len(kept) >= size // 2:
            break
    return kept


def _word_weights(db: sqlite3.Connection, query: Query) -> dict[str, float]:
    """A rarer word says more about what is wanted, though less steeply than in BM25."""
    passages = db.execute("SELECT count(*) FROM passages").fetchone()[0]
    stems = {part: stem for word in query.words for part, stem in zip(word.parts, word.stems, strict=True)}
    telling = {part: stem for part, stem in stems.items() if part not in terms.STOP_WORDS} or stems
    return {part: keywords.rarity(passages, query.count(stem)) ** 0.5 for part, stem in telling.items()}


def _stock(db: sqlite3.Connection, passages: list[int]) -> Scores:
    sql = f"SELECT id, 1.0 FROM passages WHERE kind = 'stock' AND id IN {database.listed(passages)}"
    return dict(db.execute(sql))


def _date_fits(db: sqlite3.Connection, query: Query, passages: list[int]) -> Scores:
    if query.period is None:
        return {}
    rows = db.execute(f"SELECT id, day FROM passages WHERE is_dated AND id IN {database.listed(passages)}")
    return {passage: fit for passage, day in rows if (fit := query.period.fit(day))}
