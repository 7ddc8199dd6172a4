"""How long sessions are kept."""

from __future__ import annotations

import math
import time

from hub_checks.base import config
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3


def is_off(hub: Hub) -> bool:
    """Whether the owner wants no session kept, or may want that in a hub.yml that cannot be read."""
    return config.load(hub).values is None or oldest_kept(hub) == math.inf


def oldest_kept(hub: Hub) -> float:
    """The time before which a session must have ended to be dropped."""
    values = config.load(hub).values
    if values is None:
        return -math.inf
    if values.history_days is None:
        # An owner who wants no copies of transcripts wants no archive of them either.
        return -math.inf if values.transcript_days else math.inf
    return time.time() - values.history_days * DAY if values.history_days else math.inf


def expired(hub: Hub, db: sqlite3.Connection) -> list[str]:
    """The files of the sessions that are past their time. With a broken hub.yml, none is."""
    if config.load(hub).error or (oldest := oldest_kept(hub)) < 0:
        return []
    return [name for (name,) in db.execute("SELECT file FROM sessions WHERE ended < ?", (oldest,))]
