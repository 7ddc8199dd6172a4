"""A worker's account of an order. One that cannot be true is refused before any check runs."""

from dataclasses import dataclass

from hub_checks.base import git, objects
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.sessions.caller import Caller

from . import issuing, repos, taking
from .events import PASS
from .ledger import Editing, Ledger
from .listing import CLOSED, STATES
from .order import AFTER_RECEIPT, Order, require_state

MOST_TESTS = 10**8


@dataclass
class Receipt:
    status: str
    commit: str
    passed: int
    failed: int
    skipped: int
    uncertain: str


def submit(hub: Hub, caller: Caller, order_id: str, receipt: Receipt, directory: str = "") -> Order:
    """`directory` is where a name such as HEAD is meant, if that is a worktree of the order's repo."""
    if receipt.status not in AFTER_RECEIPT:
        raise UsageError(f"the status is one of {', '.join(AFTER_RECEIPT)}")
    if not all(0 <= count < MOST_TESTS for count in (receipt.passed, receipt.failed, receipt.skipped)):
        raise UsageError("a count of tests is a whole number from 0")
    ledger = Ledger.read(hub)
    order = ledger.get(order_id, caller.viewer)
    receipt.uncertain = issuing.required("uncertain", receipt.uncertain, beside=[order.title])
    repo = repos.locate(hub, order)
    inside = [path for path in repos.worktrees(repo) if f"{directory}/".startswith(f"{path}/")]
    receipt.commit = repos.require_commit(max(inside, key=len, default=repo), receipt.commit)
    if receipt.status == PASS:
        _refuse_an_empty_pass(ledger, order, repo, receipt)
    tips = git.run(
        repo, "for-each-ref", "--format=%(refname:lstrip=2)", f"--points-at={receipt.commit}", "refs/heads"
    )
    branch = next((name for name in tips.split("\n") if name != order.branch), "")
    with Editing(hub) as ledger:
        order = ledger.order(order.id)
        require_state(order, "given a receipt", *(state for state in STATES if state not in CLOSED))
        taking.refuse_if_held_by_another(hub, caller, order)
        ledger.add("receipt", caller.address, order=order.id, **vars(receipt), branch=branch)
    return order


def _refuse_an_empty_pass(ledger: Ledger, order: Order, repo: str, receipt: Receipt) -> None:
    # The hub counts for itself, and tolerates tests that failed at the base. 253e8f7's terms tolerate none.
    if receipt.failed and not order.proof:
        raise HubError(
            f"a pass cannot report {receipt.failed} failed test(s)",
            next_step="fix them, or say --status fail",
        )
    if not objects.is_ancestor(repo, repos.require_commit(repo, order.base), receipt.commit):
        raise HubError(
            f"{receipt.commit[:9]} does not build on the order's base, {order.base[:9]}",
            next_step="rebase it",
        )
    start = repos.baselines(ledger, order, repo, receipt.commit)[1]
    if not objects.diff(repo, start, receipt.commit):
        raise HubError(
            f"{receipt.commit[:9]} shows no work: it changes no file since {start[:9]}",
            next_step="commit it first",
        )
