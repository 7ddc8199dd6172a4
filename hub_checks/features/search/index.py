"""Indexing on request, and the state of the index."""

from __future__ import annotations

import os
import sqlite3
import sys
import time

from hub_checks.base import files
from hub_checks.base.hub import Hub

from . import database, freshness, model_loader, models, sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def index_keywords(hub: Hub) -> int:
    return database.use(hub, lambda db: freshness.refresh(hub, db))


def embed_missing(hub: Hub, wait: bool = True, seconds: float = float("inf")) -> None:
    """Give a vector to each passage that has none.

    Raises Unavailable. What is done stays done, however it ends.
    """
    if models.kind(hub) == models.OFF or not count_unembedded(hub):
        return
    from tqdm import tqdm

    from . import vectors

    deadline = time.monotonic() + seconds
    try:
        with files.Lock(hub.local("embed.lock"), wait):
            model = model_loader.load(hub)
            # Again at the end, for notes that changed meanwhile.
            while missing := vectors.list_missing(hub):
                with tqdm(
                    total=len(missing), desc="Embedding", unit=" sections", disable=not sys.stderr.isatty()
                ) as bar:
                    for done in vectors.fill(hub, model, missing):
                        bar.update(done)
                        if time.monotonic() > deadline:
                            return
    except BlockingIOError:
        return  # Another process is at it.


def status(hub: Hub, refresh: bool = False) -> dict[str, Any]:
    def read(db: sqlite3.Connection) -> dict[str, Any]:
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
        }

    unmatched = [pattern for pattern in sources.patterns(hub) if not sources.expand(hub, pattern)]
    found = database.use(hub, read)
    return {
        **found,
        "unmatched": unmatched,
        "model": models.name(hub),
        "db": os.path.relpath(database.path(hub), hub.root),
    }


def count_unembedded(hub: Hub) -> int:
    return database.use(hub, lambda db: _unembedded(hub, db))


def _unembedded(hub: Hub, db: sqlite3.Connection) -> int:
    is_same_model = database.fact(db, "model") == models.name(hub)
    if is_same_model and database.fact(db, database.ALL_EMBEDDED):
        return 0
    sql = f"SELECT count(*) FROM passages WHERE {database.HAS_NO_VECTOR if is_same_model else 1}"
    count: int = db.execute(sql).fetchone()[0]
    if is_same_model and not count:
        # Reached once after each change, so also the time to drop what no passage needs any more.
        for table in ("vectors", "token_vectors"):
            db.execute(f"DELETE FROM {table} WHERE hash NOT IN (SELECT hash FROM passages)")
        database.set_fact(db, database.ALL_EMBEDDED, True)
    return count
