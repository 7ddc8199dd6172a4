"""One work tree's checkpoints: a SQLite file in `.git/hub/undo`, which only the owner can read."""

from __future__ import annotations

import os
import time
import zlib

from hub_checks.base import config, defaults, files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.quick_sqlite import sqlite3

from . import places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import blake2b
    from typing import Any
else:
    from _blake2 import blake2b  # Without OpenSSL, which hashlib loads.

Fault = sqlite3.Error
LAYOUT = 1
# A path is bytes from the tree's top. A folder's ends in a slash where it says what an entry is in.
TABLES = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value);
CREATE TABLE folders (path BLOB PRIMARY KEY, names BLOB, digest INTEGER) WITHOUT ROWID;
CREATE TABLE entries (
    folder BLOB, name BLOB, stamp INTEGER, kind TEXT, version TEXT, PRIMARY KEY (folder, name)
) WITHOUT ROWID;
CREATE TABLE contents (hash TEXT PRIMARY KEY, data BLOB);
CREATE TABLE packs (id INTEGER PRIMARY KEY, time REAL, is_whole INTEGER, data BLOB);
CREATE TABLE checkpoints (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, time REAL, maker TEXT, session TEXT, folder TEXT,
    what TEXT, paths BLOB, is_open INTEGER
);
CREATE TABLE changes (id INTEGER PRIMARY KEY, checkpoint INTEGER, path BLOB, before TEXT, after TEXT);
CREATE INDEX changes_of_checkpoint ON changes (checkpoint)
"""
DAMAGED = ("SQLITE_CORRUPT", "SQLITE_NOTADB")
# Compressing a larger file would hold up the command.
MOST_COMPRESSED = 4_000_000
FREE_BYTES_LEFT = 50_000_000


class Store:
    """Used in a `with` block, it is one transaction. Others wait up to `seconds` for it."""

    def __init__(self, hub: Hub, top: str, seconds: float = 60) -> None:
        self.hub, self.top, self.seconds = hub, top, seconds
        self.path = places.store_of(hub, top)
        # The disk's free bytes and those that all stores use, worked out when it is first needed.
        self._room: tuple[int, int] | None = None
        self._added = 0

    def __enter__(self) -> Store:
        follow_move(self.hub, self.top)
        self.db = connect(self.path, self.seconds)
        try:
            self._begin()
        except BaseException as error:
            self.__exit__(type(error), error)
            raise
        return self

    def __exit__(self, kind: object, error: object = None, *_: object) -> None:
        try:
            if kind is None:
                self.db.execute("COMMIT")
        finally:
            self.db.close()
        if getattr(error, "sqlite_errorname", "") in DAMAGED:
            # The next call starts afresh, and what can be rescued is still there until it is too old.
            os.replace(self.path, f"{self.path}.damaged")

    def _begin(self) -> None:
        if not (layout := self.one("PRAGMA user_version")):
            self.db.execute("PRAGMA auto_vacuum = FULL")
        self.db.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = FAST; BEGIN IMMEDIATE")
        if not (layout := layout or self.one("PRAGMA user_version")):
            for statement in (*TABLES.split(";"), f"PRAGMA user_version = {LAYOUT}"):
                self.db.execute(statement)
            self.set_fact("top", os.fsencode(self.top))
            self.set_fact("identity", _identity(self.top))
        elif layout != LAYOUT:
            raise HubError("a newer runtime wrote these checkpoints", next_step="run bin/hub update")

    def commit(self) -> None:
        """Keep what is done so far, whatever happens next."""
        self.db.execute("COMMIT")
        self.db.execute("BEGIN IMMEDIATE")

    def one(self, query: str, *values: object) -> Any:
        row = self.db.execute(query, values).fetchone()
        return row[0] if row else None

    def fact(self, name: str) -> Any:
        return self.one("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: object) -> None:
        self.db.execute("REPLACE INTO facts VALUES (?, ?)", (name, value))

    def has_room(self, size: int, share: float = 1) -> bool:
        """Whether so many more bytes fit on the disk, and in that share of the cap."""
        if self._room is None:
            disk = os.statvfs(self.path)
            self._room = disk.f_bavail * disk.f_frsize - FREE_BYTES_LEFT, used_bytes(self.hub)
        free, used = self._room
        return self._added + size <= min(free, most_bytes(self.hub) * share - used)

    def save_pack(self, pack: bytes, is_whole: bool) -> None:
        self.db.execute("INSERT INTO packs VALUES (NULL, ?, ?, ?)", (time.time(), is_whole, pack))
        self._added += len(pack)

    def save(self, data: bytes) -> str:
        """Keep a file's content, and return its hash."""
        digest = blake2b(data, digest_size=20).hexdigest()
        if not self.one("SELECT 1 FROM contents WHERE hash = ?", digest):
            packed = zlib.compress(data, 1 if len(data) <= MOST_COMPRESSED else 0)
            self.db.execute("INSERT INTO contents VALUES (?, ?)", (digest, packed))
            self._added += len(packed)
        return digest

    def load(self, digest: str) -> bytes:
        try:
            return zlib.decompress(self.one("SELECT data FROM contents WHERE hash = ?", digest) or b"")
        except zlib.error:
            raise HubError(f"a saved file in {self.path} is damaged") from None


def connect(path: str, seconds: float) -> sqlite3.Connection:
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    return sqlite3.connect(path, timeout=seconds, isolation_level=None)


def tops(hub: Hub) -> list[str]:
    """Every work tree that has checkpoints, whether or not it is still there."""
    found = []
    for path in places.stores(hub):
        db = connect(path, 60)
        try:
            [(top,)] = db.execute("SELECT value FROM facts WHERE name = 'top'")
            found.append(hub.root if path == places.store_of(hub, hub.root) else os.fsdecode(top))
        except Fault:
            continue  # Nothing is in it yet, or its next checkpoint sets it aside.
        finally:
            db.close()
    return found


def follow_move(hub: Hub, top: str) -> None:
    """Give a checkout that was moved or renamed the checkpoints of its old place."""
    if os.path.exists(path := places.store_of(hub, top)) or not (identity := _identity(top)):
        return
    for old in (old for old in tops(hub) if not os.path.lexists(old)):
        with Store(hub, old) as opened:
            if is_same := opened.fact("identity") == identity:
                opened.set_fact("top", os.fsencode(top))
        if is_same:
            os.replace(opened.path, path)
            return


def _identity(top: str) -> int:
    """What a move keeps, and a copy or a new clone does not. Git writes that file once, with the repo."""
    status = places.status(f"{top}/.git/description")
    return hash((status.st_ino, status.st_mtime_ns)) if status else 0


def most_bytes(hub: Hub) -> int:
    values = config.load(hub).values
    return (values.undo.most_mb if values else defaults.UNDO_MB) * 1_000_000


def used_bytes(hub: Hub) -> int:
    paths = (places.inside(hub, name) for name in files.list_names(places.inside(hub)))
    return sum(status.st_size for path in paths if (status := places.status(path)))
