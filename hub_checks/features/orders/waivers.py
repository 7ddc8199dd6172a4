"""The owner's word that one finding is no obstacle."""

from typing import TypedDict

from hub_checks.base import git
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import Caller

from . import issuing, repos
from .ledger import Ledger

KIND = "waive"
FILES_SHOWN = 15


class Waiver(TypedDict):
    order: str
    commit: str
    finding: str
    text: str
    why: str


def request(hub: Hub, caller: Caller, order_id: str, typed: str, why: str) -> Approval:
    order = Ledger.read(hub).get(order_id, caller.viewer)
    matches = [finding for finding in order.open_findings() if finding["id"].startswith(typed)]
    if len(matches) != 1:
        names = ", ".join(finding["id"] for finding in order.open_findings())
        raise UsageError(
            f"name one finding of {order.id}: {names}" if names else f"{order.id} has no open finding"
        )
    waiver = Waiver(
        order=order.id,
        commit=order.commit,
        finding=matches[0]["id"],
        text=matches[0]["text"],
        why=issuing.required("why", why, beside=[order.title]),
    )
    return Approval(
        KIND, dict(waiver), f"waive {waiver['finding']} of {order.id}", order.folder, caller.address
    )


def describe(hub: Hub, waiver: Waiver) -> str:
    """The finding with what it covers, and what else is known of the work."""
    ledger = Ledger.read(hub)
    order = ledger.get(waiver["order"])
    lines = [f"Waive for {order.id} ({order.title}), at {waiver['commit'][:9]}:", waiver["text"]]
    if order.commit == waiver["commit"]:
        others = []
        for finding in order.open_findings():
            if finding["id"] == waiver["finding"]:
                lines += [f"  {line}" for line in finding.get("shows", [])]
            else:
                others.append(f"Still open: {finding['text']}")
        lines += [*others, *order.verdict.get("evidence", [])]
        repo = repos.locate(hub, order)
        if repos.commit_of(repo, order.commit):
            start = repos.baselines(ledger, order, repo, order.commit)[1]
            changed = git.run(
                repo, "diff-tree", "--stat=100", f"--stat-count={FILES_SHOWN}", start, order.commit
            )
            lines += [f"The work, which `git diff {start[:9]} {order.commit[:9]}` shows:", changed]
    return "\n".join([*lines, f"Because: {waiver['why']}"])


def check(hub: Hub, waiver: Waiver) -> None:
    order = Ledger.read(hub).get(waiver["order"])
    found = [(finding["id"], finding["text"]) for finding in order.open_findings()]
    if order.commit != waiver["commit"] or (waiver["finding"], waiver["text"]) not in found:
        raise HubError(f"{order.id} has another commit or other findings by now")


def carry_out(hub: Hub, waiver: Waiver) -> Waiver:
    """Return the waiver as it is. Its record in the ledger is all that there is to it."""
    return waiver
