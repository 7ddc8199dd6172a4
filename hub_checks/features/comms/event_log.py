"""The log of what comms has routed, held and sent on this clone."""

import contextlib
import time
from typing import NamedTuple

from hub_checks.base import logs
from hub_checks.base.clock import second_of
from hub_checks.base.hub import Hub

FILE = "comms-events.log"
# The kinds of entry that are about a folder.
ROUTED, DRAFT = "routed", "draft"


class Entry(NamedTuple):
    at: str
    kind: str
    text: str
    # Empty where it is about no folder, and in the entries of older versions.
    folder: str


def add(hub: Hub, kind: str, text: str, folder: str = "") -> None:
    """Append an entry, whose `text` must hold no secret."""
    line = f"{second_of(time.time())} {kind} {folder}".rstrip() + f": {text}"
    logs.append(hub.local("logs", FILE), f"{' '.join(line.split())}\n")


def read(hub: Hub) -> list[Entry]:
    """Every entry, oldest first."""
    entries = []
    for path in (hub.local("logs", name) for name in (f"{FILE}.1", FILE)):
        with contextlib.suppress(FileNotFoundError), open(path, encoding="utf-8", errors="replace") as file:
            for line in file:
                head, _, text = line.rstrip("\n").partition(": ")
                at, _, about = head.partition(" ")
                kind, _, folder = about.partition(" ")
                entries.append(Entry(at, kind, text, folder))
    return entries
