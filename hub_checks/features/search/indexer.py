"""Reading changed notes into the keyword index, with every secret masked first."""

from __future__ import annotations

import itertools
import os
import sqlite3
from collections.abc import Iterator
from hashlib import blake2b

from hub_checks.base.hub import Hub
from hub_checks.model.index import dates
from hub_checks.model.index.terms import Vocabulary
from hub_checks.model.notes import folders, journal
from hub_checks.model.notes.masking import mask_note
from hub_checks.scanner.scan import scan

from . import kinds, reading, sections

BATCH = 5000


def update(hub: Hub, db: sqlite3.Connection, current: dict[str, int]) -> int:
    known = {
        path: (number, signature)
        for number, path, signature in db.execute("SELECT id, path, signature FROM files")
    }
    outdated = {path: number for path, (number, signature) in known.items() if current.get(path) != signature}
    for number in outdated.values():
        ids = db.execute("SELECT id FROM passages WHERE file = ?", (number,)).fetchall()
        for table, column in (("words", "docid"), ("texts", "id"), ("passages", "id")):
            db.executemany(f"DELETE FROM {table} WHERE {column} = ?", ids)
        db.execute("DELETE FROM files WHERE id = ?", (number,))
    writer = _Writer(hub, db)
    new = [path for path in current if (path not in known or path in outdated) and _may_be_stored(path)]
    for source in reading.read(hub, new):
        writer.add(source, current[source.path])
    writer.flush()
    return len({*new, *outdated})


class _Writer:
    def __init__(self, hub: Hub, db: sqlite3.Connection) -> None:
        self.hub, self.db, self.vocabulary = hub, db, Vocabulary()
        self.kinds = kinds.Kinds(hub)
        self.last_id: int = db.execute("SELECT coalesce(max(id), 0) FROM passages").fetchone()[0]
        self.passages: list[tuple[object, ...]] = []
        self.texts: list[tuple[object, ...]] = []
        self.words: list[tuple[object, ...]] = []

    def add(self, source: reading.Source, signature: int) -> None:
        path, text, problem, written = source.path, source.text, source.problem, source.day
        file = self.db.execute(
            "INSERT INTO files VALUES (NULL, ?, ?, ?)", (path, signature, problem)
        ).lastrowid
        named_day, columns = dates.in_name(path), self.vocabulary.columns
        # A file's name and folder say what it is about, as a heading does.
        name = (
            named_day if path.startswith("journal/") else " ".join(os.path.splitext(path)[0].split("/")[-2:])
        )
        # Neighbouring ids are neighbouring passages, so files are kept one apart.
        self.last_id += 1
        # Allowed values are masked too, since an allowance can be withdrawn.
        for folder, clock, kind, passage in self._passages(source, mask_note(path, text, mark="[masked]")):
            heading, body = passage.heading, passage.text
            # A form's headings come from the template, so an empty section says nothing.
            if not body and path.endswith(kinds.FORMS):
                continue
            self.last_id += 1
            (stems, exact), (heading_stems, heading_exact) = columns(body), columns(f"{name} {heading}")
            own_day = named_day or _day_in(heading)
            series = _series(folder, body, stems or heading_stems) if own_day else None
            place = (self.last_id, file, passage.section_line, folder)
            clock = clock if own_day else source.clock
            digest = _digest(f"{heading}\n{body}")
            self.passages.append((*place, own_day or written, bool(own_day), clock, kind, series, digest))
            self.texts.append((self.last_id, passage.line, heading, body))
            self.words.append((self.last_id, stems, heading_stems, f"{exact} {heading_exact}"))
        if len(self.passages) > BATCH:
            self.flush()

    def flush(self) -> None:
        self.db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", self.passages)
        self.db.executemany("INSERT INTO texts VALUES (?, ?, ?, ?)", self.texts)
        self.db.executemany("INSERT INTO words (docid, body, heading, exact) VALUES (?, ?, ?, ?)", self.words)
        self.passages, self.texts, self.words = [], [], []

    def _passages(
        self, source: reading.Source, text: str
    ) -> Iterator[tuple[str | None, str, str, sections.Passage]]:
        """Each with its folder, time of day and kind. A journal is cut at its entries first."""
        if not (path := source.path).startswith("journal/"):
            for passage in sections.split(text, is_markdown=not path.lower().endswith(".txt")):
                yield source.folder, "", source.kind or self.kinds.of_note(path, passage.text), passage
            return
        lines = text.split("\n")
        starts = [(0, "", folders.ROOT), *journal.entry_starts(lines), (len(lines), "", "")]
        for (start, clock, folder), (end, _, _) in itertools.pairwise(starts):
            found = sections.split("\n".join(lines[start:end]))
            for passage in found:
                passage.line += start
                passage.section_line += start
                yield folder, clock, kinds.of_entry(found[0].text), passage


def _day_in(heading: str) -> str:
    """The date that starts the innermost heading that has one, as in a log of decisions."""
    days = map(dates.at_start, reversed(heading.split(sections.SEPARATOR)))
    return next(filter(None, days), "")


def _series(folder: str | None, text: str, stems: str) -> int:
    words = kinds.monitor_of(text) or " ".join(filter(str.isalpha, stems.split())) or stems
    return _digest(f"{folder}\n{words}")


def _digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=7).digest())


def _may_be_stored(path: str) -> bool:
    name = path.encode(errors="replace")
    return name.decode() == path and not scan(name)
