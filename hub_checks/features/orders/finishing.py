"""`order done`: take an order if it is open, give its receipt, and verify it."""

from hub_checks.base import git
from hub_checks.base.hub import Hub
from hub_checks.model.sessions.caller import Caller

from . import abandoning, receipts, repos, taking, verifying
from .events import NOTHING_SAID, PASS
from .ledger import Ledger
from .listing import BLOCKED, OPEN, PROPOSED, SUBMITTED, UNCLOSED, VERIFIED
from .order import Order, require_state


def finish(hub: Hub, caller: Caller, order_id: str, commit: str, uncertain: str, directory: str) -> Order:
    """With no `commit`, it is the HEAD of the worktree that `directory` is in, or else of the checkout."""
    abandoning.release_abandoned(hub)
    order = Ledger.read(hub).get(order_id, caller.viewer)
    require_state(order, "finished", *UNCLOSED)
    commit = repos.require_commit(_worktree(hub, order, directory), commit or "HEAD")
    if order.state in (OPEN, BLOCKED) or taking.has_lost_its_holder(hub, order):
        taking.take(hub, caller, order.id)
    if uncertain or commit != order.commit or order.state not in (SUBMITTED, VERIFIED, PROPOSED):
        receipt = receipts.Receipt(PASS, commit, 0, 0, 0, uncertain.strip() or NOTHING_SAID)
        receipts.submit(hub, caller, order.id, receipt, directory)
    return verifying.verify(hub, caller, order.id)


def left_out(hub: Hub, order: Order, directory: str) -> str:
    """A warning when the worktree holds changes on top of the order's commit, which were not checked."""
    worktree = _worktree(hub, order, directory)
    if repos.commit_of(worktree, "HEAD") != order.commit:
        return ""
    changed = (git.ask(worktree, "--no-optional-locks", "status", "--porcelain") or "").splitlines()
    return f"{len(changed)} uncommitted change(s) in {worktree} were not checked." if changed else ""


def _worktree(hub: Hub, order: Order, directory: str) -> str:
    repo = repos.locate(hub, order)
    inside = [path for path in repos.worktrees(repo) if f"{directory}/".startswith(f"{path}/")]
    return max(inside, key=len, default=repo)
