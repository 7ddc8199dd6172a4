"""Putting archived sessions into the index, and taking them out."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator

from hub_checks.adapters.hosts.steps import Kind, Step
from hub_checks.base import files
from hub_checks.base.clock import day_of
from hub_checks.base.hub import Hub
from hub_checks.model.index.sessions import CALLS, FAILURE, TALK, WORK, archive_path
from hub_checks.model.index.terms import Vocabulary

from . import archive
from .archive import Archived

PASSAGE = 2_000
# Of a longer command or edit, only the start is searched: the rest is mostly generated.
MOST_SEARCHED = 20_000
MOST_OF_FAILED_COMMAND = 500
PASSAGE_KINDS = {
    Kind.PROMPT: TALK,
    Kind.ANSWER: TALK,
    Kind.REPLY: CALLS,
    Kind.CALL: CALLS,
    Kind.COMMAND: WORK,
    Kind.EDIT: WORK,
}
MOST_REMEMBERED_WORDS = 200_000


class Passage:
    """Neighbouring text of one kind. `step` is where it starts, counted within the session."""

    def __init__(self, kind: str, step: int) -> None:
        self.kind, self.step = kind, step
        self.texts: list[str] = []
        self.size = 0


class Indexer:
    def __init__(self, hub: Hub, db: sqlite3.Connection) -> None:
        self.hub, self.db, self.vocabulary = hub, db, Vocabulary()
        # Mapped pages would make memory grow with the index. What is deleted must leave the file too.
        db.execute("PRAGMA mmap_size = 0")
        db.execute("PRAGMA secure_delete = ON")

    def follow_archive(self) -> None:
        """Index each file that has changed, and forget those that are gone."""
        indexed = dict(self.db.execute("SELECT name, signature FROM files"))
        current = archive.signatures(self.hub)
        for name, signature in current.items():
            if indexed.get(name) != signature:
                self.put(name, archive.read(self.hub, name), signature)
        if gone := indexed.keys() - current.keys():
            for name in gone:
                self._drop(name)
            self.erase_dropped_words()

    def clear(self) -> None:
        for table in ("files", "sessions", "steps", "passages", "texts", "words"):
            self.db.execute(f"DELETE FROM {table}")

    def erase_dropped_words(self) -> None:
        """Merge FTS4's segments, which keep the words of deleted rows until then."""
        self.db.execute("INSERT INTO words (words) VALUES ('optimize')")

    def put(self, name: str, session: Archived | None, signature: int = 0) -> None:
        """Index a file's session in place of what it held before. None stands for a damaged one."""
        self._drop(name)
        signature = signature or files.signature(archive_path(self.hub, name))
        self.db.execute("INSERT INTO files VALUES (?, ?, ?)", (name, signature, session is None))
        if session is None:
            return
        fields = vars(session.summary) | {"file": name, "folders": "\n".join(session.summary.folders)}
        row = self.db.execute(
            """INSERT INTO sessions VALUES (NULL, :file, :host, :session, :folders, :directory, :started,
            :ended, :title, :steps, :skipped, :continues, :source)""",
            fields,
        ).lastrowid
        self._add_passages(row, session, self._add_steps(row, session))

    def _add_steps(self, row: int | None, session: Archived) -> int:
        """Add a session's steps, and return the id of the first."""
        first = self._next_id("steps")
        self.db.executemany(
            f"INSERT INTO steps VALUES ({', '.join('?' * 15)})",
            (
                (
                    first + at,
                    row,
                    at + archive.FIRST_STEP_LINE,
                    key(session.summary.host, step),
                    *_cells(step),
                )
                for at, step in enumerate(session.steps)
            ),
        )
        return first

    def _add_passages(self, row: int | None, session: Archived, first_step: int) -> None:
        if len(self.vocabulary) > MOST_REMEMBERED_WORDS:
            self.vocabulary = Vocabulary()
        for number, passage in enumerate(_passages(session.steps), self._next_id("passages")):
            text = "\n".join(passage.texts)
            day = day_of(session.steps[passage.step].time or session.summary.ended)
            cells = (number, row, passage.kind, first_step + passage.step, day)
            self.db.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?)", cells)
            self.db.execute("INSERT INTO texts VALUES (?, ?)", (number, text))
            self.db.execute(
                "INSERT INTO words (docid, body, heading, exact) VALUES (?, ?, '', ?)",
                (number, *self.vocabulary.columns(text)),
            )

    def _next_id(self, table: str) -> int:
        return int(self.db.execute(f"SELECT coalesce(max(id), 0) + 1 FROM {table}").fetchone()[0])

    def _drop(self, name: str) -> None:
        self.db.execute("DELETE FROM files WHERE name = ?", (name,))
        if row := self.db.execute("SELECT id FROM sessions WHERE file = ?", (name,)).fetchone():
            for statement in (
                "DELETE FROM words WHERE docid IN (SELECT id FROM passages WHERE session = ?)",
                "DELETE FROM texts WHERE id IN (SELECT id FROM passages WHERE session = ?)",
                "DELETE FROM passages WHERE session = ?",
                "DELETE FROM steps WHERE session = ?",
                "DELETE FROM sessions WHERE id = ?",
            ):
                self.db.execute(statement, row)


def key(host: str, step: Step) -> int:
    """A number that a step shares with its copies in resumed and forked sessions.

    Its text counts too, since not every host's ids differ from one session to the next.
    """
    text = f"{host} {step.id} {step.text} {os.path.basename(step.path)} {step.added}"
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _cells(step: Step) -> tuple[object, ...]:
    edit = (step.path, os.path.basename(step.path), step.added, step.removed)
    outcome = (step.failed, "\n".join(step.commits))
    return (step.kind.value, step.time, step.text, *edit, *outcome, step.directory, step.by_subagent)


def _passages(steps: list[Step]) -> list[Passage]:
    """Cut talk and work into passages apart, so that code does not water down what was said about it."""
    passages: list[Passage] = []
    latest: dict[str, Passage] = {}
    for at, step in enumerate(steps):
        if step.kind is Kind.ERROR:
            passages.append(failure := Passage(FAILURE, at))
            command = steps[at - 1].text if at and steps[at - 1].failed else ""
            failure.texts = [command[:MOST_OF_FAILED_COMMAND], step.text] if command else [step.text]
        elif kind := PASSAGE_KINDS.get(step.kind):
            for piece in _pieces(step.text if kind == TALK else _work_text(step)):
                if kind not in latest or latest[kind].size + len(piece) // 2 > PASSAGE:
                    latest[kind] = Passage(kind, at)
                    passages.append(latest[kind])
                latest[kind].texts.append(piece)
                latest[kind].size += len(piece)
    return passages


def _work_text(step: Step) -> str:
    path = step.path.removeprefix(f"{step.directory}/")
    return "\n".join(filter(None, (path, *step.commits, (step.text or step.added)[:MOST_SEARCHED])))


def _pieces(text: str) -> Iterator[str]:
    """A text in pieces of at most a passage, cut between lines, or else between words."""
    start = 0
    while len(text) - start > PASSAGE:
        span = (start + PASSAGE // 2, start + PASSAGE)
        end = text.rfind("\n", *span) + 1 or text.rfind(" ", *span) + 1 or span[1]
        yield text[start:end]
        start = end
    if start < len(text):
        yield text[start:]
