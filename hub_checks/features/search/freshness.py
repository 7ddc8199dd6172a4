"""Bringing the keyword index up to date, which every search does first."""

from __future__ import annotations

import marshal
import zlib

from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.model.index import database

from . import sources
from .repos import listing
from .tables import ALL_EMBEDDED, clear_keywords

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection


def refresh(hub: Hub, db: Connection) -> int:
    """Bring the index up to date. Returns how many files were read again or dropped."""
    notes = sources.list_notes(hub)
    return follow(hub, db, notes, notes | listing.list_sources(hub))


def is_current(db: Connection, sources_now: dict[str, int]) -> bool:
    return bool(database.fact(db, "listing") == fingerprint(sources_now))


def follow(hub: Hub, db: Connection, notes: dict[str, int], current: dict[str, int]) -> int:
    """Make the index hold the `current` sources, of which `notes` are those that a hook lists."""
    # A newer runtime may cut, stem or mask differently.
    if database.fact(db, "runtime") != runtime(hub):
        clear_keywords(db)
        database.set_fact(db, "runtime", runtime(hub))
    if database.fact(db, "notes") != (of_notes := fingerprint(notes)):
        database.set_fact(db, "notes", of_notes)
    if is_current(db, current):
        return 0
    from .indexer import update

    changed = update(hub, db, current)
    database.set_fact(db, "listing", fingerprint(current))
    database.set_fact(db, ALL_EMBEDDED, False)
    database.publish_terms(db)
    return changed


def runtime(hub: Hub) -> str:
    return str(config.load(hub).answers.get("_commit", ""))


def fingerprint(listed: dict[str, int]) -> str:
    """A checksum to store in place of the listing, where a file's name may hold a secret."""
    data = marshal.dumps(listed, 2)  # This version writes equal values as equal bytes.
    return f"{zlib.crc32(data)} {zlib.adler32(data)}"
