"""What this clone last heard of the others, and starting the exchange that hears more."""

from __future__ import annotations

import os
import time

from hub_checks.base import config, files, processes
from hub_checks.base.clock import is_within
from hub_checks.base.git_dirs import common_dir
from hub_checks.base.hub import Hub

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

INTERVAL_SECONDS = 25
TRUSTED_SECONDS = 300


def path(hub: Hub, name: str) -> str:
    return hub.records("peers", name)


def status(hub: Hub) -> dict[str, Any]:
    """`reached` is the time of the last exchange that worked, and `error` why the last one did not."""
    return files.read_record(path(hub, "status.json"))


def failure(hub: Hub) -> str:
    """Why the last exchange failed, unless a sync has worked since, which may have ended the cause."""
    last = status(hub)
    if not last.get("error"):
        return ""
    synced = files.read_record(hub.records("sync.json")).get("reached", 0)
    return "" if last.get("failed", 0) < synced <= time.time() else str(last["error"])


def strangers(hub: Hub) -> set[str]:
    """The clones that write to the remote and are not known to be this hub's."""
    clones = files.read_record(path(hub, "clones.json"))
    return {clone for clone, heard in clones.items() if heard.get("is_stranger")}


def is_trusted(hub: Hub) -> bool:
    last = status(hub)
    return not last.get("error") and is_within(last.get("reached", 0), TRUSTED_SECONDS)


def is_automatic(hub: Hub) -> bool:
    return config.syncs_by_itself(hub) and has_remote(hub)


def has_remote(hub: Hub) -> bool:
    try:
        return bool(hub.git_dir) and '[remote "' in files.read_text(f"{common_dir(str(hub.git_dir))}/config")
    except (FileNotFoundError, files.Unreadable):
        return False


def seconds_since(hub: Hub, mark: str) -> float:
    try:
        return abs(time.time() - os.path.getmtime(path(hub, mark)))
    except FileNotFoundError:
        return float("inf")


def poke(hub: Hub) -> None:
    """Every hook calls this. An exchange that is running keeps its mark fresh, so none is started then."""
    if seconds_since(hub, "running") > INTERVAL_SECONDS and is_automatic(hub):
        files.touch(path(hub, "running"))
        processes.in_background(hub.root, "exchange", "--while-active")


def hurry(hub: Hub) -> None:
    if is_automatic(hub):
        processes.in_background(hub.root, "exchange", "--soon")
