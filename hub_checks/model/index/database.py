"""An index's SQLite file. It is only ever derived from other files, so a damaged one is thrown away."""

from __future__ import annotations

import os

from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable
    from typing import Any, TypeVar

    Result = TypeVar("Result")
else:
    # The package around this core adds only conversions of dates, and would cost a hook a tenth of its time.
    import _sqlite3 as sqlite3

# SQLite lets a database in memory grow to 1 GB.
MAX_COPIED_BYTES = 800_000_000
# How long to wait for one who holds the file without our lock: a `peek`, or another program.
PATIENT_SECONDS, HASTY_SECONDS = 60, 0.1
# What `Query` and `keywords` read. A row's docid is the id of a row in the index's own table `passages`.
WORD_TABLES = """
CREATE VIRTUAL TABLE words USING fts4 (body, heading, exact, tokenize=simple);
CREATE VIRTUAL TABLE terms USING fts4aux (words);
"""


class Database:
    """`.local/NAME.db`, with `tables` and a table of facts. One with another `layout` is built again."""

    def __init__(self, name: str, layout: int, tables: str) -> None:
        self.name, self.layout, self.tables = name, layout, tables

    def path(self, hub: Hub) -> str:
        return hub.local(f"{self.name}.db")

    def use(self, hub: Hub, action: Callable[[sqlite3.Connection], Result], wait: bool = True) -> Result:
        """Run `action` as one transaction. Users queue on our lock.

        Without `wait`, raises BlockingIOError in place of queueing, there or in SQLite.
        """
        if self.is_read_only(hub):
            return self._in_memory(hub, action)
        with files.Lock(self._lock_path(hub), wait):
            try:
                return self._on_disk(hub, action, wait)
            except sqlite3.DatabaseError as error:
                if not wait and getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                    raise BlockingIOError from None
                self._remove(hub)
            try:
                return self._on_disk(hub, action, wait)
            except sqlite3.DatabaseError as error:
                raise HubError(f"the search index in {self.path(hub)} cannot be built: {error}") from None

    def peek(self, hub: Hub, action: Callable[[sqlite3.Connection], Result]) -> Result | None:
        """Run `action` on the index as it is, without waiting or writing.

        None if the index is missing, being written, damaged or of another layout.
        """
        address = self.path(hub).replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        try:
            db = sqlite3.connect(f"file:{address}?mode=ro", timeout=0, isolation_level=None, uri=True)
        except sqlite3.DatabaseError:
            return None
        try:
            db.execute("BEGIN")
            return action(db) if db.execute("PRAGMA user_version").fetchone()[0] == self.layout else None
        except sqlite3.DatabaseError:
            return None
        finally:
            db.close()

    def is_read_only(self, hub: Hub) -> bool:
        places = (hub.local(), self.path(hub), self._lock_path(hub))
        return any(os.path.exists(place) and not os.access(place, os.W_OK) for place in places)

    def discard(self, hub: Hub) -> None:
        with files.Lock(self._lock_path(hub)):
            self._remove(hub)

    def _lock_path(self, hub: Hub) -> str:
        return hub.local(f"{self.name}.lock")

    def _on_disk(self, hub: Hub, action: Callable[[sqlite3.Connection], Result], wait: bool) -> Result:
        if not os.path.exists(self.path(hub)):
            files.write_atomic(self.path(hub), b"", mode=0o600)
        timeout = PATIENT_SECONDS if wait else HASTY_SECONDS
        db = sqlite3.connect(self.path(hub), timeout=timeout, isolation_level=None)
        try:
            return self._transaction(db, action)
        finally:
            db.close()

    def _in_memory(self, hub: Hub, action: Callable[[sqlite3.Connection], Result]) -> Result:
        """Use a copy of the index that lasts as long as `hub`, and so can be brought up to date."""
        copies = hub.index_copies
        if self.name not in copies:
            copies[self.name] = sqlite3.connect(":memory:", isolation_level=None)
            try:
                copies[self.name].deserialize(files.read_bytes(self.path(hub), limit=MAX_COPIED_BYTES))
                return self._transaction(copies[self.name], action)
            except (FileNotFoundError, files.Unreadable, sqlite3.DatabaseError, MemoryError):
                copies[self.name] = sqlite3.connect(":memory:", isolation_level=None)
        return self._transaction(copies[self.name], action)

    def _transaction(self, db: sqlite3.Connection, action: Callable[[sqlite3.Connection], Result]) -> Result:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA mmap_size = 2000000000; BEGIN")
        layout = db.execute("PRAGMA user_version").fetchone()[0]
        if layout == 0:
            facts = "CREATE TABLE facts (name TEXT PRIMARY KEY, value)"
            create(db, f"{self.tables}; {facts}; PRAGMA user_version = {self.layout}")
        elif layout != self.layout:
            raise sqlite3.DatabaseError("made by another runtime")
        result = action(db)
        db.execute("COMMIT")
        return result

    def _remove(self, hub: Hub) -> None:
        for suffix in ("-journal", ""):
            files.remove(self.path(hub) + suffix)


def create(db: sqlite3.Connection, statements: str) -> None:
    """Run the statements inside the open transaction, which `executescript` would commit."""
    for statement in statements.split(";"):
        db.execute(statement)


def publish_terms(db: sqlite3.Connection) -> None:
    """Let a `Query` see the words just added. FTS4 holds them in memory, uncounted, until a commit."""
    db.execute("COMMIT")
    db.execute("BEGIN")


def fact(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    return row[0] if row else None


def set_fact(db: sqlite3.Connection, name: str, value: object) -> None:
    db.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))


def listed(ids: list[int]) -> str:
    return f"({','.join(map(str, ids))})"
