"""The journal as the documents read it: without write-ups, briefings and the hub's own bookkeeping."""

import calendar
import re
from collections.abc import Iterator
from typing import NamedTuple

from hub_checks.base import files
from hub_checks.base.clock import day_of
from hub_checks.flows.briefing.title import is_briefing
from hub_checks.model.notes import journal

from .screen import Screen

BOOKKEEPING = re.compile(
    r"Context compacted\. |(?:Hub|Folder) created\.$|Archived to archive/|Restored from the archive\.$"
    r"|Landed o-\w+ |Imported \d+ files from the hub |Reminder done: |Session ended\b"
)


class Entry(NamedTuple):
    """Masked, and not screened yet."""

    at: float
    folder: str
    text: str
    place: str


def between(screen: Screen, start: float, end: float) -> list[Entry]:
    """The entries of that time, oldest first."""
    names = [name for name in journal.list_files(screen.viewer.hub, start) if name[:10] <= day_of(end)]
    found = (entry for name in names for entry in _of_file(screen, name) if start <= entry.at < end)
    return sorted(found, key=lambda entry: entry.at)


def newest_first(screen: Screen, folder: str, names: list[str]) -> Iterator[Entry]:
    """A folder's entries in the files that have any, read a day at a time."""
    day: list[Entry] = []
    for at in reversed(range(len(names))):
        day[:0] = [entry for entry in _of_file(screen, names[at]) if entry.folder == folder]
        if not at or names[at - 1][:10] != names[at][:10]:
            yield from sorted(day, key=lambda entry: entry.at)[::-1]
            day = []


def _of_file(screen: Screen, name: str) -> Iterator[Entry]:
    def read(path: str) -> list[tuple[float, str, str, str]]:
        try:
            return [
                (_time_of(entry), entry.folder, entry.text, path)
                for entry in journal.read_file(screen.viewer, name)
                if not (entry.is_write_up or is_briefing(entry) or BOOKKEEPING.match(entry.text))
            ]
        except files.Unreadable as error:
            screen.problems.append(journal.problem(screen.viewer.hub, name, error.cause))
        except ValueError:
            screen.problems.append(journal.problem(screen.viewer.hub, name, "is named after no day"))
        return []

    return map(Entry._make, screen.kept_for(f"journal/{name}", read))


def _time_of(entry: journal.Entry) -> float:
    return calendar.timegm((*map(int, [*entry.day.split("-"), *entry.clock.split(":")]), 0))
