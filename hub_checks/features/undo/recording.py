"""Opening a tool call's checkpoints. No trouble with one keeps the call from running."""

import os
import time

from hub_checks.adapters.hosts import traffic
from hub_checks.base import files, forks
from hub_checks.base.clock import HOUR
from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash

from . import calls, checkpoints, coverage, places
from .calls import ToolCall
from .rows import COMMAND, EDIT
from .scanning import Scan
from .staleness import TooSlow
from .store import Fault, Store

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
            follow_up(hub, top, scan)
        except Exception as error:
            give_up(hub, top, error)
            unsaved |= dict.fromkeys(own, _without_checkpoint(error))
    try:
        if opened:
            files.write_atomic(call.mark, "".join(opened), mode=0o600)
    except OSError:
        pass  # The next checkpoint finds the call's changes.
    return unsaved


def pause_mark(hub: Hub, top: str) -> str:
    return f"{places.store_of(hub, top)}.paused"


def follow_up(hub: Hub, top: str, scan: Scan) -> None:
    if scan.is_behind:
        forks.call(hub, f"{__package__}.upkeep", "catch_up", top)
        return
    mark = places.inside(hub, "pruned")
    last = _time_of(mark)
    if time.time() - last > (60 if scan.is_full else HOUR):
        files.touch(mark)
        if last or scan.is_full:
            forks.call(hub, f"{__package__}.upkeep", "catch_up", top)


def give_up(hub: Hub, top: str, error: Exception) -> None:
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
