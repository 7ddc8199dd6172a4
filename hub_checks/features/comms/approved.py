"""The kind of approval that sends a message."""

from typing import TypedDict

from hub_checks.adapters import chat
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import State
from hub_checks.model.approvals import Approval

from . import drafts, permission, sending
from .permission import Action

KIND = permission.KIND


class Sent(TypedDict):
    drafts: list[str]
    outcome: str


def describe(hub: Hub, action: Action) -> str:
    service = chat.of_hub(hub)
    if action["text"]:
        heading = f"Send as you, in {service.title}, to {action['to']}:"
        what = "\n> ".join([heading, *action["text"].splitlines()])
    else:
        what = f"React as you with :{service.reaction}: on {action['on']} ({action['to']})."
    return "\n\n".join([what, *(f"UNKNOWN: {reason}." for reason in action.get("unchecked", []))])


def check(hub: Hub, action: Action) -> None:
    for name, written in action["drafts"].items():
        draft = drafts.find(hub, name)
        if not draft or not draft.is_open or draft.written != written:
            raise HubError(f"the draft {name} has been changed or closed")


def carry_out(hub: Hub, action: Action) -> Sent:
    """Send the drafts that the owner approved. Only the ids go into the ledger, which is committed."""
    permission.give(hub, Approval(KIND, dict(action), "", None, "").id)
    results = [draft for draft in sending.send(hub, list(action["drafts"])) if draft.id in action["drafts"]]
    lines = "; ".join(draft.line() for draft in results)
    states = {draft.state for draft in results}
    if State.UNCONFIRMED in states:
        raise UnknownError(lines)
    if not states or not states <= {State.SENT, State.HELD, State.READY}:
        raise HubError(f"it was not sent: {lines or 'the draft is closed'}")
    return Sent(drafts=list(action["drafts"]), outcome=f"Approved. {lines}")
