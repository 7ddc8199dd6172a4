"""The lines that a command or an agent had before it when it edited a note, since that note's last commit.

If one of them is then gone, and nothing has saved the note since, it was removed on purpose.
"""

from __future__ import annotations

import os
import zlib

from . import files
from .hub import Hub

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

DIRECTORY, REMOVED = "fresh-edits", ".removed"
# An agent's edit may wait a little for permission.
EDIT_SECONDS = 60
NOTE_SUFFIXES = (".md", ".markdown", ".txt", ".csv", ".tsv")


def mark(hub: Hub, path: str) -> None:
    """Record that an agent is about to edit a note, and the lines that it has now.

    Call it before the edit. `path` is absolute, and only a note in the hub counts.
    """
    if path.startswith(f"{hub.root}/") and path.lower().endswith(NOTE_SUFFIXES):
        try:
            lines = files.read_bytes(path).decode("utf-8-sig", "replace").splitlines()
            new = {_digest(line.strip()) for line in lines} - _seen(hub, path)
            files.append(_marker(hub, path), "".join(f"{digest}\n" for digest in new))
            files.touch(_marker(hub, path))
        except (OSError, files.Unreadable):
            return  # The note may be new, or a sandbox may keep .git read-only. The edit itself must go on.


def mark_removal(hub: Hub, path: str) -> None:
    """Record that a command is about to remove a note on request."""
    try:
        files.touch(_marker(hub, path) + REMOVED)
    except OSError:
        return  # As in `mark`.


def is_removal_meant(hub: Hub, path: str) -> bool:
    return os.path.exists(_marker(hub, path) + REMOVED)


def saw_any(hub: Hub, path: str, lines: Iterable[str]) -> bool:
    return not _seen(hub, path).isdisjoint(map(_digest, lines))


def is_last_write(hub: Hub, path: str) -> bool:
    """Whether nothing has saved the note since the marked edit."""
    try:
        return os.path.getmtime(path) < os.path.getmtime(_marker(hub, path)) + EDIT_SECONDS
    except OSError:
        return False


def forget(hub: Hub, path: str) -> None:
    files.remove(_marker(hub, path))
    files.remove(_marker(hub, path) + REMOVED)


def _seen(hub: Hub, path: str) -> set[str]:
    try:
        return set(files.read_text(_marker(hub, path)).split())
    except (FileNotFoundError, files.Unreadable):
        return set()


def _marker(hub: Hub, path: str) -> str:
    return hub.records(DIRECTORY, _digest(path))


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
