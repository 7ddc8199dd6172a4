"""The owner's word that one finding is no obstacle."""

from typing import Any

from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import Caller

from . import issuing
from .ledger import Ledger

KIND = "waive"


def request(hub: Hub, caller: Caller, order_id: str, finding: str, why: str) -> Approval:
    order = Ledger.read(hub).get(order_id, caller.viewer)
    matches = [each for each in order.open_findings() if each["id"].startswith(finding)]
    if len(matches) != 1:
        names = ", ".join(each["id"] for each in order.open_findings())
        raise UsageError(
            f"name one finding of {order.id}: {names}" if names else f"{order.id} has no open finding"
        )
    action = {
        "order": order.id,
        "commit": order.commit,
        "finding": matches[0]["id"],
        "text": matches[0]["text"],
    }
    summary = f"waive {matches[0]['id']} of {order.id}"
    action["why"] = issuing.required("why", why, beside=[order.title])
    return Approval(KIND, action, summary, order.folder, caller.address)


def describe(hub: Hub, action: dict[str, Any]) -> str:
    title = Ledger.read(hub).get(action["order"]).title
    heading = f"Waive for {action['order']} ({title}), at {action['commit'][:9]}:"
    return f"{heading}\n{action['text']}\nBecause: {action['why']}"


def check(hub: Hub, action: dict[str, Any]) -> None:
    order = Ledger.read(hub).get(action["order"])
    found = [(each["id"], each["text"]) for each in order.open_findings()]
    if order.commit != action["commit"] or (action["finding"], action["text"]) not in found:
        raise HubError(f"{order.id} has another commit or other findings by now")


def carry_out(hub: Hub, action: dict[str, Any]) -> dict[str, Any]:
    """Return the waiver as it is. Its record in the ledger is all that there is to it."""
    return action
