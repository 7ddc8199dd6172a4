"""Deciding on what waits for the owner."""

import contextlib
import threading

from hub_checks.base.errors import HubError
from hub_checks.features.guard import held_commands
from hub_checks.flows import approving
from hub_checks.flows.operations import approvals
from hub_checks.model.approvals import Approval

from ..visit import Visit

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


def ask(visit: Visit, approval: Approval) -> str:
    """For a press that leads to something which the owner has yet to read."""
    approving.ask(visit.hub, approval)
    return f"Nothing is done yet. Read and approve it on Now: {approval.summary}."
