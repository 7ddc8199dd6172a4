"""Messages between clones. The sender's clone keeps offering one until another clone's receipt names it."""

import contextlib
import time

from hub_checks.base import schema
from hub_checks.base.hub import Hub
from hub_checks.base.records import wire
from hub_checks.base.records.mail import Mail
from hub_checks.features.peers import mirror
from hub_checks.features.peers.presence import roster
from hub_checks.model.notes import folders
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session
from hub_checks.scanner.display import safe

from . import mailbox, waking


def taker(sessions: list[Session], message: Mail, clone: str) -> Session | None:
    """The session of this clone that the message is for, preferring one that will read it soon."""
    if message["clone"] not in ("", clone):
        return None
    named = [session for session in sessions if session.address == message["to"]]
    in_folder = [
        session
        for session in sessions
        if (session.folder or folders.ROOT) == message["folder"]
        and session.address != message["sender"]
        and not session.has_seat
    ]
    return max(named or in_folder, key=_readiness, default=None)


def wake_takers(hub: Hub) -> None:
    """Wake one session for each waiting message, so that no other is woken for nothing."""
    if messages := mailbox.queued(hub):
        sessions = roster.live_here(hub)
        takers = (taker(sessions, message, hub.clone_id()) for message in messages)
        for session in {session.id: session for session in takers if session}.values():
            if waking.is_due(hub, session):
                waking.wake(hub, session)


def outgoing(hub: Hub) -> list[wire.Message]:
    """This clone's messages that no session here will take. One for a folder is offered to one clone only."""
    own, here, found = hub.clone_id(), registry.live(hub), []
    peers = sorted(roster.elsewhere(hub), key=_by_clone)
    there = {peer.folder or folders.ROOT: peer.clone for peer in peers}
    for message in mailbox.queued(hub):
        if message["origin"] == own and message["clone"] != own and not taker(here, message, own):
            clone = message["clone"] or there.get(message["folder"], "")
            # One that the others would refuse would make the whole report unreadable to them.
            with contextlib.suppress(schema.Mismatch):
                found.append(schema.decode({**message, "clone": clone}, wire.Message))
    clones = {peer.clone for peer in peers}
    # A report has limited room, which those that wait for nobody must not use up.
    return sorted(found, key=lambda message: message.clone not in clones)


def receipts(hub: Hub) -> list[str]:
    """The ids of other clones' messages that were delivered here."""
    return [name for name in mailbox.delivered_ids(hub) if not name.startswith(f"m{hub.clone_id()[:6]}-")]


def receive(hub: Hub, reports: dict[str, wire.Report]) -> None:
    """Queue what the reports offer this clone, and settle the messages that they say are delivered."""
    own, here = hub.clone_id(), registry.live(hub)
    # A copy that waited here for a session could be handed over long after another clone had done so.
    takes_any = not mirror.is_automatic(hub)
    acknowledged = {receipt for report in reports.values() for receipt in report.receipts}
    offered = {
        message.id: _arrived(message, clone)
        for clone, report in reports.items()
        for message in report.messages
        if message.clone in ("", own) and message.id and message.id not in acknowledged
        if message.clone or takes_any or taker(here, _arrived(message, clone), own)
    }
    with hub.lock(mailbox.LOCK):
        queued = mailbox.queued(hub)
        for message in queued:
            if message["origin"] == own and message["id"] in acknowledged:
                mailbox.mark(hub, message, mailbox.DELIVERED)
            elif message["origin"] in reports and message["id"] not in offered:
                mailbox.withdraw(hub, message)  # Another clone has delivered it, or is going to.
        known = {*mailbox.delivered_ids(hub), *(message["id"] for message in queued)}
        # The sender's clone may never come back to stop offering them.
        mailbox.keep_longer(hub, {message.id for report in reports.values() for message in report.messages})
        for message in sorted(offered.values(), key=lambda message: message["order"]):
            if message["id"] not in known:
                message["text"] = safe(message["text"])
                # Dated by a clock that is ahead, it would wait behind every later message.
                if message["order"] > time.time_ns():
                    message["order"] = mailbox.next_order(hub)
                mailbox.mark_replied(hub, message)
                mailbox.put(hub, message)


def _arrived(message: wire.Message, origin: str) -> Mail:
    return schema.decode({**schema.encode(message), "origin": origin}, Mail)


def _readiness(session: Session) -> tuple[bool, float]:
    can_be_woken = waking.can_wake(session) and session.wakes < waking.MOST_WAKES
    return can_be_woken or session.state == registry.BUSY, session.last_active()


def _by_clone(peer: wire.Peer) -> tuple[bool, str]:
    """A sort key by which the last one wins: a clone that is known to be there, and always the same one."""
    return peer.state != roster.UNKNOWN, peer.clone
