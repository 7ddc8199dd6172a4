"""Committing the hub's notes while people and agents go on working in the same clone."""

import os
import tempfile

from ..core import config, environment, git
from ..core.errors import HubError
from ..core.hub import Hub

UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")


def commit(hub: Hub, paths: list[str], message: str) -> str | None:
    """Commit what is on disk under `paths`, if it differs. What the user has staged stays staged."""
    config.refuse_newer_format(hub)
    with hub.lock("commit"):
        require_quiet_branch(hub)
        parent = git.head(hub.root)
        made = snapshot(hub, parent, paths, message)
        if made:
            advance(hub, parent, made, message)
        return made


def require_quiet_branch(hub: Hub) -> None:
    if hub.git_dir is None:
        raise HubError("the hub is not a git repo yet; run bin/setup")
    if any(os.path.exists(os.path.join(hub.git_dir, name)) for name in UNFINISHED):
        raise HubError("git is in the middle of a merge or rebase in the hub; finish or abort it")
    if git.ask(hub.root, "symbolic-ref", "--quiet", "HEAD") is None:
        raise HubError("the hub is not on a branch; run: git switch main")
    if os.path.exists(os.path.join(hub.git_dir, "index.lock")):
        raise HubError(
            f"git is busy in the hub; if no git command is running, delete {hub.git_dir}/index.lock"
        )


def snapshot(hub: Hub, parent: str | None, paths: list[str], message: str) -> str | None:
    """A commit on no branch, built in an index of its own."""
    with tempfile.TemporaryDirectory() as scratch:
        index = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        git.run(hub.root, "read-tree", parent or "--empty", env=index)
        before = git.run(hub.root, "write-tree", env=index)
        names = git.paths(
            hub.root, "ls-files", "--cached", "--others", "--exclude-standard", "--", *paths, env=index
        )
        # A name that ends in a slash is a repo of its own, and none of the hub's business.
        listing = os.fsencode("".join(f"{name}\0" for name in names if not name.endswith("/")))
        git.run(
            hub.root,
            "update-index",
            "--add",
            "--remove",
            "--replace",
            "-z",
            "--stdin",
            env=index,
            stdin=listing,
        )
        tree = git.run(hub.root, "write-tree", env=index)
    return None if tree == before else commit_tree(hub, tree, [parent] if parent else [], message)


def commit_tree(hub: Hub, tree: str, parents: list[str], message: str) -> str:
    options = [option for parent in parents for option in ("-p", parent)]
    return git.run(hub.root, "commit-tree", tree, *options, env=identity(hub), stdin=os.fsencode(message))


def advance(hub: Hub, parent: str | None, made: str, message: str) -> None:
    """Move the branch to a snapshot, unless it has moved meanwhile, and bring the real index along."""
    staged = set(git.paths(hub.root, "diff-index", "--cached", "--name-only", parent)) if parent else set()
    changed = git.paths(hub.root, "diff-tree", "-r", "--root", "--no-commit-id", "--name-only", made)
    git.run(hub.root, "update-ref", "-m", f"commit: {message}", "HEAD", made, parent or "")
    if listing := os.fsencode("\0".join(name for name in changed if name not in staged)):
        git.run(hub.root, "reset", "-q", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listing)


def identity(hub: Hub) -> dict[str, str]:
    """The hub's pinned git identity, else this machine's, else the owner's name: a commit must not fail."""
    pinned = {
        name: value for name, value in environment.pins(hub).items() if name.startswith("GIT_") and value
    }
    known = git.attempt(hub.root, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT", env=pinned)
    if known.returncode == 0:
        return pinned
    owner = config.load(hub).answers.get("owner", "")
    name = git.ask(hub.root, "config", "user.name") or (
        owner if any(map(str.isalnum, owner)) else "Hub owner"
    )
    email = git.ask(hub.root, "config", "user.email") or "owner@hub.invalid"
    fallback = {"NAME": name, "EMAIL": email}
    return {
        f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in fallback.items()
    } | pinned
