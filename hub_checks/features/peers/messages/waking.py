"""Starting a turn in an idle session, through its client and never through its terminal."""

from __future__ import annotations

import os
import time

from hub_checks.adapters import hosts
from hub_checks.base import files, processes
from hub_checks.base.clock import is_within
from hub_checks.base.hub import Hub
from hub_checks.features.peers.presence.states import state_of
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

from . import mailbox
from .nudge import NUDGE

# Turns that messages may cause before a person speaks again. It ends any loop between agents.
MOST_WAKES = 10
BUSY_SECONDS = 20


def is_due(hub: Hub, session: Session) -> bool:
    waiting = mailbox.waiting_for(hub, session.address, session.folder)
    # A team has a cap on turns of its own.
    return any(
        session.has_seat or session.wakes < MOST_WAKES or message["is_from_person"] for message in waiting
    )


def can_wake(session: Session) -> bool:
    return hosts.named(session.host).can_be_woken


def wake(hub: Hub, session: Session) -> None:
    host = hosts.named(session.host)
    if host.watches_wake_file:
        # Its start hook asked the client to watch this file. `answer_signal` goes on from there.
        path = session.side_file("wake")
        files.write_atomic(os.readlink(path) if os.path.islink(path) else path, str(time.time_ns()))
    elif host.can_be_woken and state_of(session) == registry.IDLE and _is_first_nudge(hub, session):
        variables = [f"{name}={value}" for name, value in session.wake_variables.items()]
        processes.detach(["env", *variables, *host.wake_command(session.id, NUDGE)], "/")


def wake_again(hub: Hub, session: Session) -> None:
    """Wake a session that has left a message, as one does that came during a turn which then failed.

    A wake by file is repeated, since it can get lost on a busy machine. A queued one cannot.
    """
    if hosts.named(session.host).watches_wake_file:
        files.remove(session.side_file("nudged"))
    wake(hub, session)


def answer_signal(hub: Hub, session_id: str) -> bool:
    """Whether to wake now. A busy session's own hooks get some time first."""
    deadline = time.monotonic() + BUSY_SECONDS
    while (session := registry.find(hub, session_id)) and is_due(hub, session):
        if state_of(session) == registry.IDLE or time.monotonic() > deadline:
            return _is_first_nudge(hub, session)
        time.sleep(0.25)
    return False


def _is_first_nudge(hub: Hub, session: Session) -> bool:
    """Mark the session as nudged, and return whether it was not yet.

    Several messages in a row need only one turn. The prompt and stop hooks remove the mark.
    """
    mark, seconds = session.side_file("nudged"), hosts.named(session.host).nudge_seconds
    with hub.lock("nudge"):
        if os.path.exists(mark) and is_within(os.path.getmtime(mark), seconds):
            return False
        files.touch(mark)
    return True
