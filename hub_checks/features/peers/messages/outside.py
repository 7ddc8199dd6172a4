"""Putting text from outside the hub, such as a Slack message, into a folder's inbox."""

from hashlib import sha256

from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.records.mail import Mail
from hub_checks.base.text import cut
from hub_checks.features.peers import mirror
from hub_checks.scanner.display import safe

from . import mailbox, post

MOST_SCANNED = 100_000
# With a mark on each line, it still fits every host's cap.
MOST_CHARACTERS, MOST_LINES = 4000, 200


def deliver(hub: Hub, key: str, source: str, folder: str, text: str, session: str = "") -> bool:
    """Queue the text, and return whether it was new. A repeat of its `key`, as after a crash, is dropped."""
    message_id = f"m{hub.clone_id()[:6]}-{sha256(key.encode()).hexdigest()[:16]}"
    whole = safe(text[:MOST_SCANNED])
    text = "\n".join(cut(whole, MOST_CHARACTERS).split("\n")[:MOST_LINES])
    text += "" if text == whole else "\n(cut short)"
    with hub.lock(mailbox.LOCK):
        if mailbox.find(hub, message_id):
            return False
        if len(mailbox.queued_names(hub)) >= mailbox.MOST_QUEUED:
            raise UnknownError(
                f"{mailbox.MOST_QUEUED} messages are already queued", next_step="see: bin/hub inbox --sent"
            )
        message = Mail(
            id=message_id,
            order=mailbox.next_order(hub),
            sender=source,
            sender_folder=folder,
            to=session,
            folder=folder,
            clone="",
            text=text,
            reply_to="",
            is_from_person=False,
            is_outside=True,
            origin=hub.clone_id(),
        )
        mailbox.put(hub, message)
    mirror.hurry(hub)
    return True


def wake(hub: Hub) -> None:
    """Wake the sessions that have messages to take.

    Call it after a batch, so that it costs one turn. With nothing queued, nobody is woken.
    """
    post.wake_takers(hub)
