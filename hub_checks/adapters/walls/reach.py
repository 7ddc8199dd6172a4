"""Holding a path that a walled agent gives to one of the hub's commands to that agent's own walls."""

import json
import os

from hub_checks.base import environment, files
from hub_checks.base.errors import HubError

from .rules import READ, WRITE, Walls


def record_of(way: str) -> str:
    """Beside the door, where the agent cannot see it."""
    return f"{way}.json"


def record(way: str, inside: Walls) -> None:
    files.write_atomic(record_of(way), json.dumps(inside.rules))


def require_readable(path: str) -> None:
    _require(path, (READ, WRITE), "read")


def require_writable(path: str) -> None:
    """A write replaces a link at the path, so its folder counts as well as where it leads."""
    for place in (path, os.path.dirname(os.path.abspath(path))):
        _require(place, (WRITE,), "written")


def _require(path: str, allowed: tuple[str, ...], verb: str) -> None:
    if not (way := os.environ.get(environment.DOOR)):
        return
    inside = Walls()
    inside.rules = json.loads(files.read_bytes(record_of(way)))
    if inside.access(path) not in allowed:
        raise HubError(
            f"{path} cannot be {verb} for a walled session",
            next_step="name a path in the folder's notes or checkouts, or ask the owner",
        )
