"""Moving the target branch to a verified commit, by fast-forward only."""

import os
from typing import NamedTuple

from hub_checks.adapters.forges.values import Progress
from hub_checks.base import files, git, objects, processes
from hub_checks.base.errors import HubError, explain
from hub_checks.base.git_dirs import common_dir, git_dir
from hub_checks.base.hub import Hub
from hub_checks.model.approvals import Approval
from hub_checks.model.notes import journal
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.caller import Caller

from . import merges, pull_requests, repos, reviews, upstream, verifying
from .events import NOTHING_SAID
from .ledger import Editing, Ledger
from .listing import PROPOSED, VERIFIED
from .order import Order, require_state

UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-apply", "rebase-merge")
# Where git notes the branch that a rebase or a bisection will go back to.
HELD_BRANCH = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")


class Landed(NamedTuple):
    order: Order
    # Whether the work is on the client's remote, in words.
    pushed: str
    next_step: str
    # What went wrong after the landing itself.
    problem: str = ""


def land(hub: Hub, caller: Caller, order_id: str, by_pull_request: bool = False) -> Landed | Approval:
    """Land a verified order and journal it. An approval is the request for a draft pull request."""
    order = Ledger.read(hub).get(order_id, caller.viewer)
    if order.state == PROPOSED:
        return close_as_merged(hub, caller, order, pull_requests.progress(hub, order))
    repo = repos.locate(hub, order)
    # Each waits for the one before it, and then looks at the branch as that one left it.
    with hub.lock(f"land-{os.stat(common_dir(str(git_dir(repo)))).st_ino}"):
        ledger = Ledger.read(hub)
        ledger.require_intact()
        order = ledger.order(order.id)
        require_state(order, "landed", VERIFIED)
        by_pull_request = by_pull_request or pull_requests.is_wanted(hub, order)
        theirs = upstream.fetch(repo, order.branch)
        # Where the remote has the commit itself, the local branch can still be brought up to it.
        is_pushed = bool(theirs.tip) and objects.is_ancestor(repo, order.commit, theirs.tip)
        if (by_pull_request or not is_pushed) and (merged := close_if_merged(hub, caller, order, theirs)):
            return merged
        reviews.require_approval(hub, ledger, order)
        verifying.require_accepted(hub, order)
        if by_pull_request:
            counts = verifying.recheck(hub, caller, ledger, order)
            Ledger.read(hub, rehash=True).require_intact()
            return pull_requests.request(hub, caller, order, repo, counts)
        before = _tips(repo, order)
        _require_fast_forward(repo, order, before[0])
        upstream.refuse_if_ahead(repo, order, theirs)
        verifying.recheck(hub, caller, ledger, order)
        order = _move_and_record(hub, caller, order, repo, before)
    return _journal(hub, caller, order, *upstream.whether_pushed(repo, order, theirs))


def close_as_merged(hub: Hub, caller: Caller, order: Order, progress: Progress) -> Landed:
    """Close and journal an order whose pull request is merged. Raises if it is not."""
    return _journal(hub, caller, *merges.by_pull_request(hub, caller, order, progress))


def close_if_merged(hub: Hub, caller: Caller, order: Order, theirs: upstream.Upstream) -> Landed | None:
    """Close and journal a verified order whose work the remote's branch has."""
    merged = merges.by_branch(hub, caller, order, repos.locate(hub, order), theirs)
    return _journal(hub, caller, *merged) if merged else None


def _move_and_record(
    hub: Hub, caller: Caller, order: Order, repo: str, before: tuple[str | None, str | None]
) -> Order:
    """Move the branch, unless the order or either of its branches changed while the checks ran."""
    with Editing(hub, rehash=True) as ledger:
        now = ledger.order(order.id)
        if (now.state, now.receipt, now.revision) != (VERIFIED, order.receipt, order.revision):
            raise HubError(f"not landed: {order.id} changed while the check ran, and is {now.state}")
        branches = (order.branch, order.receipt["branch"])
        for name, old, new in zip(branches, before, _tips(repo, order), strict=True):
            if old != new:
                raise HubError(
                    f"not landed: {name} moved while the check ran", next_step="look at it, then land again"
                )
        _move(repo, order, str(before[0]))
        ledger.add(
            "land", caller.address, order=order.id, commit=order.commit, branch=order.branch, was=before[0]
        )
    return now


def _journal(hub: Hub, caller: Caller, order: Order, pushed: str, next_step: str = "") -> Landed:
    # A repo may go by its path, which belongs in no journal.
    where = f"{order.branch} of {os.path.basename(order.repo)} at {order.commit[:9]}"
    lines = [f"Landed {order.id} on {where}: {order.title}", pushed]
    if order.receipt["uncertain"] != NOTHING_SAID:
        lines.append(f"Uncertain: {order.receipt['uncertain']}")
    try:
        registry.note_own_entry(caller.session, journal.write(hub, order.folder, "\n".join(lines)))
    except (HubError, OSError) as error:
        return Landed(order, pushed, next_step, f"the landing is not in the journal: {explain(error)}")
    return Landed(order, pushed, next_step)


def _tips(repo: str, order: Order) -> tuple[str | None, str | None]:
    return repos.tip(repo, order.branch), repos.tip(repo, order.receipt["branch"])


def _require_fast_forward(repo: str, order: Order, tip: str | None) -> None:
    if tip is None:
        raise HubError(f"{repo} has no branch {order.branch}")
    if not (objects.is_ancestor(repo, tip, order.commit) or objects.is_ancestor(repo, order.commit, tip)):
        raise HubError(
            f"not landed: {order.branch} has moved on",
            next_step=f"rebase the work onto it, then run: bin/hub order done {order.id}",
        )


def _move(repo: str, order: Order, old: str) -> None:
    if objects.is_ancestor(repo, order.commit, old):
        return  # It is there already, as after a landing that was cut off before its record.
    open_in = None
    for path, branch in repos.worktrees(repo).items():
        directory = git_dir(path) or path
        is_unfinished = branch == order.branch and any(
            os.path.exists(f"{directory}/{name}") for name in UNFINISHED
        )
        if is_unfinished or any(_names(f"{directory}/{name}", order.branch) for name in HELD_BRANCH):
            raise HubError(
                f"not landed: a merge, rebase or bisection of {order.branch} is under way in {path}"
            )
        open_in = path if branch == order.branch else open_in
    if open_in:
        # git brings the files along, and refuses if that would touch an uncommitted or ignored one.
        careful = ("--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--quiet")
        result = git.attempt(open_in, "merge", *careful, order.commit, timeout=objects.SECONDS)
    else:
        ref, reason = f"refs/heads/{order.branch}", f"land {order.id}"
        result = git.attempt(repo, "update-ref", "-m", reason, ref, order.commit, old)
    if repos.tip(repo, order.branch) != order.commit:
        said = " ".join(os.fsdecode(result.stderr).split())[:300] or processes.complaint(result)
        raise HubError(f"not landed, and {open_in or repo} is as it was: {said}")


def _names(path: str, branch: str) -> bool:
    return os.path.isfile(path) and files.read_text(path).strip().removeprefix("refs/heads/") == branch
