"""Putting back what was staged, and where the branches and stashes pointed."""

import os
import tempfile
import time

from hub_checks.base import git
from hub_checks.base.errors import HubError
from hub_checks.base.git_dirs import git_dir

from . import repo_calls, repo_state
from .repo_state import HEAD, IN_GIT, ON_BRANCH, STAGED, STASH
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
    staged = {path: wanted.pop(path) for path in list(wanted) if path.startswith(STAGED)}
    try:
        _stage(store, staged, deadline)
    except HubError as error:
        failed |= dict.fromkeys(staged, str(error))
    # What goes comes first, since a branch `a/b` would be in the way of `a`.
    for path, version in sorted(wanted.items(), key=lambda row: (row[0] == HEAD, bool(row[1]))):
        try:
            _point(store, path, version, deadline)
        except HubError as error:
            failed[path] = str(error)
    return failed


def _bring_back_objects(store: Store, wanted: dict[bytes, str], deadline: float) -> None:
    ids = {name for path, version in wanted.items() for name in repo_state.objects_in(path, version)}
    listed = "".join(f"{name}\n" for name in ids).encode()
    walk = ("rev-list", "--quiet", "--objects", "--stdin", "--not", "--all")
    if ids and repo_calls.attempt(store.top, deadline, *walk, stdin=listed).returncode:
        for (pack,) in store.db.execute("SELECT data FROM packs WHERE length(data) ORDER BY id"):
            repo_calls.attempt(store.top, deadline, "unpack-objects", "-q", stdin=pack)


def _stage(store: Store, wanted: dict[bytes, str], deadline: float) -> None:
    if not wanted:
        return
    now = repo_state.staged_of(store)
    # Mode 0 takes out all of a path's lines, of which a conflict has several.
    lines = [(f"0 {now[path].split()[1]} 0", path) for path in wanted if path in now]
    lines += [(line, path) for path, version in wanted.items() for line in version.splitlines()]
    listed = b"".join(b"%s\t%s\0" % (line.encode(), path.removeprefix(STAGED)) for line, path in lines)
    # With the real files in view, git would pass recently changed ones through the repo's filters.
    with tempfile.TemporaryDirectory() as empty:
        places = (f"--git-dir={git_dir(store.top)}", f"--work-tree={empty}")
        repo_calls.run(empty, deadline, *places, "update-index", "-z", "--index-info", stdin=listed)


def _point(store: Store, path: bytes, version: str, deadline: float) -> None:
    def run(*args: str) -> None:
        # A reflog entry needs a name, which the repo's settings may lack.
        repo_calls.run(store.top, deadline, *args, env=git.identity())

    name = os.fsdecode(path.removeprefix(IN_GIT))
    if path == STASH:
        run("update-ref", "-d", "refs/stash")
        for commit, _, message in (line.partition(" ") for line in reversed(version.splitlines())):
            run("update-ref", "--create-reflog", "-m", message or "WIP", "refs/stash", commit)
    elif version.startswith(ON_BRANCH):
        run("symbolic-ref", *REASON, name, version.removeprefix(ON_BRANCH))
    else:
        run("update-ref", "--no-deref", *REASON, *((name, version) if version else ("-d", name)))
