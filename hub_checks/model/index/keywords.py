"""BM25 over FTS4's matchinfo, with the body, the heading path and word pairs scored apart."""

from __future__ import annotations

import math

from .query import IDENTIFIER, PAIR, WORD, Query, Term

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

SATURATION, LENGTH_WEIGHT = 1.2, 0.75
COLUMNS = ("body", "heading", "exact")
WEIGHTS = {WORD: (1.0, 0.5, 0.0), PAIR: (0.3, 0.0, 0.0), IDENTIFIER: (0.0, 0.0, 2.0)}
# Rarer terms choose the passages to score until there are this many. Commoner ones only add to their scores.
CANDIDATES = 1000
FORMAT = "pcnalx"
AVERAGES, LENGTHS, HITS = 3, 3 + len(COLUMNS), 3 + 2 * len(COLUMNS)
# SQL on the table `passages`, and its values.
Condition = tuple[str, list[str]]


class Matches:
    def __init__(self) -> None:
        self.scores: dict[int, float] = {}
        self.with_identifier: set[int] = set()
        # Each passage's matchinfo.
        self.counts: dict[int, memoryview] = {}
        # For each term: its place in those, its weight, and its mean count in a passage.
        self.rates: list[tuple[int, float, float]] = []


def rarity(passages: int, having: int) -> float:
    """A term's weight by how few passages have it.

    Never zero or less, unlike the textbook's, which ignores a term that half of a young hub has.
    """
    return math.log(1 + (passages - having + 0.5) / (having + 0.5))


def rarities(db: sqlite3.Connection, query: Query) -> dict[str, float]:
    """The weight of each telling stem of a query, whether or not any passage has it."""
    passages = db.execute("SELECT count(*) FROM passages").fetchone()[0]
    return {stem: rarity(passages, query.count(stem)) for stem in query.telling().values()}


def match(
    db: sqlite3.Connection,
    query: Query,
    condition: Condition,
    wanted: int,
    most: int = CANDIDATES,
) -> Matches:
    singles = [term for term in query.terms if term.kind != PAIR]
    choosers: list[Term] = []
    total = 0
    for term in singles:
        if not choosers or total + term.count <= most or term.kind == IDENTIFIER:
            choosers.append(term)
            total += term.count
    if len(choosers) < len(singles):
        matches = _score(_rows(db, query.terms, choosers, condition), query.terms)
        if len(matches.scores) >= wanted:
            return matches
    return _score(_rows(db, query.terms, [], condition), query.terms) if singles else Matches()


def any_of(terms: list[Term]) -> str:
    return " OR ".join(term.expression for term in terms)


def _rows(
    db: sqlite3.Connection, terms: list[Term], choosers: list[Term], condition: Condition
) -> list[tuple[int, bytes]]:
    """A subquery and not parentheses, which only some builds of FTS4 accept."""
    sql, values = (
        f"SELECT docid, matchinfo(words, '{FORMAT}') FROM words WHERE words MATCH ?",
        [any_of(terms)],
    )
    if choosers:
        sql += " AND +docid IN (SELECT docid FROM words WHERE words MATCH ?)"
        values.append(any_of(choosers))
    if condition[0]:
        sql += f" AND EXISTS (SELECT 1 FROM passages WHERE passages.id = words.docid AND {condition[0]})"
    return db.execute(sql, [*values, *condition[1]]).fetchall()


def _score(rows: list[tuple[int, bytes]], terms: list[Term]) -> Matches:
    """Score the rows by BM25.

    sqlite-fts4's rank_bm25 cannot weigh columns or terms, and is several times slower.
    """
    matches = Matches()
    if not rows:
        return matches
    first = memoryview(rows[0][1]).cast("I")
    slots = []
    for number, term in enumerate(terms):
        for column, weight in enumerate(WEIGHTS[term.kind]):
            at = HITS + 3 * (number * len(COLUMNS) + column)
            if weight and first[at + 2]:
                # An identifier counts the same however many others are beside it.
                slope = 0 if term.kind == IDENTIFIER else LENGTH_WEIGHT / max(first[AVERAGES + column], 1)
                gain = weight * rarity(first[2], first[at + 2]) * (SATURATION + 1)
                slots.append((at, LENGTHS + column, gain, SATURATION * slope))
                matches.rates.append((at, weight, first[at + 1] / first[2]))
    floor = SATURATION * (1 - LENGTH_WEIGHT)
    for passage, blob in rows:
        info, score = memoryview(blob).cast("I"), 0.0
        for at, length, gain, slope in slots:
            if hits := info[at]:
                score += gain * hits / (hits + floor + slope * info[length])
                if not slope:
                    matches.with_identifier.add(passage)
        if score:
            matches.scores[passage], matches.counts[passage] = score, info
    return matches
