"""The passages that may become hits, with few of any one section or series."""

from __future__ import annotations

from hub_checks.model.index import database

from . import kinds, ranking
from .ranking import Scores

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

PASSAGES_PER_SECTION = 3
# Two entries that differ only in a number may be a fact and its correction. More are a routine.
SERIES = 3
# Of the best score in a series, for a later entry to stand for it.
AS_GOOD = 0.85
COLUMNS = "passages.id, file, section_line, day, clock, is_dated, kind, series"


class Candidate:
    def __init__(self, row: tuple[int, int, int, str, str, int, str, int | None]) -> None:
        self.id, self.file, self.section_line, self.day, self.clock, is_dated, self.kind, self.series = row
        self.is_dated, self.section = bool(is_dated), (self.file, self.section_line)
        # How many entries of its series it stands for, or that another stands for it.
        self.alike, self.is_repeat = 0, False
        # From `read`. `prose` is the text without front matter, and `terms` all that it is indexed as.
        self.path = self.heading = self.text = self.prose = ""
        self.line = 0
        self.terms: set[str] = set()

    def moment(self) -> tuple[str, str, int]:
        return self.day, self.clock, self.id


def shortlist(db: sqlite3.Connection, scores: Scores, size: int) -> dict[int, Candidate]:
    """The best passages, down to where `size` / 2 different notes are among them."""
    ordered, kept = ranking.best(scores, len(scores)), dict[int, Candidate]()
    taken, notes = dict[tuple[int, int], int](), set[object]()
    for start in range(0, len(ordered), size):
        for found in named(db, ordered[start : start + size]):
            # Or a long log would be the only hit.
            taken[found.section] = taken.get(found.section, 0) + 1
            if taken[found.section] <= PASSAGES_PER_SECTION:
                kept[found.id] = found
                if found.kind == kinds.NOTE:
                    notes.add(found.series or found.section)
        if len(notes) >= size // 2:
            break
    return kept


def named(db: sqlite3.Connection, passages: list[int]) -> list[Candidate]:
    rows = db.execute(f"SELECT {COLUMNS} FROM passages WHERE id IN {database.listed(passages)}")
    found = {row[0]: Candidate(row) for row in rows}
    return [found[passage] for passage in passages]


def fold_series(found: dict[int, Candidate], scores: Scores) -> None:
    """Let the latest entry that matches well stand for its series, and mark the others as repeats."""
    series: dict[int, list[Candidate]] = {}
    for candidate in found.values():
        if candidate.series:
            series.setdefault(candidate.series, []).append(candidate)
    for members in series.values():
        entries = len({member.section for member in members})
        is_monitor = members[0].kind == kinds.MONITOR
        if entries < (2 if is_monitor else SERIES):
            continue
        best = max(scores[member.id] for member in members)
        good = [member for member in members if scores[member.id] >= best - abs(best) * (1 - AS_GOOD)]
        head, latest = max(good, key=Candidate.moment), max(members, key=Candidate.moment)
        head.alike = entries - 1
        for member in members:
            member.is_repeat = member is not head and (is_monitor or member is not latest)


def read(db: sqlite3.Connection, found: list[Candidate]) -> None:
    """Fill in each one's place, text and terms."""
    sql = (
        "SELECT path, line, texts.heading, text, body || ' ' || words.heading || ' ' || exact "
        "FROM files, texts, words WHERE files.id = ? AND texts.id = ?2 AND docid = ?2"
    )
    for candidate in found:
        row = db.execute(sql, (candidate.file, candidate.id)).fetchone()
        candidate.path, candidate.line, candidate.heading, candidate.text, terms = row
        candidate.terms, candidate.prose = set(terms.split()), candidate.text
        if candidate.line == 1 and (fence := candidate.text[:3]) in ("---", "+++"):
            candidate.prose = candidate.text.partition(f"\n{fence}")[2].partition("\n")[2] or candidate.text
