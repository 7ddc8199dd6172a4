"""Closing a tool call's checkpoints, which notes what it has changed."""

from __future__ import annotations

import os
import time

from hub_checks.base import files
from hub_checks.base.hub import Hub

from . import calls, checkpoints, losses
from .recording import SECONDS, follow_up, give_up
from .rows import Checkpoint
from .scanning import Scan
from .store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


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
            follow_up(hub, top, scan)
        except Exception as error:
            give_up(hub, top, error)
