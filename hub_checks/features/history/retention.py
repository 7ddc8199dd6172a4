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
    return bool(why_off(hub))


def why_off(hub: Hub) -> str:
    """Why no session is stored: the owner wants none, or may say so in a hub.yml that cannot be read."""
    loaded = config.load(hub)
    if loaded.error or loaded.values is None:
        return "no session is stored while hub.yml cannot be read; run bin/doctor"
    if oldest_kept(hub) < math.inf:
        return ""
    key = "transcript_days" if loaded.values.history_days is None else "history_days"
    return f"no session is kept, since {key} is 0 in hub.yml; set history_days to keep them"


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
