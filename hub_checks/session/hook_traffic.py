"""The doctor's proof that a client really runs the hub's hooks."""

import os

from ..core import files
from ..core.hub import Hub

LOG = "hooks.log"


def record(hub: Hub, host: str, event: str) -> None:
    try:
        os.utime(_path(hub, host, event))
    except FileNotFoundError:
        files.write_atomic(_path(hub, host, event), "")


def last_fired(hub: Hub, host: str, event: str) -> float | None:
    path = _path(hub, host, event)
    return os.path.getmtime(path) if os.path.exists(path) else None


def _path(hub: Hub, host: str, event: str) -> str:
    return hub.kept("hooks-seen", f"{host}.{event}")
