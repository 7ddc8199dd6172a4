"""What an approval would do, in full, for the owner to read before deciding."""

import functools
import threading
import time
from typing import NamedTuple

import msgspec

from hub_checks.base.errors import HubError, UnknownError, explain
from hub_checks.base.hub import Hub
from hub_checks.features.guard import held_edits
from hub_checks.features.orders import listing, pull_requests, pushing, waivers
from hub_checks.features.orders.ledger import Ledger
from hub_checks.flows import approving
from hub_checks.model import approvals
from hub_checks.model.approvals import Approval

from . import diffs
from .visit import Visit

CHECKING, VOID = "checking", "void"
CHECK_SECONDS = 30


class Details(NamedTuple):
    description: str
    diff: list[diffs.Line]


class Card(NamedTuple):
    approval: Approval
    details: Details
    # CHECKING, VOID, or "unknown" for one that cannot be shown. Empty for one that can be approved.
    state: str = ""
    reason: str = ""


class _Check(threading.Thread):
    """Finds out whether an approval is void. That may ask a remote, so no page waits for it."""

    def __init__(self, root: str, approval: Approval, earlier: tuple[str, str]) -> None:
        super().__init__(daemon=True)
        self.root, self.approval, self.result, self.began = root, approval, earlier, time.monotonic()
        self.start()

    def run(self) -> None:
        try:
            approving.kind_named(self.approval.kind).check(Hub(self.root), self.approval.action)
            self.result = "", ""
        except (UnknownError, OSError):
            self.result = "", ""  # Approving checks again, and says what is wrong.
        except HubError as error:
            self.result = VOID, explain(error)


_checks: dict[tuple[str, float], _Check] = {}


def card(visit: Visit, approval: Approval) -> Card:
    hub = visit.hub
    try:
        if approval.kind == held_edits.KIND:
            return _edit(hub, approval)
        details = _details(hub.root, approval.id, approval.asked, listing.signature(hub), approval.failure)
    except (HubError, OSError) as error:
        return Card(approval, Details("", []), "unknown", f"It cannot be shown: {error}")
    return Card(approval, details, *(_standing(hub, approval) if visit.access.is_owner else ()))


def commits_of(hub: Hub, approval: Approval) -> diffs.Commits | None:
    """The commits that an approval would send, or that it would let an order land with."""
    if approval.kind == waivers.KIND:
        return diffs.of_order(hub, Ledger.read(hub).get(approval.action["order"]))
    push = {pushing.KIND: approval.action, pull_requests.KIND: approval.action.get("push")}.get(approval.kind)
    if push is None:
        return None
    return diffs.Commits(push["repo"], tuple(pushing.outgoing(msgspec.convert(push, pushing.Push))))


def _standing(hub: Hub, approval: Approval) -> tuple[str, str]:
    check = _checks.get(key := (approval.id, approval.asked))
    if check is None or (not check.is_alive() and time.monotonic() - check.began > CHECK_SECONDS):
        check = _checks[key] = _Check(hub.root, approval, check.result if check else (CHECKING, ""))
    return check.result


def _edit(hub: Hub, approval: Approval) -> Card:
    """A held edit is never cached: its diff is true only while the file is as it was."""
    try:
        approving.kind_named(approval.kind).check(hub, approval.action)
    except HubError as error:
        return Card(approval, Details("", []), VOID, explain(error))
    heading, *lines, asker = approving.describe(hub, approval).split("\n")
    return Card(
        approval,
        Details(f"{heading}\n{asker}", diffs.parse("\n".join(lines), f"{approval.command} shows all of it.")),
    )


@functools.lru_cache(maxsize=40)
def _details(root: str, approval_id: str, asked: int, ledger: int, failure: str) -> Details:
    """Describe any other action. An id is the hash of its action, so this holds until the ledger changes."""
    hub = Hub(root)
    approval = approvals.get(hub, approval_id)
    commits = commits_of(hub, approval)
    return Details(approving.describe(hub, approval), diffs.of_commits(commits) if commits else [])
