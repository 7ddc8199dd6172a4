"""Bringing the keyword index up to date, which every search does first."""

from __future__ import annotations

import marshal
import sqlite3
import zlib

from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.model.index import database

from . import sources
from .tables import ALL_EMBEDDED, clear_keywords


def refresh(hub: Hub, db: sqlite3.Connection) -> int:
    """Bring the index up to date. Returns how many files were read again or dropped."""
    # A newer runtime may cut, stem or mask differently.
    runtime = config.load(hub).answers.get("_commit", "")
    if database.fact(db, "runtime") != runtime:
        clear_keywords(db)
        database.set_fact(db, "runtime", runtime)
    current = sources.list_sources(hub)
    if is_current(db, current):
        return 0
    from .indexer import update

    changed = update(hub, db, current)
    database.set_fact(db, "listing", _fingerprint(current))
    database.set_fact(db, ALL_EMBEDDED, False)
    database.publish_terms(db)
    return changed


def is_current(db: sqlite3.Connection, sources_now: dict[str, int]) -> bool:
    return bool(database.fact(db, "listing") == _fingerprint(sources_now))


def _fingerprint(listing: dict[str, int]) -> str:
    """A checksum to store in place of the listing, where a file's name may hold a secret."""
    data = marshal.dumps(listing, 2)  # This version writes equal values as equal bytes.
    return f"{zlib.crc32(data)} {zlib.adler32(data)}"
