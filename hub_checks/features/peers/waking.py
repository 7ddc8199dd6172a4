"""Starting a turn in an idle session, through its client and never through its terminal."""

from __future__ import annotations

import os
import time

from hub_checks.adapters.hosts.claude import status
from hub_checks.base import files, processes
from hub_checks.base.clock import is_within
from hub_checks.base.hub import Hub
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

from . import mailbox
from .nudge import NUDGE

# Turns that messages may cause before a person speaks again. It ends any loop between agents.
MOST_WAKES = 10
# Codex keeps a nudge until it can act on it, so another would only cause an empty turn.
NUDGE_SECONDS = {"claude": 60, "codex": 3600}
BUSY_SECONDS = 20
WOKEN_HOSTS = tuple(NUDGE_SECONDS)


def is_due(hub: Hub, session: Session) -> bool:
    waiting = mailbox.waiting_for(hub, session.address, session.folder)
    # A team has a cap on turns of its own.
    return any(
        session.has_seat or session.wakes < MOST_WAKES or message["is_from_person"] for message in waiting
    )


def state_of(session: Session) -> str:
    """With what the hooks cannot see: an interrupted turn, and one that ended on a rate limit."""
    if session.state == registry.IDLE:
        return registry.IDLE
    from hub_checks.adapters.hosts import records

    is_interrupted = (
        session.host == "claude"
        and status.idle_since(session.wake_variables, session.pid) > session.last_active()
    )
    is_over = is_interrupted or records.is_rate_limited(session.host, session.transcript)
    return registry.IDLE if is_over else session.state


def wake(hub: Hub, session: Session) -> None:
    if session.host == "claude":
        # Its start hook asked the client to watch this file. `answer_signal` goes on from there.
        files.write_atomic(session.side_file("wake"), str(time.time_ns()))
    elif session.host == "codex" and state_of(session) == registry.IDLE and _is_first_nudge(hub, session):
        variables = [f"{name}={value}" for name, value in session.wake_variables.items()]
        processes.detach(
            ["env", *variables, "codex", "queue", "--thread", session.id, "--message", NUDGE], "/"
        )


def wake_again(hub: Hub, session: Session) -> None:
    """A wake of Claude Code can get lost on a busy machine. Codex queues its own."""
    if session.host == "claude":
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
    """Several messages in a row need only one turn. The prompt and stop hooks remove the mark."""
    mark = session.side_file("nudged")
    with hub.lock("nudge"):
        if os.path.exists(mark) and is_within(os.path.getmtime(mark), NUDGE_SECONDS[session.host]):
            return False
        files.touch(mark)
    return True
