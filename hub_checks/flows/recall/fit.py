"""Whether a passage is about a text, surely enough to be brought up unasked.

Search ranks whatever there is. Recall needs a measure that means the same in every hub, so that it can say
nothing: the weight of the words that both have, against the weight of all the text's words.
"""

from __future__ import annotations

import math

from hub_checks.base.text import named
from hub_checks.model.index import keywords
from hub_checks.model.index.query import IDENTIFIER, Query, Term
from hub_checks.model.index.stop_words import STOP_WORDS
from hub_checks.model.index.terms import Vocabulary

from .common_words import is_common

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

# The strength at which recall speaks.
SURE = 0.47
# Added to the number of passages, so that a word which two of five notes have still counts as rare.
UNWRITTEN = 100
RARITY_POWER = 0.8
# A name says what a text is about, unless the text is full of them, as pasted code is.
COMMON_WEIGHT, NAME_WEIGHT, MOST_NAMES = 0.3, 1.25, 3
# Below 1, a longer text needs more words in common, but a smaller share of them.
TEXT_POWER = 0.75
# A short passage has a word by chance less often than a long one.
USUAL_WORDS, FEWEST_WORDS, BREVITY_POWER = 80, 10, 0.15
ONE_WORD = 0.8
# A word that more passages have picks none out, and scoring them all would be slow.
MOST_PASSAGES = 2000
MOST_TERMS, SCORED, MOST_CANDIDATES = 24, 400, 200
SENTENCE_ENDS = (". ", "? ", "! ", "。")


class Fit:
    """How a passage fits a cue. `start` and `end` bound its best sentence, and `focus` is its best word."""

    def __init__(self) -> None:
        self.strength = 0.0
        # How much of the cue's weight that sentence has.
        self.share = 0.0
        self.words: list[str] = []
        self.start = self.end = self.focus = 0

    def reason(self, cue_name: str) -> str:
        return f"shares {named(self.words, 6)} with {cue_name}; strength {self.strength:.2f}"


class Cue:
    """A prompt or an error, with a weight from 0 to 1 for each word: 1 for one that no passage has."""

    def __init__(self, db: Connection, text: str) -> None:
        self.db, self.query, self.vocabulary = db, Query(db, text), Vocabulary()
        found = [pair for word in self.query.words for pair in zip(word.parts, word.stems, strict=True)]
        found = [(part, stem) for part, stem in found if part not in STOP_WORDS]
        self.spellings = {stem: part for part, stem in found}
        self.telling = {stem for part, stem in found if not (is_common(part) or is_common(stem))}
        self.names = self.telling.intersection(self._stems(" ".join(_names(text))))
        self.pairs = _pairs([stem for _, stem in found])
        size = db.execute("SELECT count(*) FROM passages").fetchone()[0] + UNWRITTEN
        self.weights = {
            stem: max(1 - math.log(self.query.count(stem) + 1, size), 0) ** RARITY_POWER * self._factor(stem)
            for stem in self.spellings
        }
        self.total = sum(self.weights.values())

    def candidates(self, condition: str = "") -> dict[int, float]:
        """The passages that meet an SQL condition, with search's score by keyword. The best come first."""
        if not any(0 < self.query.count(stem) <= MOST_PASSAGES for stem in self.telling):
            return {}
        self.query.terms = [term for term in self.query.terms if self._is_selective(term)][:MOST_TERMS]
        scores = keywords.match(self.db, self.query, (condition, []), 1, SCORED).scores
        # Of two that match alike, the one indexed later.
        ranked = sorted(zip(scores.values(), scores, strict=True), reverse=True)[:MOST_CANDIDATES]
        return {passage: score for score, passage in ranked}

    def fit(self, text: str, title: str = "") -> Fit:
        """Words count fully in the best sentence or the title, and by half elsewhere in the passage."""
        fit, in_title = Fit(), self.weights.keys() & self._stems(title)
        stems, in_best, best = self._stems(title), set[str](), -1.0
        for start, end in sentences(text):
            stems += (own := self._stems(text[start:end]))
            shared = self.weights.keys() & own
            # Among sentences that add nothing to the title, the one that repeats it.
            if (weight := self._weight(shared | in_title) + self._weight(shared) / 100) > best:
                best, in_best, fit.start, fit.end = weight, shared | in_title, start, end
        fit.strength, fit.share = self._strength(stems, in_best), self._weight(in_best) / (self.total or 1)
        heaviest = sorted(self.weights.keys() & stems, key=lambda stem: (-self.weights[stem], stem))
        fit.words = [self.spellings[stem] for stem in heaviest]
        places = (text[fit.start : fit.end].lower().find(word[:5]) for word in fit.words)
        fit.focus = fit.start + next((place for place in places if place >= 0), 0)
        return fit

    def best_case(self, passage: int) -> float:
        """A passage's strength if one sentence had all its words. The index has these, so it is quick."""
        stems = self.db.execute("SELECT body FROM words WHERE docid = ?", (passage,)).fetchone()[0].split()
        return self._strength(stems, self.weights.keys() & stems)

    def _strength(self, stems: list[str], in_best: set[str]) -> float:
        shared = self.weights.keys() & stems
        if not (telling := shared & self.telling):
            return 0
        pairs = self.pairs & _pairs([stem for stem in stems if stem not in STOP_WORDS])
        evidence = (self._weight(shared) + self._weight(in_best)) / 2
        evidence += sum(min(self.weights[first], self.weights[second]) for first, second in pairs)
        evidence *= (USUAL_WORDS / max(len(stems), FEWEST_WORDS)) ** BREVITY_POWER
        evidence *= ONE_WORD if len(telling) == 1 and not telling & self.names else 1
        return float(evidence / (self.total + 1) ** TEXT_POWER)

    def _is_selective(self, term: Term) -> bool:
        return term.kind == IDENTIFIER or max(map(self.query.count, term.tokens)) <= MOST_PASSAGES

    def _factor(self, stem: str) -> float:
        if stem not in self.telling:
            return COMMON_WEIGHT
        return NAME_WEIGHT if stem in self.names and self.query.count(stem) else 1

    def _stems(self, text: str) -> list[str]:
        return self.vocabulary.columns(text)[0].split()

    def _weight(self, stems: set[str]) -> float:
        return sum([self.weights[stem] for stem in stems])


def sentences(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends. A line ends one too."""
    for mark in SENTENCE_ENDS:
        text = text.replace(mark, f"{mark[:-1]}\n")
    found, start = [], 0
    for sentence in text.split("\n"):
        if sentence.strip():
            found.append((start, start + len(sentence)))
        start += len(sentence) + 1
    return found


def _names(text: str) -> list[str]:
    """The words with a capital that does not start a sentence, as in Postgres, SMS and fetchTotals."""
    found = []
    for start, end in sentences(text):
        first, *others = text[start:end].split()
        found += [
            word for word in (first[1:] and first[0].lower() + first[1:], *others) if word != word.lower()
        ]
    return found if len(set(found) - {"I"}) <= MOST_NAMES else []


def _pairs(stems: list[str]) -> set[tuple[str, str]]:
    return {(first, second) for first, second in zip(stems, stems[1:], strict=False) if first != second}  # noqa: RUF007
