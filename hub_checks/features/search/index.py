"""Indexing on request, and the state of the index."""

from __future__ import annotations

import os
import sqlite3

from hub_checks.base.hub import Hub
from hub_checks.base.schema import TypedDict
from hub_checks.model.index import database

from . import freshness, models, sources
from .tables import ALL_EMBEDDED, FROM_A_CHECKOUT, HAS_NO_VECTOR, NOTES


class Status(TypedDict):
    files: int
    sections: int
    embedded: int
    # How many files have changed since they were indexed.
    stale: int
    # The files that could not be read, each with the cause, and the patterns that match no file.
    unreadable: list[str]
    unmatched: list[str]
    model: str
    db: str


def index_keywords(hub: Hub) -> int:
    return NOTES.use(hub, lambda db: freshness.refresh(hub, db))


def embed_missing(hub: Hub, wait: bool = True, seconds: float = float("inf")) -> None:
    """Give a vector to each passage that has none.

    Raises Unavailable. What is done stays done, however it ends.
    """
    if models.kind(hub) == models.OFF or not count_unembedded(hub):
        return
    from . import embedding_run

    embedding_run.run(hub, wait, seconds)


def status(hub: Hub, refresh: bool = False) -> Status:
    def read(db: sqlite3.Connection) -> Status:
        if refresh:
            freshness.refresh(hub, db)
        known = dict(db.execute("SELECT path, signature FROM files"))
        current = known
        if not refresh and not freshness.is_current(db, listed := sources.list_sources(hub)):
            current = listed
        sections = db.execute("SELECT count(*) FROM passages").fetchone()[0]
        unreadable = db.execute(
            "SELECT path || ' ' || problem FROM files WHERE problem IS NOT NULL ORDER BY path"
        )
        return {
            "files": len(known),
            "sections": sections,
            "embedded": sections - _unembedded(hub, db),
            "stale": len({path for path, _ in known.items() ^ current.items()}),
            "unreadable": [problem for (problem,) in unreadable],
            "unmatched": unmatched,
            "model": models.name(hub),
            "db": os.path.relpath(NOTES.path(hub), hub.root),
        }

    unmatched = [pattern for pattern in sources.patterns(hub) if not sources.expand(hub, pattern)]
    return NOTES.use(hub, read)


def count_unembedded(hub: Hub) -> int:
    return NOTES.use(hub, lambda db: _unembedded(hub, db))


def count_unembedded_notes(hub: Hub) -> int:
    """The same without the checkouts' documents and commits, which follow last."""
    sql = f"SELECT count(*) FROM passages WHERE {FROM_A_CHECKOUT} AND {HAS_NO_VECTOR}"
    return NOTES.use(hub, lambda db: max(_unembedded(hub, db) - int(db.execute(sql).fetchone()[0]), 0))


def _unembedded(hub: Hub, db: sqlite3.Connection) -> int:
    is_same_model = database.fact(db, "model") == models.name(hub)
    if is_same_model and database.fact(db, ALL_EMBEDDED):
        return 0
    sql = f"SELECT count(*) FROM passages WHERE {HAS_NO_VECTOR if is_same_model else 1}"
    count: int = db.execute(sql).fetchone()[0]
    if is_same_model and not count:
        # Reached once after each change, so also the time to drop what no passage needs any more.
        for table in ("vectors", "token_vectors"):
            db.execute(f"DELETE FROM {table} WHERE hash NOT IN (SELECT hash FROM passages)")
        database.set_fact(db, ALL_EMBEDDED, True)
    return count
