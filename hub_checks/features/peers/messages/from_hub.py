"""The hub's own messages to an agent of this clone."""

import os

from hub_checks.base.hub import Hub
from hub_checks.base.records.mail import Mail
from hub_checks.base.text import cut
from hub_checks.features.peers.presence import roster
from hub_checks.model.notes import folders
from hub_checks.model.sessions import seats
from hub_checks.scanner.display import safe

from . import mailbox, post, waking

SENDER = "hub"
MOST_CHARACTERS = 2000


def send(hub: Hub, address: str, folder: str | None, text: str, is_from_person: bool = False) -> None:
    """Queue a message that never leaves this clone, and wake whoever takes it.

    For a team's member it waits until that is back. For a session that has ended, it goes to the next one in
    `folder`. One that `is_from_person` wakes a session however often that was woken.
    """
    with hub.lock(mailbox.LOCK):
        message = Mail(
            id=f"m{hub.clone_id()[:6]}-{os.urandom(4).hex()}",
            order=mailbox.next_order(hub),
            sender=SENDER,
            sender_folder=folder,
            to=address,
            folder="" if seats.exists(hub, address) else folder or folders.ROOT,
            clone=hub.clone_id(),
            text=cut(safe(text), MOST_CHARACTERS),
            reply_to="",
            is_from_person=is_from_person,
            is_from_hub=True,
            origin=hub.clone_id(),
        )
        mailbox.put(hub, message)
    session = post.taker(roster.live_here(hub), message, hub.clone_id())
    if session and waking.is_due(hub, session):
        waking.wake(hub, session)
