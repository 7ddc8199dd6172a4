"""Closing an order whose work was merged, squashed or rebased on the forge."""

from hub_checks.adapters.forges.values import Progress, PullState
from hub_checks.base import git, objects
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.model.sessions.caller import Caller

from . import repos, upstream
from .events import PASS
from .ledger import Editing
from .listing import LANDED
from .order import Order
from .upstream import Upstream

# Of the commits that touch the work's files, oldest first.
MOST_COMPARED = 40


def by_pull_request(hub: Hub, caller: Caller, order: Order, progress: Progress) -> tuple[Order, str]:
    """Close an order whose pull request is merged with its verified work in it. Returns words for that."""
    url, head = order.pull_request["url"], progress.head
    if progress.state != PullState.MERGED:
        raise HubError(f"not landed: {url} is {progress.state}")
    verified = _verified_commits(order)
    commit, words = head, "Its pull request is merged."
    if head not in verified:
        repo = repos.locate(hub, order)
        _fetch(repo, order, head)
        commit = next((commit for commit in verified if _is_in(repo, commit, head)), "")
        words = f"Its pull request is merged, with later commits up to {head[:9]} that were not verified."
    if not commit:
        step = f"run: bin/hub order done {order.id} --commit {head[:9]}"
        raise HubError(f"{url} was merged at {head[:9]}, which is not verified", next_step=step)
    if commit != order.commit:
        words += f" That was at {commit[:9]}, so it lacks the work after that."
    return _record(hub, caller, order, commit=commit, url=url, merged=head), words


def by_branch(
    hub: Hub, caller: Caller, order: Order, repo: str, theirs: Upstream
) -> tuple[Order, str] | None:
    """Close a verified order if the remote's branch has its work, by whatever way that got there."""
    if not (theirs.tip and (merged := merged_as(repo, order.commit, theirs.tip))):
        return None
    words = f"It is merged: {theirs.remote}/{theirs.branch} has it as {merged[:9]}."
    return _record(hub, caller, order, commit=order.commit, merged=merged), words


def merged_as(repo: str, commit: str, tip: str) -> str:
    """The first commit up to `tip` that has all of a commit's work, or nothing.

    A squash or a rebase gives the work another id. A commit has the work if merging that in changes nothing.
    """
    if objects.is_ancestor(repo, commit, tip):
        return commit
    fork = git.ask(repo, "merge-base", commit, tip)
    if not fork or not (changed := list(objects.diff(repo, fork, commit))):
        return ""
    # Whichever commit completes the work touches one of its files, but a command line is only so long.
    paths = changed if len(changed) <= 200 else []
    later = git.run(repo, "rev-list", "--topo-order", "--reverse", f"{fork}..{tip}", "--", *paths).split()
    if not later:
        return ""
    compared = dict.fromkeys([*later[:MOST_COMPARED], tip])
    return next((other for other in compared if _adds_nothing(repo, commit, other)), "")


def _adds_nothing(repo: str, commit: str, other: str) -> bool:
    merged = git.attempt(repo, "merge-tree", "--write-tree", "--no-messages", other, commit)
    tree = git.run(repo, "rev-parse", f"{other}^{{tree}}")
    return merged.returncode == 0 and merged.stdout.decode().strip() == tree


def _is_in(repo: str, commit: str, head: str) -> bool:
    return bool(repos.commit_of(repo, commit) and merged_as(repo, commit, head))


def _verified_commits(order: Order) -> list[str]:
    """Newest first. Only verified work is ever pushed to a pull request."""
    pushed = [event.get("commit", "") for event in order.history if event["kind"] == "pull_request"]
    is_verified = bool(order.verdict) and order.result() == PASS
    return [commit for commit in [order.commit if is_verified else "", *reversed(pushed)] if commit]


def _fetch(repo: str, order: Order, head: str) -> None:
    if not (repos.commit_of(repo, head) or upstream.fetch_commit(repo, head)):
        url = order.pull_request["url"]
        raise UnknownError(f"{url} was merged at {head[:9]}, which could not be fetched to compare it")


def _record(hub: Hub, caller: Caller, order: Order, **fields: str) -> Order:
    with Editing(hub, rehash=True) as ledger:
        if ledger.order(order.id).state == LANDED:
            raise HubError(f"{order.id} has landed already")
        ledger.add("land", caller.address, order=order.id, branch=order.branch, **fields)
    return ledger.order(order.id)
