"""When a note was last edited by something that reads it first, so that sync takes it for no stale save."""

import os

from . import files
from .hub import Hub

DIRECTORY = "fresh-edits"


def mark(hub: Hub, path: str) -> None:
    """`path` is absolute. One outside the hub is passed over."""
    if path.startswith(f"{hub.root}/"):
        try:
            files.touch(_marker(hub, path))
        except OSError:
            return  # A sandbox may keep .git read-only, and the edit itself must go on.


def last(hub: Hub, path: str) -> float:
    """0 if there has been none."""
    try:
        return os.path.getmtime(_marker(hub, path))
    except OSError:
        return 0


def _marker(hub: Hub, path: str) -> str:
    import zlib  # Hooks import this module, and most never come here.

    return hub.kept(DIRECTORY, f"{zlib.crc32(os.fsencode(path)):08x}")
