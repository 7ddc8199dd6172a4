"""Bringing the keyword index up to date, which every search does first, and a hook as far as it can."""

from __future__ import annotations

import marshal
import os
import time
import zlib

from hub_checks.base import config, files, processes
from hub_checks.base.clock import day_of
from hub_checks.base.hub import Hub
from hub_checks.model.index import database

from . import sources
from .repos import listing
from .tables import ALL_EMBEDDED, NOTES, clear_keywords

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from sqlite3 import Connection
    from typing import TypeVar

    Result = TypeVar("Result")

# What a hook indexes by itself, in about a fifth of a second.
HOOK_FILES, HOOK_BYTES = 500, 1_500_000
# Marks in .local: when a hook last found the index current, and when one last started to have it built.
CHECKED, STARTED = "brain.checked", "brain.started"
TRUSTED_SECONDS, START_AGAIN_SECONDS = 300, 30


def refresh(hub: Hub, db: Connection) -> int:
    """Bring the index up to date. Returns how many files were read again or dropped."""
    notes = sources.list_notes(hub)
    return _refresh(hub, db, notes, notes | listing.list_sources(hub))


def is_current(db: Connection, sources_now: dict[str, int]) -> bool:
    return bool(database.fact(db, "listing") == _fingerprint(sources_now))


def peek(hub: Hub, action: Callable[[Connection], Result], is_hasty: bool = False) -> Result | None:
    """Run `action` once the index has every note as it is now. None if that would mean waiting.

    A few changed notes are read at once, and many by another process. With `is_hasty`, a recent check of the
    notes stands until the journal changes.
    """
    if is_hasty and _was_just_checked(hub) and (result := NOTES.peek(hub, action)) is not None:
        return result
    notes = sources.list_notes(hub)
    facts = NOTES.peek(hub, lambda db: (database.fact(db, "runtime"), database.fact(db, "notes")))
    if facts != (_runtime(hub), _fingerprint(notes)) and not _catch_up(hub, notes):
        return None
    _mark(hub, CHECKED)
    return NOTES.peek(hub, action)


def _refresh(hub: Hub, db: Connection, notes: dict[str, int], current: dict[str, int]) -> int:
    # A newer runtime may cut, stem or mask differently.
    if database.fact(db, "runtime") != _runtime(hub):
        clear_keywords(db)
        database.set_fact(db, "runtime", _runtime(hub))
    if database.fact(db, "notes") != (fingerprint := _fingerprint(notes)):
        database.set_fact(db, "notes", fingerprint)
    if is_current(db, current):
        return 0
    from .indexer import update

    changed = update(hub, db, current)
    database.set_fact(db, "listing", _fingerprint(current))
    database.set_fact(db, ALL_EMBEDDED, False)
    database.publish_terms(db)
    return changed


def _catch_up(hub: Hub, notes: dict[str, int]) -> bool:
    """Index the changed notes if they are few and the index is free. Returns whether that was so."""

    def index_few(db: Connection) -> bool:
        is_same = database.fact(db, "runtime") == _runtime(hub)
        known = dict(db.execute("SELECT path, signature FROM files")) if is_same else {}
        # What comes from checkouts stays as it is, since only git can say what has changed there.
        current = notes | {path: known[path] for path in known if path[0] == "/" and path not in notes}
        changed = {path for path, _ in current.items() ^ known.items()}
        if len(changed) > HOOK_FILES or sum(_size(hub.path(path)) for path in changed) > HOOK_BYTES:
            return False
        _refresh(hub, db, notes, current)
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


def _was_just_checked(hub: Hub) -> bool:
    checked, now = _changed_at(hub.local(CHECKED)), time.time()
    # Sync renames files into the journal's folder, and this clone appends to today's file.
    witnesses = hub.path("journal"), hub.path("journal", f"{day_of(now)}.{hub.clone_id()}.md")
    return 0 <= now - checked < TRUSTED_SECONDS and max(map(_changed_at, witnesses)) < checked


def _runtime(hub: Hub) -> str:
    return str(config.load(hub).answers.get("_commit", ""))


def _mark(hub: Hub, name: str) -> None:
    try:
        files.touch(hub.local(name))
    except OSError:
        pass  # A read-only hub is slower, and still right.


def _changed_at(path: str) -> float:
    return os.path.getctime(path) if os.path.exists(path) else 0


def _size(path: str) -> int:
    return os.path.getsize(path) if os.path.exists(path) else 0


def _fingerprint(listed: dict[str, int]) -> str:
    """A checksum to store in place of the listing, where a file's name may hold a secret."""
    data = marshal.dumps(listed, 2)  # This version writes equal values as equal bytes.
    return f"{zlib.crc32(data)} {zlib.adler32(data)}"
