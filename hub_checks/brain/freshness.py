"""Bringing the keyword index up to date, which every search does first."""

from __future__ import annotations

import marshal
import sqlite3

from ..core import config
from ..core.hub import Hub
from . import sources, store


def refresh(hub: Hub, db: sqlite3.Connection) -> int:
    """Returns how many files were read again or dropped."""
    # A newer runtime may cut, stem or mask differently.
    runtime = config.load(hub).answers.get("_commit", "")
    if store.fact(db, "runtime") != runtime:
        store.clear_keywords(db)
        store.set_fact(db, "runtime", runtime)
    current = sources.list_sources(hub)
    # Version 2 writes equal values as equal bytes.
    listing = marshal.dumps(current, 2)
    if store.fact(db, "listing") == listing:
        return 0
    from .indexer import update

    changed = update(hub, db, current)
    store.set_fact(db, "listing", listing)
    # FTS4 holds new terms in memory until then, where fts4aux does not count them.
    db.execute("COMMIT")
    db.execute("BEGIN")
    return changed
