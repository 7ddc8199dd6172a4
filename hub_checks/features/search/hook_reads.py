"""Reading the index from a hook, which must see every note as it is now and may never wait."""

from __future__ import annotations

import os
import time

from hub_checks.base import files, processes
from hub_checks.base.clock import day_of
from hub_checks.base.hub import Hub
from hub_checks.model.index import database

from . import freshness, sources
from .freshness import fingerprint
from .tables import NOTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from sqlite3 import Connection
    from typing import TypeVar

    Result = TypeVar("Result")

# What a hook indexes by itself, in about a fifth of a second.
HOOK_FILES, HOOK_BYTES = 500, 1_500_000
# Older files of the journal are looked at when one comes or goes, or any other note changes.
JOURNAL_FILES = 400
# Marks in .local: what a hook last found the index to hold, and when one last started to have it built.
CHECKED, STARTED = "brain.checked", "brain.started"
TRUSTED_SECONDS, START_AGAIN_SECONDS = 300, 30


class Reader:
    """One hook's way to the index. It lists the notes once."""

    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self._others: dict[str, int] = {}
        self._stamp = ""

    def stamp(self) -> str:
        """A text that changes with any note outside the journal."""
        if not self._stamp:
            self._others = sources.list_beside_journal(self.hub)
            self._stamp = fingerprint(self._others)
        return self._stamp

    def read(self, action: Callable[[Connection], Result], is_hasty: bool = False) -> Result | None:
        """Run `action` once the index has every note. None if that would mean waiting.

        A few changed notes are indexed at once, and many by another process. With `is_hasty`, a recent look
        at the notes stands until the journal changes.
        """
        if is_hasty and self._has_just_looked() and (result := NOTES.peek(self.hub, action)) is not None:
            return result
        return NOTES.peek(self.hub, action) if self._make_current() else None

    def _make_current(self) -> bool:
        hub, runtime = self.hub, freshness.runtime(self.hub)
        held = NOTES.peek(hub, lambda db: (database.fact(db, "runtime"), database.fact(db, "notes")))
        recent = fingerprint(sources.list_journal(hub, JOURNAL_FILES))
        seen = f"{self.stamp()} {recent} {files.signature(hub.path('journal'))} {runtime}"
        if _marked(hub, CHECKED) == f"{seen} {held}":
            _mark(hub, CHECKED)
            return True
        notes = self._others | sources.list_journal(hub)
        if held != (wanted := (runtime, fingerprint(notes))) and not _catch_up(hub, notes):
            return False
        _mark(hub, CHECKED, f"{seen} {wanted}")
        return True

    def _has_just_looked(self) -> bool:
        hub, now = self.hub, time.time()
        checked = _changed_at(hub.local(CHECKED))
        # Sync renames files into the journal's folder, and this clone appends to today's file.
        witnesses = hub.path("journal"), hub.path("journal", f"{day_of(now)}.{hub.clone_id()}.md")
        return 0 <= now - checked < TRUSTED_SECONDS and max(map(_changed_at, witnesses)) < checked


def _catch_up(hub: Hub, notes: dict[str, int]) -> bool:
    """Index the changed notes if they are few and the index is free. Returns whether that was so."""

    def index_few(db: Connection) -> bool:
        is_same = database.fact(db, "runtime") == freshness.runtime(hub)
        known = dict(db.execute("SELECT path, signature FROM files")) if is_same else {}
        # What comes from checkouts stays as it is, since only git can say what has changed there.
        current = notes | {path: known[path] for path in known if path[0] == "/" and path not in notes}
        changed = [path for path in current if known.get(path) != current[path]]
        changed += known.keys() - current.keys()
        if len(changed) > HOOK_FILES or sum(_size(hub.path(path)) for path in changed) > HOOK_BYTES:
            return False
        freshness.follow(hub, db, notes, current)
        return True

    try:
        if NOTES.is_read_only(hub):
            return False
        if NOTES.use(hub, index_few, wait=False):
            return True
    except BlockingIOError:
        return False
    if not 0 <= time.time() - _changed_at(hub.local(STARTED)) < START_AGAIN_SECONDS:
        _mark(hub, STARTED)
        processes.in_background(hub.root, "brain", "index", "--keyword", "--background")
    return False


def _marked(hub: Hub, name: str) -> str:
    try:
        return files.read_text(hub.local(name))
    except (FileNotFoundError, files.Unreadable):
        return ""


def _mark(hub: Hub, name: str, text: str = "") -> None:
    try:
        if text:
            files.remove(hub.local(name))
            files.append(hub.local(name), text)
        else:
            files.touch(hub.local(name))
    except OSError:
        pass  # A read-only hub is slower, and still right.


def _changed_at(path: str) -> float:
    return os.path.getctime(path) if os.path.exists(path) else 0


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.exists(path) else 0
