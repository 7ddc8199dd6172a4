"""Deciding on what waits for the owner."""

from collections.abc import Callable

from hub_checks.adapters.hosts import markers
from hub_checks.base.errors import HubError
from hub_checks.base.records.approvals import REJECTED
from hub_checks.features.orders.ledger import Editing
from hub_checks.flows import approval_outcomes, approving
from hub_checks.model import approvals
from hub_checks.model.approvals import Approval
from hub_checks.model.notes import folders
from hub_checks.model.sessions import activity
from hub_checks.scanner.display import one_line

from .call import Call, Result


def approve(call: Call, approval_id: str, *, confirm: Callable[[Approval], None]) -> Result:
    """Carry out a waiting action, or try a failed one again.

    `confirm` is the front's owner check, and raises to refuse.
    """
    approval = approvals.get(call.hub, approval_id)
    approving.require_unchanged(call.hub, approval)
    confirm(approval)
    _count_time(call, approval)
    return Result(approving.carry_out(call.hub, approval))


def reject(call: Call, approval_id: str, why: str = "") -> Result:
    """Turn down a waiting action, or drop a failed one. Anyone may, since it loosens nothing."""
    approval = approvals.get(call.hub, approval_id)
    if not call.viewer.sees(approval.folder):
        raise HubError(f"{approval.id} belongs to a folder that is not shown here")
    fields = approving.ledger_fields(approval)
    if order_id := approval.action.get("order"):
        # So that it shows in the order's history, and is not asked for again unprompted.
        fields |= {"order": order_id, "asked_for": approval.kind}
    with Editing(call.hub) as ledger:
        approvals.take(call.hub, approval)
        ledger.add("reject", call.caller.address, **fields, why=one_line(why, 500))
    is_agent = call.caller.session or markers.is_agent_session()
    if not is_agent:
        _count_time(call, approval)
    who = call.caller.address if is_agent else approval_outcomes.OWNER
    approval_outcomes.announce(call.hub, approval, REJECTED, why, who)
    return Result(f"Rejected: {approval.summary}.")


def _count_time(call: Call, approval: Approval) -> None:
    """A decision is made outside any session, so in the owner's hours it stands for one."""
    activity.note(call.hub, approval.id, approval.folder or folders.ROOT, activity.APPROVAL)
