"""The doctor's proof that a client really runs the hub's hooks and calls its tools."""

import os

from hub_checks.base import files
from hub_checks.base.hub import Hub

LOG = "hooks.log"
# Recorded beside the kinds of hook event.
TOOL_SERVER, TOOL_CALL = "tool_server", "tool_call"


def record(hub: Hub, host: str, kind: str) -> None:
    files.touch(_path(hub, host, kind))


def last_seen(hub: Hub, host: str, kind: str) -> float | None:
    path = _path(hub, host, kind)
    return os.path.getmtime(path) if os.path.exists(path) else None


def _path(hub: Hub, host: str, kind: str) -> str:
    return hub.records("hooks-seen", f"{host}.{kind}")
