"""Using the index of past sessions, once it agrees with the archive and with the owner's retention."""

from __future__ import annotations

from hub_checks.base import config, files
from hub_checks.base.hub import Hub
from hub_checks.model.index import database
from hub_checks.model.index.sessions import SESSIONS, archive_path

from . import retention

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable
    from typing import TypeVar

    Result = TypeVar("Result")


def use(hub: Hub, action: Callable[[sqlite3.Connection], Result]) -> Result:
    """Run `action` on the index. Its lock is the archive's too, so `action` may write to that."""

    def when_current(db: sqlite3.Connection) -> Result:
        if not _is_current(hub, db):
            from .upkeep import refresh

            refresh(hub, db, is_new_runtime=database.fact(db, "runtime") != _runtime(hub))
            mark_current(hub, db)
        return action(db)

    return SESSIONS.use(hub, when_current)


def mark_current(hub: Hub, db: sqlite3.Connection) -> None:
    database.set_fact(db, "runtime", _runtime(hub))
    database.set_fact(db, "archive", files.signature(archive_path(hub)))
    database.publish_terms(db)


def _is_current(hub: Hub, db: sqlite3.Connection) -> bool:
    """Whether nothing has changed. Files are renamed into the archive, so its folder's signature tells."""
    return (
        database.fact(db, "runtime") == _runtime(hub)
        and database.fact(db, "archive") == files.signature(archive_path(hub))
        and not retention.expired(hub, db)
    )


def _runtime(hub: Hub) -> str:
    return str(config.load(hub).answers.get("_commit", ""))
