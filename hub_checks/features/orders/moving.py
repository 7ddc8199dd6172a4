"""Moving a target branch, by fast-forward only, and putting that on the ledger."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from hub_checks.base import files, git, objects, processes
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.git_dirs import common_dir, git_dir
from hub_checks.base.hub import Hub
from hub_checks.base.records.landings import LANDING, Landing
from hub_checks.model.sessions.caller import Caller

from . import repos
from .ledger import Editing, Ledger
from .listing import VERIFIED
from .order import Order
from .verdict.findings import listed

UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-apply", "rebase-merge")
# Where git notes the branch that a rebase or a bisection will go back to.
HELD_BRANCH = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")


class Move(NamedTuple):
    order: Order
    # The order's own commit, or what a rebase made of it.
    commit: str
    # Where the branch of its work was before the checks ran.
    work_tip: str | None


class BranchMoved(HubError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"not landed: {name} moved while the check ran", next_step="look at it, then land again"
        )


class OrderChanged(HubError):
    """The order that is the subject changed while the checks ran."""


class Uncommitted:
    """What is not committed in the checkout that has a branch open. Raises if a merge is under way there."""

    def __init__(self, repo: str, branch: str) -> None:
        self.path = _open_in(repo, branch)
        options = ("--porcelain", "--no-renames", "--untracked-files=no", "--ignore-submodules")
        self.changed = {row[3:] for row in git.paths(self.path, "status", *options)} if self.path else set()

    def refuse_if_touched(self, old: str, new: str) -> None:
        if not self.path:
            return
        changes = objects.diff(self.path, old, new)
        added = {name for name, (before, _) in changes.items() if not before}
        if names := [
            name
            for name in changes
            if name in self.changed or (name in added and os.path.isfile(f"{self.path}/{name}"))
        ]:
            raise HubError(
                f"not landed: it would touch what is not committed in {self.path}: {listed(names, 5)}",
                next_step="commit or move that, then land again",
            )


def lock(hub: Hub, repo: str) -> files.Lock:
    """Each landing waits for the one before it, and then looks at the branch as that one left it."""
    return hub.lock(f"land-{os.stat(common_dir(str(git_dir(repo)))).st_ino}")


def move_and_record(
    hub: Hub, caller: Caller, repo: str, was: str, moves: Sequence[Move], onto: str = ""
) -> list[Order]:
    """Move the branch to the last of the commits, unless it or an order changed while the checks ran.

    `onto` is what the first one was rebased onto.
    """
    branch, to = moves[0].order.branch, moves[-1].commit
    with Editing(hub, rehash=True) as ledger:
        for move in moves:
            _require_unchanged(ledger, repo, move)
        if repos.tip(repo, branch) != was:
            raise BranchMoved(branch)
        batch = {move.order.id: len(ledger.order(move.order.id).history) for move in moves}
        landings = [
            Landing(
                move.order.receipt["at"],
                "" if move.commit in (move.order.commit, below) else move.commit,
                was,
                to,
                batch,
            )
            for move, below in zip(moves, [onto, *(move.commit for move in moves)], strict=False)
        ]
        for move, landing in zip(moves, landings, strict=True):
            LANDING.at(hub, move.order.id).write(landing)
        _move(repo, branch, was, to, f"land {moves[-1].order.id}")
        return [
            _record(ledger, caller, move.order, landing)
            for move, landing in zip(moves, landings, strict=True)
        ]


def finish_cut_off(hub: Hub, caller: Caller, repo: str, orders: Sequence[Order]) -> list[Order]:
    """Record those of the orders whose branch had moved, or was moving, when their landing was cut off."""
    finished = []
    for order in orders:
        landing = LANDING.at(hub, order.id).read()
        if not landing or landing.receipt != order.receipt["at"] or not repos.commit_of(repo, landing.to):
            continue
        with Editing(hub, rehash=True) as ledger:
            if _is_half_moved(ledger, repo, order.branch, landing):
                _move(repo, order.branch, landing.was, landing.to, f"land {order.id}")
            if objects.is_ancestor(repo, landing.to, f"refs/heads/{order.branch}"):
                finished.append(_record(ledger, caller, order, landing))
    return finished


def _is_half_moved(ledger: Ledger, repo: str, branch: str, landing: Landing) -> bool:
    """Whether git was killed after it brought a checkout's files along, and no order has changed since."""
    if repos.tip(repo, branch) != landing.was or not (checkout := _open_in(repo, branch)):
        return False
    if any(len(ledger.order(name).history) != events for name, events in landing.batch.items()):
        return False
    changed = objects.diff(checkout, landing.was, landing.to).keys()
    return bool(changed) and changed.isdisjoint(objects.staged(checkout, landing.to))


def _record(ledger: Ledger, caller: Caller, order: Order, landing: Landing) -> Order:
    fields = {"rebased": landing.rebased} if landing.rebased else {}
    ledger.add(
        "land",
        caller.address,
        order=order.id,
        commit=order.commit,
        branch=order.branch,
        was=landing.was,
        **fields,
    )
    LANDING.at(ledger.hub, order.id).remove()
    return ledger.order(order.id)


def _require_unchanged(ledger: Ledger, repo: str, move: Move) -> None:
    order, now = move.order, ledger.order(move.order.id)
    if (now.state, now.receipt, now.revision) != (VERIFIED, order.receipt, order.revision):
        problem = f"not landed: {order.id} changed while the check ran, and is {now.state}"
        raise OrderChanged(problem, subject=order.id)
    if repos.tip(repo, order.receipt["branch"]) != move.work_tip:
        raise OrderChanged(str(BranchMoved(order.receipt["branch"])), subject=order.id)


def _move(repo: str, branch: str, old: str, new: str, reason: str) -> None:
    if objects.is_ancestor(repo, new, old):
        return
    if open_in := _open_in(repo, branch):
        # git brings the files along, and refuses if that would touch an uncommitted or ignored one.
        careful = ("--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--quiet")
        result = git.attempt(open_in, "merge", *careful, new, timeout=objects.SECONDS)
    else:
        result = git.attempt(repo, "update-ref", "-m", reason, f"refs/heads/{branch}", new, old)
    if repos.tip(repo, branch) != new:
        said = " ".join(os.fsdecode(result.stderr).split())[:300] or processes.complaint(result)
        if result.returncode < 0:
            raise UnknownError(f"not landed: git was killed in {open_in or repo}", next_step="land again")
        raise HubError(f"not landed, and {open_in or repo} is as it was: {said}")


def _open_in(repo: str, branch: str) -> str:
    """The worktree that has the branch open, if one has."""
    open_in = ""
    for path, current in repos.worktrees(repo).items():
        directory = git_dir(path) or path
        is_unfinished = current == branch and any(
            os.path.exists(f"{directory}/{name}") for name in UNFINISHED
        )
        if is_unfinished or any(_names(f"{directory}/{name}", branch) for name in HELD_BRANCH):
            raise HubError(f"not landed: a merge, rebase or bisection of {branch} is under way in {path}")
        open_in = path if current == branch else open_in
    return open_in


def _names(path: str, branch: str) -> bool:
    return os.path.isfile(path) and files.read_text(path).strip().removeprefix("refs/heads/") == branch
