"""Starting the exchange that mirrors the other clones here. Every hook loads this, so it reads no record."""

from __future__ import annotations

import os
import time

from hub_checks.base import config, files, processes
from hub_checks.base.git_dirs import common_dir
from hub_checks.base.hub import Hub

INTERVAL_SECONDS = 25


def path(hub: Hub, name: str) -> str:
    return hub.records("peers", name)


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
