"""The kind of approval that sends a message."""

from typing import Any

from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.model.approvals import Approval

from . import drafts, permission

KIND = permission.KIND


def describe(hub: Hub, action: dict[str, Any]) -> str:
    if action["text"]:
        what = "\n> ".join([f"Send as you, in Slack, to {action['to']}:", *action["text"].splitlines()])
    else:
        what = f"React as you with :{drafts.REACTION}: on {action['on']} ({action['to']})."
    return "\n\n".join([what, *(f"UNKNOWN: {reason}." for reason in action.get("unchecked", []))])


def check(hub: Hub, action: dict[str, Any]) -> None:
    for name, written in action["drafts"].items():
        draft = drafts.find(hub, name)
        if not draft or draft.state not in drafts.OPEN or draft.written != written:
            raise HubError(f"the draft {name} has been changed or closed")


def carry_out(hub: Hub, action: dict[str, Any]) -> dict[str, Any]:
    """Send the drafts that the owner approved. Only the ids go into the ledger, which is committed."""
    permission.give(hub, Approval(KIND, action, "", None, "").id)
    from . import sending

    results = sending.send(hub, list(action["drafts"]))
    lines = "; ".join(draft.line() for draft in results if draft.id in action["drafts"])
    states = {draft.state for draft in results if draft.id in action["drafts"]}
    if drafts.UNCONFIRMED in states:
        raise UnknownError(lines)
    if not states or not states <= {drafts.SENT, drafts.HELD, drafts.READY}:
        raise HubError(f"it was not sent: {lines or 'the draft is closed'}")
    return {"drafts": list(action["drafts"]), "outcome": f"Approved. {lines}"}
