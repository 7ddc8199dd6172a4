"""The buttons. Only a board whose start passed the owner check runs them."""

import contextlib
import threading
from collections.abc import Callable

from hub_checks.base.errors import HubError
from hub_checks.features.guard import held_commands
from hub_checks.flows import approving
from hub_checks.flows.operations import approvals, messages, teams
from hub_checks.model.approvals import Approval

from .visit import Visit

# Two commands would take each other's answers.
_terminal = threading.Lock()


def approve(visit: Visit) -> str:
    with contextlib.ExitStack() as held:

        def take_terminal(approval: Approval) -> None:
            if approval.kind != held_commands.KIND:
                return
            if not _terminal.acquire(blocking=False):
                raise HubError(
                    "a command is still running in the board's terminal", next_step="finish it there first"
                )
            held.callback(_terminal.release)

        return approvals.approve(visit, visit.field("id"), confirm=take_terminal).text


def reject(visit: Visit) -> str:
    return approvals.reject(visit, visit.field("id"), visit.field("why")).text


def send(visit: Visit) -> str:
    return messages.send(visit, visit.field("to"), visit.field("text"), is_from_person=True).text


def stop(visit: Visit) -> str:
    return teams.stop(visit, visit.field("id")).summary


def resume(visit: Visit) -> str:
    outcome = teams.resume(visit, visit.field("id"))
    return approving.ask(visit.hub, outcome) if isinstance(outcome, Approval) else outcome.summary


ACTIONS: dict[str, Callable[[Visit], str]] = {
    "approve": approve,
    "reject": reject,
    "send": send,
    "stop": stop,
    "resume": resume,
}
