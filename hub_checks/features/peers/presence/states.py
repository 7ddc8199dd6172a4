"""Whether a session of this clone is in a turn."""

from __future__ import annotations

from hub_checks.adapters import hosts
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub_checks.adapters.hosts.records import Failure


def state_of(session: Session) -> str:
    """The state that its hooks left, or idle after what no hook sees: an interruption or an error."""
    if session.state == registry.IDLE:
        return registry.IDLE
    idle_since = hosts.named(session.host).idle_since(session.wake_variables, session.pid)
    return registry.IDLE if idle_since > session.last_active() or failure_of(session) else session.state


def failure_of(session: Session) -> Failure | None:
    """What cut its last turn short. One from before it was resumed does not count."""
    from hub_checks.adapters.hosts import records

    failure = records.failure(session.host, session.transcript)
    return failure if failure and failure.moment >= session.started else None
