"""Where checkpoints are kept. Hooks that take none load only this."""

import os
import zlib

from hub_checks.base import config, defaults, files
from hub_checks.base.hub import Hub

SUFFIX = ".db"


def inside(hub: Hub, *parts: str) -> str:
    return hub.records("undo", *parts)


def short_name(text: str) -> str:
    data = text.encode(errors="backslashreplace")
    return f"{zlib.crc32(data):08x}{zlib.adler32(data):08x}"


def store_of(hub: Hub, top: str) -> str:
    """The hub's own keeps its name when the hub moves."""
    return inside(hub, ("hub" if top == hub.root else short_name(top)) + SUFFIX)


def stores(hub: Hub) -> list[str]:
    return [inside(hub, name) for name in files.list_names(inside(hub)) if name.endswith(SUFFIX)]


def days_kept(hub: Hub) -> int:
    values = config.load(hub).values
    return values.undo.days if values else defaults.UNDO_DAYS


def status(path: str | bytes) -> os.stat_result | None:
    """What is at a path, without following a link. None for nothing."""
    try:
        return os.lstat(path)
    except OSError:
        return None
