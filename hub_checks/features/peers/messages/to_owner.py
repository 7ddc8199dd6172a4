"""The replies that wait for the person at this clone."""

from hub_checks.base.records.mail import Mail
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions.caller import terminal_address

from . import mailbox


def unread(viewer: Viewer) -> list[Mail]:
    """Those that the viewer is shown, oldest first."""
    waiting = mailbox.waiting_for(viewer.hub, terminal_address(viewer.hub), "")
    return [message for message in waiting if viewer.sees(message["sender_folder"])]


def mark_read(viewer: Viewer, message_id: str) -> None:
    with viewer.hub.lock(mailbox.LOCK):
        for message in unread(viewer):
            if message["id"] == message_id:
                mailbox.mark(viewer.hub, message, mailbox.DELIVERED, message["to"])
