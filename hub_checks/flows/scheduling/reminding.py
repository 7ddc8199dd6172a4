"""Notifying the owner, once, of each reminder whose time of day has come."""

import time

from hub_checks.adapters.notify import notifier
from hub_checks.base import config, files
from hub_checks.base.hub import Hub
from hub_checks.model.notes import folders, reminders
from hub_checks.model.notes.privacy import Viewer

TOLD = "reminders-told.json"


def notify_due(hub: Hub) -> None:
    """One with only a date would ring at midnight, so it is left to the briefing."""
    unread: list[str] = []
    found = reminders.read(Viewer.of_owner(hub), unread)
    due = [each for each in found if each.has_time and each.is_due(time.time())]
    with hub.lock("reminders-told"):
        told = files.read_record(hub.records(TOLD))
        # Newest first, since a long text is cut.
        if new := [each for each in reversed(due) if each.id not in told]:
            text = "\n".join(f"{each.folder or folders.ROOT}: {each.text}" for each in new)
            notifier.notify(hub, f"{config.require(hub).name}: {len(new)} reminder(s) due", text)
            files.write_record(hub.records(TOLD), (told if unread else {}) | {each.id: True for each in due})
