"""Whether git is in the middle of something in the hub, and which branch it is on."""

import os
import shlex
import time

from hub_checks.base import git
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
LOCK_WAIT_SECONDS = 2


class Busy(HubError):
    """Someone else is using the repo. Trying later is all that it takes."""


class Overlap(Busy):
    """Another sync is running."""


def require_quiet(hub: Hub) -> None:
    assert hub.git_dir
    if any(os.path.exists(os.path.join(hub.git_dir, name)) for name in UNFINISHED):
        raise Busy("git is busy (a merge or rebase is unfinished)", next_step="finish or abort it")
    if not is_released([os.path.join(hub.git_dir, "index.lock")]):
        raise Busy(f"git is busy (index.lock); if no git command is running, delete {hub.git_dir}/index.lock")
    branch_name(hub)


def branch_name(hub: Hub) -> str:
    ref = git.ask(hub.root, "symbolic-ref", "--quiet", "HEAD")
    if ref is None:
        listing = ("for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads/")
        names = git.run(hub.root, *listing).split()
        back = "--create main" if not names else "main" if "main" in names else shlex.quote(names[0])
        raise Busy("git is busy (the hub is on no branch)", next_step=f"run: git switch {back}")
    return ref.removeprefix("refs/heads/")


def is_released(locks: list[str]) -> bool:
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while any(map(os.path.exists, locks)):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
