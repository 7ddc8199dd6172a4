"""The client repo that an order is about, and the commits in it that matter."""

import os
from collections.abc import Mapping
from hashlib import sha256

from hub_checks.adapters.walls import reach
from hub_checks.base import git, objects
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.git_dirs import work_tree
from hub_checks.base.hub import Hub
from hub_checks.model.notes import access
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.subjects import repo_name

from .events import PASS
from .ledger import Ledger
from .listing import LANDED, PROPOSED, VERIFIED
from .order import Order


def choose(hub: Hub, folder: str | None, typed: str) -> tuple[str, str]:
    """Choose an order's repo.

    A name that holds on every clone, and the checkout here. The default is the folder's first repo.
    """
    rows = access.read_repos(hub, folder) if folder else [repo for _, repo in access.all_repos(hub)]
    listed = next(
        (row for row in rows if typed.casefold() in ("", row.name.casefold(), row.short_name.casefold())),
        None,
    )
    path = access.checkout(hub, listed) or "" if listed else os.path.expanduser(typed)
    if listed and not path:
        raise HubError(f"{listed.name} is not checked out here; bin/work {folder or 'FOLDER'} clones it")
    if not os.path.isdir(path):
        raise UsageError(
            f"name a repo of {folder or 'a folder'}'s Code table, or give the path of a checkout"
        )
    top = work_tree(os.path.realpath(path))
    if top is None or top == hub.root:
        raise UsageError(f"{path} is not a checkout of the client's code")
    return listed.name if listed else repo_name(hub, top), top


def require_shown(viewer: Viewer, repo: str) -> None:
    """Raise for a checkout that only private folders list, or that the caller's walls hide."""
    reach.require_readable(repo)
    if not viewer.is_limited():
        return
    trees = worktrees(repo)
    listers = [
        folder
        for folder, row in access.all_repos(viewer.hub)
        if (path := access.checkout(viewer.hub, row)) and work_tree(os.path.realpath(path)) in trees
    ]
    if listers and not any(map(viewer.sees, listers)):
        viewer.require(listers[0])


def is_listed(hub: Hub, name: str) -> bool:
    return any(is_called(row.name, name) for _, row in access.all_repos(hub))


def remember(hub: Hub, name: str, path: str) -> None:
    """Note where a repo is checked out: the main checkout, since a linked worktree may not last."""
    access.remember_checkout(hub, access.Repo(name, "", ""), next(iter(worktrees(path))))


def locate(hub: Hub, order: Order) -> str:
    rows = [repo for _, repo in access.all_repos(hub)]
    named = [*(row for row in rows if row.name == order.repo), access.Repo(order.repo, "", "")]
    paths = [path for row in named if (path := access.checkout(hub, row))]
    # It was issued by path on another machine.
    paths = paths or [
        path for row in rows if (path := access.checkout(hub, row)) and repo_name(hub, path) == order.repo
    ]
    if not paths:
        raise HubError(f"{order.repo} is not checked out here; {access.how_to_add(order.folder)}")
    return work_tree(os.path.realpath(paths[0])) or paths[0]


def folder_of(hub: Hub, repo: str) -> str | None:
    checkouts = ((folder, access.checkout(hub, row)) for folder, row in access.all_repos(hub))
    return next(
        (folder for folder, path in checkouts if path and os.path.realpath(path) in worktrees(repo)), None
    )


def setting(table: Mapping[str, str], repo: str) -> str:
    """A repo's value in a table of hub.yml, which may name a repo with or without its owner."""
    return next((value for name, value in table.items() if is_called(repo, name)), "")


def is_called(repo: str, name: str) -> bool:
    return name.casefold() in (repo.casefold(), repo.casefold().rpartition("/")[2])


def commit_of(repo: str, revision: str) -> str | None:
    if not revision or "\0" in revision:
        return None
    return git.ask(repo, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")


def require_commit(repo: str, revision: str) -> str:
    if commit := commit_of(repo, revision):
        return commit
    raise HubError(f"{repo} has no commit {revision[:60]}; commit the work, or fetch it into that checkout")


def tip(repo: str, branch: str) -> str | None:
    return commit_of(repo, f"refs/heads/{branch}")


def default_branch(repo: str) -> str:
    shared = (git.ask(repo, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD") or "").split("/", 3)[-1]
    current = git.ask(repo, "symbolic-ref", "--quiet", "--short", "HEAD") or ""
    if found := next(
        (name for name in (shared, "main", "master", current) if name and tip(repo, name)), None
    ):
        return found
    raise HubError(f"{repo} has no branch with a commit; make one, or name it with --branch")


def worktrees(repo: str) -> dict[str, str]:
    """Each worktree's path with its branch, or with nothing. The main one is first."""
    found = {}
    for block in git.run(repo, "worktree", "list", "--porcelain", "-z").split("\0\0"):
        fields = dict(field.partition(" ")[::2] for field in block.split("\0"))
        if "worktree" in fields and "prunable" not in fields:
            found[fields["worktree"]] = fields.get("branch", "").removeprefix("refs/heads/")
    return found


def baselines(ledger: Ledger, order: Order, repo: str, commit: str) -> tuple[str, str]:
    """Where the order's own work begins: for its tests, and for its paths.

    The branch may have moved on since the base. Landed and pushed commits are others' work. Other commits on
    the local branch probably are, but a test that one of them dropped still counts. Another order's verified
    work is no proof of this one, though it would land with it.
    """
    ahead = git.run(repo, "rev-list", "--topo-order", f"{order.base}..{commit}").split()
    others = ledger.others_among(ahead, order, LANDED)
    landed = [name for other in others for name in (other.commit, other.landed_commit)]
    proved = [other.commit for other in ledger.others_among(ahead, order, VERIFIED, PROPOSED) if order.proof]
    receipts = [event for event in order.history if event["kind"] == "receipt"]
    # A receipt that says "blocked" may name a commit of the branch itself.
    claimed = {receipt["commit"] for receipt in receipts if receipt["status"] == PASS}
    own = (claimed & set(ahead)) - {order.base, *landed, *proved} | {commit}

    def newest(candidates: list[str | None]) -> str:
        for start in ahead:
            if start not in candidates or not objects.is_ancestor(repo, order.base, start):
                continue
            if start in landed or not any(objects.is_ancestor(repo, mine, start) for mine in own):
                return start
        return order.base

    shared = git.ask(repo, "merge-base", commit, f"{order.branch}@{{upstream}}")
    local = git.ask(repo, "merge-base", commit, f"refs/heads/{order.branch}")
    return newest([*landed, *proved, shared]), newest([*landed, shared, local])


def change_id(repo: str, start: str, commit: str) -> str:
    """Identifies the lines that work adds and removes, with their neighbours, wherever in a file they are."""
    diff = git.run(repo, "diff-tree", "-p", "-U1", "--binary", "--no-renames", start, commit)
    lines = (line for line in diff.split("\n") if not line.startswith(("index ", "@@ ")))
    return sha256("\n".join(lines).encode(errors="surrogateescape")).hexdigest()[:16]
