"""Bringing the index in step with the archive, and the archive with the owner's retention."""

import sqlite3

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.model.index.sessions import SESSIONS, archive_path

from . import retention
from .indexer import Indexer


def refresh(hub: Hub, db: sqlite3.Connection, is_rebuilt: bool) -> None:
    """Follow the archive, and drop what has expired. With `is_rebuilt`, every session is indexed again."""
    if is_rebuilt:
        db.execute("UPDATE files SET signature = 0")
    indexer = Indexer(hub, db)
    indexer.follow_archive()
    if (names := retention.expired(hub, db)) and not SESSIONS.is_read_only(hub):
        for name in names:
            files.remove(archive_path(hub, name))
        indexer.follow_archive()
