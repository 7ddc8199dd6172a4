"""Addressing a message, queueing it, and saying what became of it."""

import os
import re
from dataclasses import dataclass

from hub_checks.base import config
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records import wire
from hub_checks.base.records.mail import Mail
from hub_checks.base.text import length
from hub_checks.model.notes import folders
from hub_checks.model.notes.folder_lookup import resolve_folder
from hub_checks.model.sessions import registry, seats
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.display import safe

from . import heard, mirror, who
from .exchange import rounds
from .exchange.refs import may_leave
from .messages import mailbox, post, waking
from .messages.delivery import Delivery, quoted
from .presence import roster, states

MAX_CHARACTERS = 6000
INBOX_CHARACTERS = 20_000
ADDRESS = re.compile(r"[\w-]+-[0-9a-f]{6}")
MESSAGE_ID = re.compile(r"m[0-9a-f]{6}-[0-9a-f]{8}")


@dataclass
class Target:
    folder: str
    session: str = ""
    clone: str = ""
    reply_to: str = ""


def send(hub: Hub, caller: Caller, to: str, text: str, is_from_person: bool = False) -> tuple[str, str]:
    """Queue a message, and return its id and what will happen to it.

    `to` is a session, a folder, main, or a message to reply to.
    """
    config.refuse_newer_format(hub)
    text = safe(text[: 4 * MAX_CHARACTERS].replace("\r\n", "\n")).strip()
    if not text:
        raise UsageError("the message is empty")
    # Each line gets a mark when it is shown, and the whole must fit every host's cap.
    if length(text) + 2 * text.count("\n") > MAX_CHARACTERS:
        raise UsageError(
            f"the message is over {MAX_CHARACTERS} characters", next_step="put it in a note and name that"
        )
    target = _resolve(hub, caller, to)
    with hub.lock(mailbox.LOCK):
        if len(mailbox.queued_names(hub)) >= mailbox.MOST_QUEUED:
            raise HubError(
                f"{mailbox.MOST_QUEUED} messages are already queued", next_step="see: bin/hub inbox --sent"
            )
        message = Mail(
            id=f"m{hub.clone_id()[:6]}-{os.urandom(4).hex()}",
            order=mailbox.next_order(hub),
            sender=caller.address,
            sender_folder=caller.folder,
            to=target.session,
            folder=target.folder,
            clone=target.clone,
            text=text,
            reply_to=target.reply_to,
            is_from_person=is_from_person,
            is_outside=False,
            origin=hub.clone_id(),
        )
        if mirror.has_remote(hub) and not may_leave(hub, message):
            raise UsageError("the secret gate would hold this message back; reword what looks like a secret")
        mailbox.put(hub, message)
        mailbox.mark_replied(hub, message)
    return message["id"], _announce(hub, message)


def delivery_for(hub: Hub, caller: Caller) -> Delivery:
    """The handing over of the caller's messages.

    A caller with no session gets only replies to what was sent from a terminal.
    """
    return Delivery(hub, caller.address, caller.folder if caller.session else "", caller.viewer)


def history(hub: Hub, caller: Caller, sent: bool) -> list[Mail]:
    """What the caller sent, or has received. A person at a terminal is shown all that this clone knows of."""
    found = [*mailbox.delivered(hub), *(mailbox.queued(hub) if sent else [])]
    is_person = caller.session is None and caller.folder is None
    return [
        {"state": mailbox.QUEUED, **message}
        for message in sorted(found, key=lambda message: message["order"])
        if is_person
        or (
            (message["sender"] if sent else message["delivered_to"]) == caller.address
            and (caller.session or all(map(caller.viewer.sees, _places(message))))
        )
    ]


def describe(message: Mail) -> str:
    """A message of the `history`, with whom it is for and what became of it."""
    return quoted(message, f"to {message['to'] or message['folder']}", message["state"])


def _places(message: Mail) -> list[str | None]:
    return [message["sender_folder"], message["folder"] or None]


def _resolve(hub: Hub, caller: Caller, to: str) -> Target:
    if original := mailbox.find(hub, to):
        return _answering(hub, caller, original)
    if MESSAGE_ID.fullmatch(to):
        raise UsageError(f"no message {to} is kept on this clone", next_step="name a session or folder")
    # In a team, a teammate's name is enough.
    for address in (to, f"{to}-{caller.address[-6:]}"):
        if seats.exists(hub, address) and caller.viewer.sees(seats.folder_of(hub, address)):
            return Target("", address, hub.clone_id())
    if ADDRESS.fullmatch(to) and not any(
        folders.is_called(folder, to) for folder in folders.list_folders(hub)
    ):
        return _session(hub, caller, to)
    place = None if to == roster.MAIN else resolve_folder(hub, to, caller.viewer)
    if not caller.viewer.sees(place):
        raise HubError(caller.viewer.why_hidden(place))
    return Target(place or folders.ROOT)


def _answering(hub: Hub, caller: Caller, original: Mail) -> Target:
    """Where a reply goes. It takes the original out of the queue, so the caller must have had that."""
    if original.get("is_outside"):
        raise UsageError(
            f"{original['id']} came from outside the hub; answer with a draft: bin/hub comms draft"
        )
    if original.get("is_from_hub"):
        raise UsageError(f"{original['id']} came from the hub itself", next_step="name a session or folder")
    if original["sender"] == caller.address:
        # A follow-up, which goes the same way.
        return Target(original["folder"], original.get("delivered_to") or original["to"], original["clone"])
    is_for_caller = original["to"] == caller.address or (
        caller.session and original["folder"] == (caller.folder or folders.ROOT)
    )
    if "state" not in original and not is_for_caller:
        raise UsageError(
            f"{original['id']} is still queued for another", next_step="name a session or folder"
        )
    is_personal = original["sender"].startswith("terminal-") or seats.exists(hub, original["sender"])
    folder = "" if is_personal else original["sender_folder"] or folders.ROOT
    return Target(folder, original["sender"], original["origin"], original["id"])


def _session(hub: Hub, caller: Caller, address: str) -> Target:
    def look() -> wire.Peer | None:
        return next((peer for peer in who.everyone(hub, caller.viewer) if peer.address == address), None)

    if address == caller.address:
        raise UsageError(f"{address} is this session", next_step="bin/hub who lists the others")
    peer = look() or (look() if rounds.refresh(hub) else None)
    if peer is None:
        raise UsageError(
            f"no live session is called {address}", next_step="bin/hub who lists them, or name a folder"
        )
    return Target(peer.folder or folders.ROOT, peer.address, peer.clone)


def _announce(hub: Hub, message: Mail) -> str:
    """Wake the session that will take the message, or send it out. Returns what the sender is told."""
    session = post.taker(roster.live_here(hub), message, hub.clone_id())
    if session is None:
        mirror.hurry(hub)
        if message["clone"] not in ("", hub.clone_id()):
            if error := heard.last_exchange(hub).error:
                return f"It waits for the remote: {error}"
            return "It goes out now." if mirror.is_automatic(hub) else "It goes out with: bin/hub exchange"
        return (
            f"It waits for a session in {message['folder']}."
            if message["folder"]
            else "It waits in their inbox."
        )
    if not waking.is_due(hub, session):
        return f"{session.address} has been woken too often, and reads it when a person next prompts it."
    waking.wake(hub, session)
    if (state := states.state_of(session)) != registry.IDLE:
        return f"{session.address} is {state}, and reads it during this turn."
    if waking.can_wake(session):
        return f"{session.address} is being woken."
    return f"{session.address} reads it at its next prompt."
