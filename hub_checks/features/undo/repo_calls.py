"""Asking a checkout's git in a way that runs none of its hooks, and fetches nothing."""

import os
import time

from hub_checks.base import git, processes
from hub_checks.base.errors import HubError
from hub_checks.base.git_dirs import git_dir

WITHOUT_HOOKS = ("-c", f"core.hooksPath={os.devnull}", "-c", "core.fsmonitor=false")
# A partial clone would fetch what it lacks. Unlike a setting, this outweighs the repo's own.
WITHOUT_FETCHING = {"GIT_ALLOW_PROTOCOL": "none"}
LEAST_SECONDS = 0.5


def attempt(
    top: str, deadline: float, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None
) -> processes.Finished:
    seconds = max(deadline - time.monotonic(), LEAST_SECONDS)
    # Without the ceiling, a checkout that has lost its .git would be taken for a part of a repo around it.
    env = {"GIT_CEILING_DIRECTORIES": os.path.dirname(top.rstrip("/")), **WITHOUT_FETCHING, **(env or {})}
    return git.attempt(top, *WITHOUT_HOOKS, *args, env=env, stdin=stdin, timeout=seconds)


def run(
    top: str, deadline: float, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None
) -> bytes:
    result = attempt(top, deadline, *args, stdin=stdin, env=env)
    if result.returncode:
        raise HubError(f"git failed in {top}: {processes.complaint(result)}")
    return result.stdout


def ignored(top: str, deadline: float) -> set[bytes] | None:
    """The ignored files, and the topmost ignored folders with a slash. None where git cannot tell."""
    if not git_dir(top):
        return None
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    result = attempt(top, deadline, "ls-files", *options)
    return None if result.returncode else set(result.stdout.split(b"\0"))
