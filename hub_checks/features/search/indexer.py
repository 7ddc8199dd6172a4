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

from . import reading, sections

BATCH = 5000
# Their headings come from the template, so an empty section says nothing.
FORMS = ("STATE.md", "ACCESS.md", "MEMORY.md")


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
        day, is_journal = named_day or written, path.startswith("journal/")
        # A file's name and folder say what it is about, as a heading does.
        name = named_day if is_journal else " ".join(os.path.splitext(path)[0].split("/")[-2:])
        # Neighbouring ids are neighbouring passages, so files are kept one apart.
        self.last_id += 1
        # Allowed values are masked too, since an allowance can be withdrawn.
        for folder, passage in _passages(source, mask_note(path, text, mark="[masked]")):
            if not passage.text and path.endswith(FORMS):
                continue
            self.last_id += 1
            heading, body = passage.heading, passage.text
            digest = int.from_bytes(blake2b(f"{heading}\n{body}".encode(), digest_size=7).digest())
            (stems, exact), (heading_stems, heading_exact) = columns(body), columns(f"{name} {heading}")
            self.passages.append(
                (self.last_id, file, passage.section_line, folder, day, bool(named_day), digest)
            )
            self.texts.append((self.last_id, passage.line, heading, body))
            self.words.append((self.last_id, stems, heading_stems, f"{exact} {heading_exact}"))
        if len(self.passages) > BATCH:
            self.flush()

    def flush(self) -> None:
        self.db.executemany("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", self.passages)
        self.db.executemany("INSERT INTO texts VALUES (?, ?, ?, ?)", self.texts)
        self.db.executemany("INSERT INTO words (docid, body, heading, exact) VALUES (?, ?, ?, ?)", self.words)
        self.passages, self.texts, self.words = [], [], []


def _passages(source: reading.Source, text: str) -> Iterator[tuple[str | None, sections.Passage]]:
    """Each with its folder. A journal is cut at its entries first, so no passage spans two folders."""
    if not source.path.startswith("journal/"):
        found = sections.split(text, is_markdown=not source.path.lower().endswith(".txt"))
        yield from ((source.folder, passage) for passage in found)
        return
    lines = text.split("\n")
    starts = [(0, "", folders.ROOT), *journal.entry_starts(lines), (len(lines), "", "")]
    for (start, _, folder), (end, _, _) in itertools.pairwise(starts):
        for passage in sections.split("\n".join(lines[start:end])):
            passage.line += start
            passage.section_line += start
            yield folder, passage


def _may_be_stored(path: str) -> bool:
    name = path.encode(errors="replace")
    return name.decode() == path and not scan(name)
