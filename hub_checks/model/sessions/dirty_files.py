"""The uncommitted files of a checkout, and which of them a session changed. The checkout is only read."""

import os
import zlib

from hub_checks.base import files, git
from hub_checks.base.errors import HubError
from hub_checks.base.git_dirs import in_main_tree, work_tree
from hub_checks.base.hub import Hub
from hub_checks.base.records.sessions import DIRTY_AT_START
from hub_checks.base.store import Stored

from .registry import Session, file_name

# Past these, a file is judged by its time alone.
MOST_READ, MOST_BYTES = 1000, 2_000_000
GONE, UNREAD = "gone", ""


def top_of(hub: Hub, path: str) -> str:
    """The top of the repo that holds a path. Empty for none, and for the hub and a home directory."""
    outside = (hub.root, os.path.expanduser("~"))
    top = work_tree(os.path.realpath(path), outside) if path else None
    return top if top and in_main_tree(top) not in outside else ""


def uncommitted(top: str, inside: str = ".") -> list[str] | None:
    """The absolute paths that differ from HEAD, tracked ones first. None if git cannot tell."""
    try:
        listing = git.glean(top, "status", "--porcelain", "-z", "--no-renames", "-uall", "--", inside)
    except HubError:
        return None
    if listing is None:
        return None
    return [os.path.join(top, row[3:].rstrip("/")) for row in listing.split("\0") if row]


def note_start(hub: Hub, session: Session, checkouts: list[str]) -> None:
    """Keep what was uncommitted before a session. It may be at work already, so newer changes are its own."""
    if at_start(hub, session).read() is not None:
        return
    found = {}
    for top in {top_of(hub, path) for path in checkouts} - {""}:
        if (paths := uncommitted(top)) is not None:
            older = [path for path in paths if changed_at(path) < session.started]
            found[top] = {path: _mark(path) if at < MOST_READ else UNREAD for at, path in enumerate(older)}
    at_start(hub, session).write(found)


def at_start(hub: Hub, session: Session) -> Stored[dict[str, dict[str, str]]]:
    return DIRTY_AT_START.at(hub, f"{file_name(session.id)}.{session.started:.3f}")


def is_changed(path: str, before: dict[str, str] | None, since: float, until: float) -> bool:
    """Whether a file that is or was uncommitted changed in that time. `before` is None if it is not known."""
    when = changed_at(path)
    if when > until:
        return False
    if before is not None and path not in before:
        return True
    # A stash or a formatter writes a file again as it was.
    return when >= since and (before is None or before[path] == UNREAD or before[path] != _mark(path))


def changed_at(path: str) -> float:
    """When a file last changed. For one that is gone, when the nearest folder above it did."""
    while True:
        try:
            return os.lstat(path).st_ctime
        except OSError:
            path = os.path.dirname(path)


def _mark(path: str) -> str:
    if not os.path.lexists(path):
        return GONE
    try:
        data = files.read_bytes(path, limit=MOST_BYTES)
    except (OSError, files.Unreadable):
        return UNREAD
    return f"{len(data)} {zlib.crc32(data)}"
