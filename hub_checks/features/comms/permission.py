"""The owner's word on a message: bound to its text, its destination and the drafts that it is made of."""

import re
from typing import Any

from hub_checks.adapters.notify import notifier
from hub_checks.adapters.system import owner
from hub_checks.base import files
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.model import approvals
from hub_checks.model.approvals import Approval

from . import desk, drafts
from .drafts import Draft
from .github import names

KIND = "message"


def request(group: list[Draft]) -> Approval:
    first = group[0]
    action: dict[str, Any] = {
        "to": first.to,
        "text": first.message,
        "on": "" if first.message else max(first.answers, default=first.thread),
        "drafts": {draft.id: draft.written for draft in group},
    }
    if unchecked := [draft.unchecked for draft in group if draft.unchecked]:
        action["unchecked"] = unchecked
    summary = f"a Slack {'message' if first.message else 'reaction'} to {first.to}"
    folder = None if first.folder in ("", "hub") else first.folder
    return Approval(KIND, action, summary, folder, first.session or "a terminal")


def obtain(hub: Hub, group: list[Draft]) -> bool:
    """Whether the message may go. If not, the owner has been asked."""
    approval = request(group)
    for draft in group:
        if draft.approval != approval.id:
            withdraw(hub, draft)
        draft.approval = approval.id
    if all(drafts.may_go(hub, draft) for draft in group):
        # One left waiting with its request gone would count as rejected.
        drafts.move(hub, [draft for draft in group if draft.state == drafts.WAITING], drafts.NEW)
        _take(hub, approval.id)
        return True
    if approvals.add(hub, approval):
        notifier.call_owner(hub, approval.summary)
    return False


def give(hub: Hub, approval_id: str) -> None:
    files.write_record(drafts.approval_mark(hub, approval_id), {}, durable=True)


def was_rejected(hub: Hub, draft: Draft) -> bool:
    is_pending = any(each.id == draft.approval for each in approvals.pending(hub))
    return (
        bool(draft.approval)
        and draft.state == drafts.WAITING
        and not (is_pending or drafts.is_approved(hub, draft))
    )


def withdraw(hub: Hub, draft: Draft) -> None:
    """Drafts that shared the approval are asked about afresh."""
    if not (approval_id := draft.approval):
        return
    sharing = [each for each in drafts.every(hub) if each.approval == approval_id]
    drafts.move(hub, [each for each in sharing if each.state == drafts.WAITING], drafts.NEW)
    _take(hub, approval_id)
    files.remove(drafts.approval_mark(hub, approval_id))
    draft.approval = ""


def lift(hub: Hub, target: str, undo: bool) -> str:
    if re.fullmatch(drafts.CHANNEL, target):
        what = f"drafts to {target}"
    elif re.fullmatch(names.REPO, target):
        target = target.lower()
        what = f"reviews on {target}"
    else:
        raise UsageError("name a channel by its id, such as C012AB3CD, or a repo as OWNER/REPO")
    if not undo:
        owner.confirm("lift approval", f"Post all {what} that pass, without asking you?")
    with desk.editing(hub, desk.LIFTED) as lifted:
        lifted[target] = True
        if undo:
            del lifted[target]
    return f"On this clone, {what} {'wait for' if undo else 'go without'} your approval."


def _take(hub: Hub, approval_id: str) -> None:
    for approval in approvals.pending(hub):
        if approval.id == approval_id:
            approvals.take(hub, approval)
