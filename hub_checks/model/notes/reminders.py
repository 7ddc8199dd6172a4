"""Dated reminders: the list items of REMINDERS.md, in a folder or at the hub's root."""

from __future__ import annotations

import os
import re
import time

from hub_checks.base import config, files, venv
from hub_checks.base.cache import open_cache
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub

FILE = "REMINDERS.md"
MAX_CHARACTERS = 1000


class Reminder:
    """`when` is as `parse` gives it. `due` is that in this machine's time, such as 2027-03-01 14:30."""

    def __init__(self, folder: str | None, when: str, text: str, first_line: int, end_line: int) -> None:
        self.folder, self.when, self.text = folder, when, text
        self.first_line, self.end_line = first_line, end_line
        typed, _, seconds = when.partition("@")
        self.has_time = ":" in typed
        self.moment = int(seconds) if seconds else None
        self.due = typed if self.moment is None else _local(self.moment).removesuffix(" 00:00")

    @property
    def id(self) -> str:
        """The same on every clone, whatever its time zone."""
        import zlib

        return f"{zlib.crc32(f'{self.folder} {self.when} {self.text}'.encode(errors='replace')):08x}"[:6]

    def is_due(self, moment: float) -> bool:
        return self.due <= _local(moment) if self.moment is None else self.moment <= moment


def path_of(folder: str | None) -> str:
    return f"{folder}/{FILE}" if folder else FILE


def read(hub: Hub, scopes: list[str | None], problems: list[str]) -> list[Reminder]:
    """Earliest first. What cannot be read, and so would never come due, goes into `problems`."""
    found = []
    for scope in scopes:
        path = path_of(scope)
        if not (signature := files.signature(f"{hub.root}/{path}")):
            continue
        cache = open_cache(hub, "reminders")
        try:
            if (items := cache.get(path, signature)) is None:
                from .masking import read_masked

                items = cache.put(path, signature, parse(read_masked(hub, path)))
        except files.Unreadable as error:
            problems.append(f"{path} {error.cause}")
            continue
        for reminder in (Reminder(scope, *item) for item in items):
            if reminder.due:
                found.append(reminder)
            else:
                problems.append(f"{path}:{reminder.first_line + 1} must start with a date such as 2027-03-01")
    return sorted(found, key=lambda reminder: reminder.due)


def parse(text: str) -> list[tuple[str, str, int, int]]:
    """Each open item's time, text and range of lines.

    A time is 2027-03-01 or 2027-03-01 14:30, then for one with a zone, @ and the seconds since 1970. It is
    empty if none can be read.
    """
    from .reminder_parser import open_items

    return open_items(text)


def add(hub: Hub, folder: str | None, moment: float, text: str) -> Reminder:
    """Add a reminder.

    It is written in this machine's time, with the zone, so that it is one moment for every clone.
    """
    from hub_checks.scanner.display import one_line

    from . import writable

    config.refuse_newer_format(hub)
    if not 0 < len(text.strip()) <= MAX_CHARACTERS:
        raise UsageError(f"a reminder needs a text of up to {MAX_CHARACTERS} characters")
    due = _local(moment).removesuffix(" 00:00")
    if due[:10] < time.strftime("%Y-%m-%d"):
        raise UsageError(f"{due} is past; today is {time.strftime('%Y-%m-%d')}")
    venv.load(hub)
    offset = time.strftime("%z", time.localtime(moment))
    zone = f"UTC{offset[:3]}:{offset[3:5]}".removesuffix("+00:00")
    line = f"- {due} {zone}: {one_line(text, 10 * MAX_CHARACTERS)}"
    line = re.sub(r"(<!-|-(?=->)|%(?=%))", r"\1 ", line)  # These would start or end a comment.
    path = hub.path(path_of(folder))
    with hub.lock("reminders"):
        earlier = files.read_text(path) if os.path.exists(path) else ""
        opening = "# Reminders\n\n" if not earlier else "" if earlier.endswith("\n") else "\n"
        writable.require_room(path_of(folder), f"{earlier}{opening}{line}\n")
        if line not in earlier.split("\n"):
            files.append(path, f"{opening}{line}\n")
    return Reminder(folder, *parse(line)[0])


def finish(hub: Hub, scopes: list[str | None], reminder_id: str) -> Reminder:
    """Take it off the list, leaving a journal entry. Every other byte of the file stays."""
    from hub_checks.base import fresh_edits

    from . import journal, markdown, writable

    with hub.lock("reminders"):
        reminder = next((each for each in read(hub, scopes, []) if each.id == reminder_id), None)
        if reminder is None:
            raise HubError(f"no reminder has the id {reminder_id}; bin/remind lists them")
        journal.write(hub, reminder.folder, f"Reminder done: {reminder.text}")
        path = hub.path(path_of(reminder.folder))
        # Unmasked, it may have more lines: those of a private key, say.
        ends = {first: end for _, _, first, end in parse(files.read_text(path))}
        lines = markdown.with_line_ends(writable.read_exactly(path))
        del lines[reminder.first_line : ends.get(reminder.first_line, reminder.end_line)]
        fresh_edits.mark(hub, path)
        files.write_atomic(path, "".join(lines))
    return reminder


def _local(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
