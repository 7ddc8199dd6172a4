"""Rebasing work without a work tree. It only adds objects, so a kill leaves nothing to clean up."""

import os
from collections.abc import Iterable

from hub_checks.base import git, objects, processes
from hub_checks.base.errors import HubError, UnknownError

FIELDS = "--format=%P%x00%an%x00%ae%x00%ad%x00%cn%x00%ce%x00%B"


class Conflict(HubError):
    def __init__(self, paths: list[str]) -> None:
        super().__init__("it conflicts")
        self.paths = paths


def rebase(repo: str, commit: str, onto: str, there: Iterable[str], title: str) -> str:
    """The commit that has this work on top of `onto`. Raises Conflict.

    `there` names commits whose work `onto` has under other ids. Work that holds a merge is merged instead,
    with `title` as its message, since replaying it would lose how that merge was resolved.
    """
    if objects.is_ancestor(repo, onto, commit):
        return commit
    listing = git.run(
        repo, "rev-list", "--reverse", "--topo-order", "--parents", commit, "--not", onto, *there
    )
    rows = [line.split() for line in listing.splitlines()]
    if any(len(row) != 2 for row in rows):
        return _commit(repo, _merged_tree(repo, onto, commit), [onto, commit], commit, f"Merge: {title}")
    tip = onto
    try:
        for own, parent in rows:
            # The stand-in makes the commit's parent the merge base. Git before 2.40 has no option for that.
            tree = _merged_tree(repo, objects.scratch_commit(repo, f"{tip}^{{tree}}", parent), own)
            if tree != _tree(repo, tip):
                tip = _commit(repo, tree, [tip], own)
    except Conflict:
        # Somebody may have brought the same work in by hand.
        if _merged_tree(repo, onto, commit) == _tree(repo, onto):
            return onto
        raise
    return tip


def _tree(repo: str, commit: str) -> str:
    return git.run(repo, "rev-parse", f"{commit}^{{tree}}")


def _merged_tree(repo: str, ours: str, theirs: str) -> str:
    options = ("--write-tree", "--no-messages", "--name-only", "-z")
    result = git.attempt(repo, "merge-tree", *options, ours, theirs, timeout=objects.SECONDS)
    if result.returncode not in (0, 1) or not result.stdout:
        raise UnknownError(f"git could not rebase {theirs[:9]}", processes.complaint(result))
    tree, *paths = filter(None, os.fsdecode(result.stdout).split("\0"))
    if result.returncode:
        raise Conflict(paths)
    return tree


def _commit(repo: str, tree: str, parents: list[str], like: str, message: str = "") -> str:
    """A commit with the author, committer and message of another. It is signed if the repo asks for that."""
    _, name, email, date, committer, address, text = git.run(
        repo, "show", "--no-patch", "--no-notes", "--date=raw", FIELDS, like
    ).split("\0", 6)
    env = {"GIT_AUTHOR_NAME": name, "GIT_AUTHOR_EMAIL": email, "GIT_AUTHOR_DATE": f"@{date}"}
    is_signed = git.decide(repo, "config", "--type=bool", "commit.gpgsign") == "true"
    # A signature must fit the committer, who is then the one that git knows here.
    if not is_signed:
        env |= {"GIT_COMMITTER_NAME": committer, "GIT_COMMITTER_EMAIL": address}
    options = [
        *(word for parent in parents for word in ("-p", parent)),
        *(["--gpg-sign"] if is_signed else []),
    ]
    result = git.attempt(
        repo,
        *("-c", "i18n.commitEncoding=UTF-8", "commit-tree", tree, *options),
        env=env,
        stdin=os.fsencode(f"{message or text}\n"),
    )
    if result.returncode:
        raise UnknownError(f"git could not commit the rebase of {like[:9]}", processes.complaint(result))
    return result.stdout.decode().strip()
