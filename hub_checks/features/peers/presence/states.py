"""Whether a session of this clone is in a turn."""

from __future__ import annotations

from hub_checks.adapters import hosts
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session


def state_of(session: Session) -> str:
    """The state that its hooks left, or idle after what no hook sees: an interruption or a rate limit."""
    if session.state == registry.IDLE:
        return registry.IDLE
    from hub_checks.adapters.hosts import records

    idle_since = hosts.named(session.host).idle_since(session.wake_variables, session.pid)
    is_interrupted = idle_since > session.last_active()
    is_over = is_interrupted or records.is_rate_limited(session.host, session.transcript)
    return registry.IDLE if is_over else session.state
