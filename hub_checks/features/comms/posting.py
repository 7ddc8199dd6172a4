"""Posting a message at most once, and confirming it by reading back."""

from hub_checks.adapters import chat
from hub_checks.adapters.chat.protocol import Connection
from hub_checks.adapters.chat.values import Message, Refused
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import Draft, State

from . import drafts, routing, threads

# The thread was reread just before, and a long wait would undo that.
PATIENCE_SECONDS = 5


def post(hub: Hub, connection: Connection, group: list[Draft], thread: list[Message]) -> None:
    """Post a group of drafts as one message.

    Raises Refused when nothing was posted. `thread` is as it was just read.
    """
    first = group[0]
    newest = thread[-1] if thread else connection.newest(first.channel)
    for draft in group:
        draft.after = newest.id if newest else ""
    doubt = (
        "it may have been posted, so it is not sent again; "
        f"look in {chat.of_hub(hub).title}, then: bin/hub comms drop {first.id}"
    )
    # On disk first: after a crash, only reading back can end this state.
    drafts.move(hub, group, State.UNCONFIRMED, doubt)
    try:
        posted = connection.post(first.channel, first.thread, first.message, PATIENCE_SECONDS)
    except Refused:
        drafts.move(hub, group, State.NEW)
        raise
    except UnknownError:
        posted = ""
    for draft in group:
        draft.ts = posted
    drafts.move(hub, group, State.UNCONFIRMED, doubt)
    confirm(hub, connection, group)


def confirm(hub: Hub, connection: Connection, group: list[Draft]) -> None:
    """Mark the drafts as sent if their message can be read back."""
    first, service = group[0], chat.of_hub(hub)
    after = service.time_of(first.after) if first.after else 0
    try:
        if first.thread:
            messages = connection.thread(first.channel, first.thread)
        else:
            messages = connection.since(first.channel, after)
    except UnknownError:
        return
    if first.ts:
        matches = [message for message in messages if message.id == first.ts]
    else:
        mine = [message for message in messages if message.author == connection.me and message.time > after]
        matches = [message for message in mine if message.fingerprint == service.fingerprint(first.message)]
    if matches:
        posted, speaker = matches[0].id, group[-1]
        thread = first.thread or posted
        threads.own(hub, first.channel, thread, speaker.folder, speaker.session, posted)
        routing.answered(hub, first.channel, thread, posted)
        for draft in group:
            draft.ts = posted
        drafts.move(hub, group, State.SENT, connection.link(first.channel, posted, thread))


def react(hub: Hub, connection: Connection, draft: Draft) -> None:
    """Add the draft's reaction. It is safe to repeat."""
    connection.react(draft.channel, draft.answered)
    link = connection.link(draft.channel, draft.answered, draft.thread)
    drafts.move(hub, [draft], State.SENT, f"as a reaction on {link}")
