"""What a tree has that its checkpoints do not hold, and that cannot be rebuilt."""

import os

from . import checkpoints, versions
from .store import Store

MOST_LISTED = 1000
UNSAVED = "it is too large for a checkpoint, or there was no room or time to save it"
IS_UNSAVED = f"(version LIKE '% {versions.NEVER}%' OR version LIKE '% {versions.NOT_YET}%')"


def unsaved(store: Store, path: bytes) -> list[bytes]:
    """What is lost with a path from the top: itself, or entries inside it. Empty for the whole tree."""
    parts = path.split(b"/") if path else []
    for depth, name in enumerate(parts):
        folder = b"".join(part + b"/" for part in parts[:depth])
        if store.one(f"SELECT 1 FROM entries WHERE folder = ? AND name = ? AND {IS_UNSAVED}", folder, name):
            return [path]
    span = (path + b"/", path + b"0") if path else (b"", b"\xff" * 5)
    query = f"SELECT folder, name FROM entries WHERE folder >= ? AND folder < ? AND {IS_UNSAVED} LIMIT ?"
    return [folder + name for folder, name in store.db.execute(query, (*span, MOST_LISTED))]


def lacking(store: Store, paths: list[str], deadline: float) -> dict[str, str]:
    """The same for real paths in the tree, each with why. What is only waiting its turn is saved first."""
    inside = [os.fsencode(path.removeprefix(store.top).strip("/")) for path in paths]
    if waiting := {lost[: lost.rfind(b"/") + 1] for path in inside for lost in unsaved(store, path)}:
        checkpoints.catch_up(store, deadline, list(waiting))
    return {f"{store.top}/{os.fsdecode(lost)}": UNSAVED for path in inside for lost in unsaved(store, path)}
