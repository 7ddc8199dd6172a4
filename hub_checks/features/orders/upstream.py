"""Where the branch that an order lands on stands at the client's remote."""

import re
from typing import NamedTuple

from hub_checks.base import git, objects
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.text import shell_word

from . import repos
from .order import Order

SECONDS = 20
ONLY_THAT = ("--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", "--no-auto-maintenance")


class Upstream(NamedTuple):
    remote: str
    branch: str
    # Empty where the checkout knows of no such branch on a remote.
    tip: str
    is_fresh: bool


def fetch(repo: str, branch: str) -> Upstream:
    """Fetch what a branch tracks, or else origin's branch of that name, if the checkout has ever seen one."""
    fields = "--format=%(upstream:remotename)%00%(upstream:remoteref)%00%(upstream)"
    remote, ref, tracking = (git.run(repo, "for-each-ref", fields, f"refs/heads/{branch}") or "\0\0").split(
        "\0"
    )
    if not tracking.startswith("refs/remotes/"):
        remote, ref, tracking = "origin", f"refs/heads/{branch}", f"refs/remotes/origin/{branch}"
    name = ref.removeprefix("refs/heads/")
    if repos.commit_of(repo, tracking) is None:
        return Upstream(remote, name, "", is_fresh=False)
    is_fresh = _fetch(repo, remote, f"+{ref}:{tracking}")
    return Upstream(remote, name, repos.commit_of(repo, tracking) or "", is_fresh)


def fetch_commit(repo: str, commit: str) -> bool:
    """Fetch one commit from origin by its id, since its branch may be deleted. False if that fails."""
    return bool(re.fullmatch("[0-9a-f]{40,64}", commit)) and _fetch(repo, "origin", commit)


def _fetch(repo: str, remote: str, what: str) -> bool:
    try:
        return git.attempt(repo, "fetch", *ONLY_THAT, "--", remote, what, timeout=SECONDS).returncode == 0
    except UnknownError:
        return False


def refuse_if_ahead(repo: str, order: Order, theirs: Upstream) -> None:
    """Refuse a landing that could never be pushed."""
    if not theirs.tip or _has(repo, theirs, order) or objects.is_ancestor(repo, theirs.tip, order.commit):
        return
    count, name = git.run(repo, "rev-list", "--count", f"{order.commit}..{theirs.tip}"), _name(theirs)
    raise HubError(
        f"not landed: {name} is ahead, by {count} commit(s) that the work lacks",
        next_step=f"rebase the work onto {name}, then run: bin/hub order done {order.id}",
    )


def whether_pushed(repo: str, order: Order, theirs: Upstream) -> tuple[str, str]:
    """Say whether the work is on the remote, and how to get it there."""
    if _has(repo, theirs, order):
        return f"It is pushed: {_name(theirs)} has it.", ""
    if not git.remote_urls(repo):
        return "It is not pushed: the repo has no remote.", ""
    option = "" if theirs.remote == "origin" else f" --remote {theirs.remote}"
    push = f"Next: bin/hub push {shell_word(order.repo)} {order.landed_commit[:9]} {theirs.branch}{option}"
    if theirs.tip and not theirs.is_fresh:
        return f"Whether it is pushed, or {_name(theirs)} is ahead, is unknown: the fetch failed.", push
    return "It is not pushed.", push


def _has(repo: str, theirs: Upstream, order: Order) -> bool:
    return bool(theirs.tip) and objects.is_ancestor(repo, order.landed_commit, theirs.tip)


def _name(theirs: Upstream) -> str:
    return f"{theirs.remote}/{theirs.branch}"
