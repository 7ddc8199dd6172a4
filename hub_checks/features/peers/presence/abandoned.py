"""Ending the sessions that the person has left in a client's shared server, for which no hook may fire.

Such a session would keep its claims, and would act on a message with nobody watching.
"""

from __future__ import annotations

import os

from hub_checks.adapters import hosts
from hub_checks.base import processes, venv
from hub_checks.base.hub import Hub
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

# A process's start is known only roughly.
SLACK_SECONDS = 1


def end_if_closed(hub: Hub, session: Session) -> bool:
    """End the session if its terminal is gone. One that opened after its last hook is another session's."""
    if not hosts.named(session.host).has_shared_server or not _may_be_in_a_server(session):
        return False
    terminals = _terminals(hub, session)
    if terminals is None or any(opened < session.last_active() + SLACK_SECONDS for opened in terminals):
        return False
    session.retire()
    return True


def earlier_than(session: Session, alive: list[Session]) -> list[Session]:
    """The idle sessions that a session which is just starting may have replaced."""
    place = (session.pid, session.directory, registry.IDLE)
    return [
        other
        for other in (alive if hosts.named(session.host).has_shared_server and session.pid else [])
        if (other.pid, other.directory, other.state) == place and other.started < session.started
    ]


def end_replaced(hub: Hub, session: Session) -> None:
    """End the sessions that this one has replaced in its terminal.

    With several terminals in one directory, it is unknown which has moved on, so none is ended.
    """
    if len(_terminals(hub, session) or []) == 1:
        for replaced in earlier_than(session, registry.live(hub)):
            replaced.retire()


def _may_be_in_a_server(session: Session) -> bool:
    try:
        return session.pid_space == processes.pid_space() and os.getsid(session.pid) == session.pid
    except OSError:
        return False


def _terminals(hub: Hub, session: Session) -> list[float] | None:
    venv.load(hub)
    return hosts.named(session.host).terminals(session.pid, session.directory)
