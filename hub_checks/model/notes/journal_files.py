"""Which files the journal has. Every prompt asks this, and few go on to read one."""

import os

from hub_checks.base.clock import day_of
from hub_checks.base.hub import Hub


def list_files(hub: Hub, since: float = 0) -> list[str]:
    first_day = day_of(since) if since else "0"
    try:
        names = [name for name in os.listdir(hub.path("journal")) if first_day <= name < ":"]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted([name for name in names if name[4:8:3] == "--" and name[-3:] == ".md"])
