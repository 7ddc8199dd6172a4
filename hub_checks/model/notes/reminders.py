"""Dated reminders: the list items of REMINDERS.md, in a folder or at the hub's root."""

from __future__ import annotations

import time
import zlib

from hub_checks.base import files
from hub_checks.base.cache import open_cache

from .privacy import Viewer

FILE = "REMINDERS.md"


class Reminder:
    """One open item of a REMINDERS.md.

    `when` is as `open_items` gives it. `due` is that in this machine's time, such as 2027-03-01 14:30.
    """

    def __init__(self, folder: str | None, when: str, text: str, first_line: int, end_line: int) -> None:
        self.folder, self.when, self.text = folder, when, text
        self.first_line, self.end_line = first_line, end_line
        typed, _, seconds = when.partition("@")
        self.has_time = ":" in typed
        self.due_at = int(seconds) if seconds else None
        self.due = typed if self.due_at is None else local_time(self.due_at).removesuffix(" 00:00")

    @property
    def id(self) -> str:
        """A short name, the same on every clone whatever its time zone."""
        return f"{zlib.crc32(f'{self.folder} {self.when} {self.text}'.encode(errors='replace')):08x}"[:6]

    def is_due(self, seconds: float) -> bool:
        return self.due <= local_time(seconds) if self.due_at is None else self.due_at <= seconds


def path_of(folder: str | None) -> str:
    return f"{folder}/{FILE}" if folder else FILE


def read(viewer: Viewer, problems: list[str], scopes: list[str | None] | None = None) -> list[Reminder]:
    """The reminders that the viewer is shown, or those in `scopes`, earliest first.

    What cannot be read, and so would never come due, goes into `problems`.
    """
    hub, found = viewer.hub, []
    for scope in [None, *viewer.list_folders()] if scopes is None else filter(viewer.sees, scopes):
        path = path_of(scope)
        if not (signature := files.signature(f"{hub.root}/{path}")):
            continue
        cache = open_cache(hub, "reminders")
        try:
            if (items := cache.get(path, signature)) is None:
                from . import masking, reminder_parser

                items = cache.put(
                    path, signature, reminder_parser.open_items(masking.read_note(viewer, path))
                )
        except files.Unreadable as error:
            problems.append(f"{path} {error.cause}")
            continue
        for reminder in (Reminder(scope, *item) for item in items):
            if reminder.due:
                found.append(reminder)
            else:
                problems.append(f"{path}:{reminder.first_line + 1} must start with a date such as 2027-03-01")
    return sorted(found, key=lambda reminder: reminder.due)


def local_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
