"""What a tree has that its checkpoints do not hold, and that cannot be rebuilt."""

import os
import stat

from . import checkpoints, sorting, versions
from .store import Store

MOST_LISTED, MOST_FORESEEN = 1000, 50_000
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


def would_lack(top: str, path: str, deadline: float) -> dict[str, str]:
    """What a checkpoint would leave out of a real path for its size, without taking one."""
    root, wanted = os.fsencode(f"{top}/"), os.fsencode(path.removeprefix(top).strip("/"))
    sorter, waiting, found = sorting.Sorter(root, deadline), [(b"", False)], {}
    for _ in range(MOST_FORESEEN):
        if not waiting:
            break
        folder, is_ignored = waiting.pop()
        is_above = len(folder) <= len(wanted) and bool(wanted)
        names = [wanted[len(folder) :].partition(b"/")[0]] if is_above else _names(root + folder)
        for inner in (folder + name for name in names if os.path.lexists(root + folder + name)):
            status = os.lstat(root + inner)
            is_folder = stat.S_ISDIR(status.st_mode)
            kind = (
                sorter.of_folder(inner, is_ignored)
                if is_folder
                else sorter.of_file(inner, status, is_ignored)
            )
            if kind == sorting.LARGE:
                found[os.fsdecode(root + max(inner, wanted, key=len))] = UNSAVED
            elif is_folder and kind != sorting.REBUILT:
                waiting.append((inner + b"/", kind == sorting.IGNORED))
    return found


def _names(folder: bytes) -> list[bytes]:
    return [name for name in os.listdir(folder) if name != b".git"] if os.access(folder, os.R_OK) else []
