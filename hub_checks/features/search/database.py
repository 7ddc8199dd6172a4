"""The index's database. It is only ever derived from the notes, so a damaged one is thrown away."""

from __future__ import annotations

import os
import sqlite3

from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Result = TypeVar("Result")

LAYOUT = 1
# SQLite lets a database in memory grow to 1 GB.
MAX_COPIED_BYTES = 800_000_000
HAS_NO_VECTOR = "hash NOT IN (SELECT hash FROM vectors)"
# A fact that spares counting, until a passage is added or the model changes.
ALL_EMBEDDED = "all_embedded"
KEYWORD_TABLES = """
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, signature INTEGER, problem TEXT);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, file INTEGER, section_line INTEGER, folder TEXT,
    day TEXT, is_dated INTEGER, hash INTEGER
);
CREATE INDEX passages_of_file ON passages (file);
CREATE TABLE texts (id INTEGER PRIMARY KEY, line INTEGER, heading TEXT, text TEXT);
CREATE VIRTUAL TABLE words USING fts4 (body, heading, exact, tokenize=simple);
CREATE VIRTUAL TABLE terms USING fts4aux (words);
"""
# Keyed by a passage's hash, so that they outlive a move, an edit elsewhere, and a keyword rebuild.
OTHER_TABLES = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value);
CREATE TABLE vectors (hash INTEGER PRIMARY KEY, vector BLOB);
CREATE TABLE token_vectors (hash INTEGER PRIMARY KEY, bits BLOB);
"""


def path(hub: Hub) -> str:
    return hub.local("brain.db")


def use(hub: Hub, action: Callable[[sqlite3.Connection], Result]) -> Result:
    """Run `action` as one transaction. Users queue on a lock of ours, so SQLite never reports "locked"."""
    if is_read_only(hub):
        return _in_memory(hub, action)
    with files.Lock(hub.local("brain.lock")):
        try:
            return _on_disk(hub, action)
        except sqlite3.DatabaseError:
            _remove(hub)
        try:
            return _on_disk(hub, action)
        except sqlite3.DatabaseError as error:
            raise HubError(f"the search index in {path(hub)} cannot be built: {error}") from None


def is_read_only(hub: Hub) -> bool:
    places = (hub.local(), path(hub), hub.local("brain.lock"))
    return any(os.path.exists(place) and not os.access(place, os.W_OK) for place in places)


def discard(hub: Hub) -> None:
    with files.Lock(hub.local("brain.lock")):
        _remove(hub)


def fact(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def set_fact(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))


def listed(ids: list[int]) -> str:
    return f"({','.join(map(str, ids))})"


def clear_keywords(db: sqlite3.Connection) -> None:
    for table in ("terms", "words", "texts", "passages", "files"):
        db.execute(f"DROP TABLE {table}")
    _create(db, KEYWORD_TABLES)
    set_fact(db, "listing", None)


def _on_disk(hub: Hub, action: Callable[[sqlite3.Connection], Result]) -> Result:
    if not os.path.exists(path(hub)):
        files.write_atomic(path(hub), b"", mode=0o600)
    db = sqlite3.connect(path(hub), timeout=60, isolation_level=None)
    try:
        return _transaction(db, action)
    finally:
        db.close()


def _in_memory(hub: Hub, action: Callable[[sqlite3.Connection], Result]) -> Result:
    """Use a copy of the index that lasts as long as `hub`, and so can be brought up to date."""
    if hub.index_copy is None:
        hub.index_copy = sqlite3.connect(":memory:", isolation_level=None)
        try:
            hub.index_copy.deserialize(files.read_bytes(path(hub), limit=MAX_COPIED_BYTES))
            return _transaction(hub.index_copy, action)
        except (FileNotFoundError, files.Unreadable, sqlite3.DatabaseError, MemoryError):
            hub.index_copy = sqlite3.connect(":memory:", isolation_level=None)
    return _transaction(hub.index_copy, action)


def _transaction(db: sqlite3.Connection, action: Callable[[sqlite3.Connection], Result]) -> Result:
    db.executescript("PRAGMA synchronous = OFF; PRAGMA mmap_size = 2000000000; BEGIN")
    layout = db.execute("PRAGMA user_version").fetchone()[0]
    if layout == 0:
        _create(db, f"{KEYWORD_TABLES}{OTHER_TABLES}PRAGMA user_version = {LAYOUT}")
    elif layout != LAYOUT:
        raise sqlite3.DatabaseError("made by another runtime")
    result = action(db)
    db.execute("COMMIT")
    return result


def _create(db: sqlite3.Connection, statements: str) -> None:
    for statement in statements.split(";"):
        db.execute(statement)


def _remove(hub: Hub) -> None:
    for suffix in ("-journal", ""):
        files.remove(path(hub) + suffix)
