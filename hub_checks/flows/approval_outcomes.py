"""Recording how an approval ended, and telling the agents that asked for it."""

from hub_checks.base.hub import Hub
from hub_checks.base.records.approvals import DONE, FAILED, REJECTED, UNKNOWN, VOID
from hub_checks.features.peers.messages import from_hub
from hub_checks.features.peers.messaging import ADDRESS
from hub_checks.model import approvals, settled_approvals
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import terminal_address
from hub_checks.scanner.display import one_line

OWNER = "owner"
MOST_CHARACTERS = 800
KEPT = "The owner can try it again, so do not ask for the same thing twice."
WORDING = {
    DONE: "{what} was approved by the owner. {detail}",
    REJECTED: "{what} was rejected by {who}. Do not do it in another way. {detail}",
    VOID: "{what} is void, and was not carried out: {detail}. If it is still needed, ask again.",
    FAILED: "{what} was approved by the owner, but it failed: {detail}. " + KEPT,
    UNKNOWN: "{what} was approved by the owner, but it may or may not have been done: {detail}. " + KEPT,
}


def announce(hub: Hub, approval: Approval, outcome: str, detail: str, decided_by: str = "") -> None:
    """Record an outcome, and send it to each agent that asked, except the one that decided."""
    detail = one_line(detail, MOST_CHARACTERS)
    settled_approvals.add(hub, approval.id, approval, outcome, detail, decided_by)
    if outcome == REJECTED:
        detail = f"The reason: {detail}" if detail else "No reason was given."
    who = "the owner" if decided_by == OWNER else decided_by
    for address in (approval.by, *approval.also_by):
        if ADDRESS.fullmatch(address) and address not in (terminal_address(hub), decided_by):
            what = f"The request {approval.id} of {address} ({approval.summary})"
            text = WORDING[outcome].format(what=what, who=who, detail=detail)
            from_hub.send(hub, address, approval.folder, text, is_from_person=decided_by in (OWNER, ""))


def announce_cut_off(hub: Hub) -> None:
    """Announce the actions whose process was killed before it could."""
    for approval in approvals.newly_cut_off(hub):
        announce(hub, approval, UNKNOWN, approval.problem, OWNER)
