"""Putting back what was staged, and where the branches and stashes pointed."""

import os
import tempfile
import time

from hub_checks.base import git
from hub_checks.base.errors import HubError

from . import repo_calls, repo_state, staged, under_way
from .repo_state import HEAD, IN_GIT, ON_BRANCH, STAGED, STASH, UNDER_WAY
from .store import Store

REASON = ("-m", "hub undo")


def checked_out_elsewhere(store: Store) -> set[bytes]:
    """The branches of the repo's other worktrees, whose files would no longer match them."""
    listed = repo_calls.attempt(store.top, time.monotonic() + 60, "worktree", "list", "--porcelain").stdout
    own = repo_state.refs_of(store).get(HEAD, "").removeprefix(ON_BRANCH).encode()
    branches = {line.removeprefix(b"branch ") for line in listed.split(b"\n") if line.startswith(b"branch ")}
    return {IN_GIT + branch for branch in branches - {own}}


def restore(store: Store, steps: list[tuple[bytes, str]], deadline: float) -> dict[bytes, str]:
    """Of these paths and versions, restore those under `.git/`. Returns each that failed, with why."""
    wanted = {path: version for path, version in steps if path.startswith(IN_GIT)}
    failed: dict[bytes, str] = {}
    if not wanted:
        return {}
    _bring_back_objects(store, wanted, deadline)
    index = {path: wanted.pop(path) for path in list(wanted) if path.startswith(STAGED)}
    try:
        with tempfile.TemporaryDirectory() as empty:
            staged.restore(store, index, empty, deadline)
    except (HubError, OSError) as error:
        failed |= dict.fromkeys(index, str(error))
    # What goes comes first, since a branch `a/b` would be in the way of `a`.
    for path, version in sorted(wanted.items(), key=lambda row: (row[0] == HEAD, bool(row[1]))):
        try:
            _point(store, path, version, deadline)
        except (HubError, OSError) as error:
            failed[path] = str(error)
    return failed


def _bring_back_objects(store: Store, wanted: dict[bytes, str], deadline: float) -> None:
    ids = {name for path, version in wanted.items() for name in repo_state.objects_in(path, version)}
    listed = "".join(f"{name}\n" for name in ids).encode()
    walk = ("rev-list", "--quiet", "--objects", "--stdin", "--missing=allow-promisor", "--not", "--all")
    if ids and repo_calls.attempt(store.top, deadline, *walk, stdin=listed).returncode:
        for (pack,) in store.db.execute("SELECT data FROM packs WHERE length(data) ORDER BY id"):
            repo_calls.attempt(store.top, deadline, "unpack-objects", "-q", stdin=pack)


def _point(store: Store, path: bytes, version: str, deadline: float) -> None:
    def run(*args: str) -> None:
        # A reflog entry needs a name, which the repo's settings may lack.
        repo_calls.run(store.top, deadline, *args, env=git.identity())

    name = os.fsdecode(path.removeprefix(IN_GIT))
    if path == UNDER_WAY:
        under_way.restore(store, version)
    elif path == STASH:
        run("update-ref", "-d", "refs/stash")
        for commit, _, message in (line.partition(" ") for line in reversed(version.splitlines())):
            run("update-ref", "--create-reflog", "-m", message or "WIP", "refs/stash", commit)
    elif version.startswith(ON_BRANCH):
        run("symbolic-ref", *REASON, name, version.removeprefix(ON_BRANCH))
    else:
        run("update-ref", "--no-deref", *REASON, *((name, version) if version else ("-d", name)))
