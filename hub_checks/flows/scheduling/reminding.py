"""Notifying the owner, once, of each reminder whose time of day has come."""

import time

from hub_checks.adapters.notify import notifier
from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.base.records.schedule import REMINDED
from hub_checks.model.notes import folders, reminders
from hub_checks.model.notes.privacy import Viewer


def notify_due(hub: Hub) -> None:
    """Notify of those that are newly due. One with only a date would ring at midnight, so it is left out."""
    unread: list[str] = []
    found = reminders.read(Viewer.of_owner(hub), unread)
    due = [reminder for reminder in found if reminder.has_time and reminder.is_due(time.time())]
    with REMINDED.at(hub).edit() as told:
        # Newest first, since a long text is cut.
        if new := [reminder for reminder in reversed(due) if reminder.id not in told]:
            text = "\n".join(f"{reminder.folder or folders.ROOT}: {reminder.text}" for reminder in new)
            notifier.notify(hub, f"{config.require(hub).name}: {len(new)} reminder(s) due", text)
            if not unread:
                told.clear()
            told |= {reminder.id: True for reminder in due}
