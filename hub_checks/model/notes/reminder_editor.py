"""Adding a reminder, and taking one off the list."""

import os
import re
import time

from hub_checks.base import config, files, fresh_edits, venv
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import one_line

from . import journal, markdown, reminders, writable
from .privacy import Viewer
from .reminder_parser import open_items
from .reminders import Reminder, local_time, path_of

MAX_CHARACTERS = 1000


def add(hub: Hub, folder: str | None, due_at: float, text: str) -> Reminder:
    """Add a reminder.

    It is written in this machine's time, with the zone, so that it is one moment for every clone.
    """
    config.refuse_newer_format(hub)
    if not 0 < len(text.strip()) <= MAX_CHARACTERS:
        raise UsageError(f"a reminder needs a text of up to {MAX_CHARACTERS} characters")
    due = local_time(due_at).removesuffix(" 00:00")
    if due[:10] < time.strftime("%Y-%m-%d"):
        raise UsageError(f"{due} is past; today is {time.strftime('%Y-%m-%d')}")
    venv.load(hub)
    offset = time.strftime("%z", time.localtime(due_at))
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
    return Reminder(folder, *open_items(line)[0])


def finish(viewer: Viewer, reminder_id: str, scopes: list[str | None] | None = None) -> Reminder:
    """Take a reminder off the list, leaving a journal entry. Every other byte of the file stays."""
    hub = viewer.hub
    with hub.lock("reminders"):
        reminder = {found.id: found for found in reminders.read(viewer, [], scopes)[::-1]}.get(reminder_id)
        if reminder is None:
            raise HubError(f"no reminder has the id {reminder_id}; bin/remind lists them")
        journal.write(hub, reminder.folder, f"Reminder done: {reminder.text}")
        path = hub.path(path_of(reminder.folder))
        # Unmasked, it may have more lines: those of a private key, say.
        ends = {first: end for _, _, first, end in open_items(files.read_text(path))}
        lines = markdown.with_line_ends(writable.read_exactly(path))
        del lines[reminder.first_line : ends.get(reminder.first_line, reminder.end_line)]
        fresh_edits.mark(hub, path)
        files.write_atomic(path, "".join(lines))
    return reminder
