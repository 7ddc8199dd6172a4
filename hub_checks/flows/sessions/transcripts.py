"""Copies of transcripts from before compaction. They stay inside .git, so they are never committed."""

from __future__ import annotations

import os
import time

from hub_checks.base import config, defaults, files
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub

SUFFIX = ".jsonl"


def prune(hub: Hub) -> None:
    """Remove the copies that are past their time."""
    if config.load(hub).values is None:
        return  # The owner may have asked for longer than the default.
    oldest = time.time() - days_kept(hub) * DAY
    for name in files.list_names(hub.records("transcripts")):
        try:
            if os.path.getmtime(hub.records("transcripts", name)) < oldest:
                os.unlink(hub.records("transcripts", name))
        except FileNotFoundError:
            pass  # Another session got there first.


def started_at(transcript: str) -> float | None:
    """When a session began whose start hook never ran."""
    from hub_checks.adapters.hosts import long_lines, records

    if not os.path.isfile(transcript):
        return None
    with open(transcript, "rb") as file:
        return next(filter(None, (records.Line(long_lines.read_line(file)).time() for _ in range(20))), None)


def days_kept(hub: Hub) -> int:
    values = config.load(hub).values
    return values.transcript_days if values else defaults.TRANSCRIPT_DAYS
