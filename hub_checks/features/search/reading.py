"""The text of a source, and the day on which it was written."""

import contextlib
import os

from hub_checks.base import files
from hub_checks.base.clock import day_of
from hub_checks.base.hub import Hub

MAX_FILE_BYTES = 20_000_000


def text_of(hub: Hub, path: str) -> str:
    """The text of one of `sources.list_sources`, not yet masked. Raises Unreadable."""
    try:
        return files.read_text(hub.path(path), limit=MAX_FILE_BYTES)
    except FileNotFoundError:
        return ""


def days_written(hub: Hub, paths: list[str]) -> dict[str, str]:
    """The day on which each of these sources last changed. One that is gone is left out."""
    days = {}
    for path in paths:
        with contextlib.suppress(OSError):
            days[path] = day_of(os.path.getmtime(hub.path(path)))
    return days
