"""The buttons. Only a board whose start passed the owner check runs them."""

import threading

from hub_checks.base.errors import HubError
from hub_checks.model import approvals

from .visit import Visit

# Two commands would take each other's answers.
_terminal = threading.Lock()


def approve(visit: Visit) -> str:
    from hub_checks.features.guard import held_commands
    from hub_checks.flows import approving

    approval = approvals.get(visit.hub, visit.field("id"))
    if approval.kind != held_commands.KIND:
        return approving.carry_out(visit.hub, approval)
    if not _terminal.acquire(blocking=False):
        raise HubError("a command is still running in the board's terminal; finish it there first")
    try:
        return approving.carry_out(visit.hub, approval)
    finally:
        _terminal.release()


def reject(visit: Visit) -> str:
    from hub_checks.flows import approving

    return approving.reject(visit.hub, visit.caller, visit.field("id"), visit.field("why"))


def send(visit: Visit) -> str:
    from hub_checks.features.peers import messaging

    to, text = visit.field("to"), visit.field("text")
    message_id, outlook = messaging.send(visit.hub, visit.caller, to, text, is_from_person=True)
    return f"Queued {message_id}. {outlook}"


def stop(visit: Visit) -> str:
    from hub_checks.flows.teams import cleanup, manifest

    team, _ = manifest.choose(visit.hub, visit.caller, visit.field("id"))
    with manifest.editing(visit.hub, team.id) as team:
        cleanup.stop(visit.hub, team, "by request")
    return f"Stopped team {team.id}. Its worktrees stay."


def resume(visit: Visit) -> str:
    from hub_checks.flows.teams import manifest, starting

    team, _ = manifest.choose(visit.hub, visit.caller, visit.field("id"))
    return f"Resumed team {starting.resume(visit.hub, team.id, None).id}."


ACTIONS = {"approve": approve, "reject": reject, "send": send, "stop": stop, "resume": resume}
