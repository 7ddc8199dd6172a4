"""The owner's word on a message: bound to its text, its destination and the drafts that it is made of."""

import re
from typing import NotRequired, TypedDict

from hub_checks.adapters import chat, forges
from hub_checks.adapters.forges.values import REPO
from hub_checks.adapters.notify import notifier
from hub_checks.adapters.system import owner
from hub_checks.base import files
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import LIFTED, Draft, State
from hub_checks.model import approvals
from hub_checks.model.approvals import Approval

from . import drafts

KIND = "message"


class Action(TypedDict):
    to: str
    # Empty for a reaction, which goes `on` a message.
    text: str
    on: str
    # When each was written, by its id.
    drafts: dict[str, float]
    unchecked: NotRequired[list[str]]


def request(hub: Hub, group: list[Draft]) -> Approval:
    first = group[0]
    action: Action = {
        "to": first.to,
        "text": first.message,
        "on": "" if first.message else first.answered,
        "drafts": {draft.id: draft.written for draft in group},
    }
    if unchecked := [draft.unchecked for draft in group if draft.unchecked]:
        action["unchecked"] = unchecked
    summary = f"a {chat.of_hub(hub).title} {'message' if first.message else 'reaction'} to {first.to}"
    return Approval(KIND, dict(action), summary, drafts.folder_of(first), first.session or "a terminal")


def obtain(hub: Hub, group: list[Draft]) -> bool:
    """Whether the message may go. If not, the owner has been asked."""
    approval = request(hub, group)
    for draft in group:
        if draft.approval != approval.id:
            withdraw(hub, draft)
        draft.approval = approval.id
    if all(drafts.may_go(hub, draft) for draft in group):
        # One left waiting with its request gone would count as rejected.
        drafts.move(hub, [draft for draft in group if draft.state == State.WAITING], State.NEW)
        _take(hub, approval.id)
        return True
    if approvals.add(hub, approval):
        notifier.call_owner(hub, approval.summary)
    return False


def give(hub: Hub, approval_id: str) -> None:
    files.write_atomic(drafts.approval_mark(hub, approval_id), "{}", durable=True)


def was_rejected(hub: Hub, draft: Draft) -> bool:
    is_pending = any(approval.id == draft.approval for approval in approvals.pending(hub))
    return (
        bool(draft.approval)
        and draft.state == State.WAITING
        and not (is_pending or drafts.is_approved(hub, draft))
    )


def withdraw(hub: Hub, draft: Draft) -> None:
    """Take back a draft's approval. The drafts that shared it are asked about afresh."""
    if not (approval_id := draft.approval):
        return
    sharing = [other for other in drafts.every(hub) if other.approval == approval_id]
    drafts.move(hub, [other for other in sharing if other.state == State.WAITING], State.NEW)
    _take(hub, approval_id)
    files.remove(drafts.approval_mark(hub, approval_id))
    draft.approval = ""


def lift(hub: Hub, target: str, undo: bool) -> str:
    """Let drafts to a channel, or reviews on a repo, go without approval; or undo that."""
    if chat.of_channel(target):
        what = f"drafts to {target}"
    elif re.fullmatch(f"(?:(?:{'|'.join(forges.FORGES)}):)?{REPO}", target):
        target = target.lower()
        what = f"reviews on {target}"
    else:
        example = chat.of_hub(hub).example_channel
        raise UsageError(f"name a channel by its id, such as {example}, or a repo as OWNER/REPO")
    if not undo:
        owner.confirm("lift approval", f"Post all {what} that pass, without asking you?")
    with LIFTED.at(hub).edit() as lifted:
        lifted[target] = True
        if undo:
            del lifted[target]
    return f"On this clone, {what} {'wait for' if undo else 'go without'} your approval."


def _take(hub: Hub, approval_id: str) -> None:
    for approval in approvals.pending(hub):
        if approval.id == approval_id:
            approvals.withdraw(hub, approval)
