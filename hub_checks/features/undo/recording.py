"""Checkpoints around a tool call. No trouble with one keeps the call from running."""

from __future__ import annotations

import os
import time

from hub_checks.adapters.hosts import traffic
from hub_checks.base import files, forks
from hub_checks.base.clock import HOUR
from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash

from . import calls, checkpoints, coverage, losses, places
from .attribution import COMMAND, EDIT
from .calls import ToolCall
from .checkpoints import Checkpoint
from .scanning import Scan
from .staleness import TooSlow
from .store import Fault, Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# The longest that one call's checkpoints hold it up. What is left is saved in the background.
SECONDS = 2
# A tree that was too slow is left alone for so long, unless the background catches up with it first.
PAUSE_SECONDS = 300
TROUBLE = (HubError, OSError, Fault)


def before(call: ToolCall, at_risk: list[str]) -> dict[str, str]:
    """Open a checkpoint in each tree that the call may change. Returns what is at risk and unsaved."""
    hub, session, deadline = call.hub, call.session, time.monotonic() + SECONDS
    unsaved: dict[str, str] = {}
    opened = []
    for top, edited in call.trees(at_risk).items():
        paths, own = (
            b"\0".join(map(os.fsencode, edited)),
            [path for path in at_risk if calls.holds(top, path)],
        )
        checkpoint = checkpoints.new(
            EDIT if edited else COMMAND, session.address, session.folder, call.what, paths
        )
        if time.time() - _time_of(pause_mark(hub, top)) < PAUSE_SECONDS:
            unsaved |= dict.fromkeys(own, _without_checkpoint(TooSlow()))
            continue
        try:
            with Store(hub, top, SECONDS) as store:
                scan = checkpoints.open_one(store, checkpoint, deadline)
                unsaved |= coverage.lacking(store, own, deadline)
            opened.append(f"{checkpoint.number} {top}\0")
            _follow_up(hub, top, scan)
        except Exception as error:
            _give_up(hub, top, error)
            unsaved |= dict.fromkeys(own, _without_checkpoint(error))
    try:
        if opened:
            files.write_atomic(call.mark, "".join(opened), mode=0o600)
    except OSError:
        pass  # The next checkpoint finds the call's changes.
    return unsaved


def after(hub: Hub, mark: str) -> str:
    """Close a call's checkpoints. Returns how to get back any uncommitted work that it has destroyed."""

    def close(store: Store, checkpoint: Checkpoint, deadline: float) -> Scan:
        scan = checkpoints.close(store, checkpoint, deadline)
        store.commit()
        notices.append(losses.notice(store, checkpoint, deadline + SECONDS))
        return scan

    notices: list[str] = []
    _for_each(hub, mark, close, files.remove)
    return "\n".join(filter(None, notices))


def abandon(hub: Hub, mark: str) -> None:
    """Close the checkpoints of a call whose end no hook has told. Should one still tell it, `after` works."""

    def close(store: Store, checkpoint: Checkpoint, deadline: float) -> Scan:
        scan = checkpoints.catch_up(store, deadline, checkpoint.folders())
        checkpoints.mark_closed(store, checkpoint)
        return scan

    _for_each(hub, mark, close, lambda mark: os.replace(mark, mark + calls.ABANDONED))


def _for_each(
    hub: Hub, mark: str, close: Callable[[Store, Checkpoint, float], Scan], take_away: Callable[[str], object]
) -> None:
    try:
        opened = os.fsdecode(files.read_bytes(mark)).split("\0")[:-1]
        take_away(mark)
    except (OSError, files.Unreadable):
        return
    deadline = time.monotonic() + SECONDS
    for number, _, top in (line.partition(" ") for line in opened):
        try:
            with Store(hub, top, SECONDS) as store:
                if not (found := checkpoints.select(store, "number = ?", int(number))):
                    continue
                scan = close(store, found[0], deadline)
            _follow_up(hub, top, scan)
        except Exception as error:
            _give_up(hub, top, error)


def pause_mark(hub: Hub, top: str) -> str:
    return f"{places.store_of(hub, top)}.paused"


def _follow_up(hub: Hub, top: str, scan: Scan) -> None:
    if scan.is_behind:
        forks.call(hub, f"{__package__}.upkeep", "catch_up", top)
        return
    mark = places.inside(hub, "pruned")
    last = _time_of(mark)
    if time.time() - last > (60 if scan.is_full else HOUR):
        files.touch(mark)
        if last or scan.is_full:
            forks.call(hub, f"{__package__}.upkeep", "catch_up", top)


def _give_up(hub: Hub, top: str, error: Exception) -> None:
    if not isinstance(error, TROUBLE):
        log_crash(hub.root, traffic.LOG)
    elif isinstance(error, TooSlow):
        try:
            files.touch(pause_mark(hub, top))
        except OSError:
            return
        forks.call(hub, f"{__package__}.upkeep", "catch_up", top)


def _without_checkpoint(error: Exception) -> str:
    return f"no checkpoint could be taken ({explain(error)})"


def _time_of(path: str) -> float:
    return status.st_mtime if (status := places.status(path)) else 0
