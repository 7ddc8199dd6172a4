"""The template that a hub came from, and whether an update could use it."""

import os
import re
import tempfile

from ..core import git
from ..core.errors import HubError
from ..core.hub import ANSWERS

SHORTHANDS = {"gh:": "https://github.com/", "gl:": "https://gitlab.com/", "git+": ""}
REPOINT = "bin/hub update --from PATH_OR_URL"


class Unreachable(HubError):
    """The template may be fine, and just not within this machine's reach."""


def is_url(source: str) -> bool:
    return bool(re.match(r"[\w+.-]+://|g[hl]:|[\w.-]+@[\w.-]+:", source))


def normalise(source: str) -> str:
    """In a form that Copier takes for a git repo from any directory."""
    if not is_url(source):
        return os.path.realpath(os.path.expanduser(source))
    return source if source.endswith(".git") or source.startswith(tuple(SHORTHANDS)) else f"git+{source}"


def git_address(source: str) -> str:
    for short, full in SHORTHANDS.items():
        if source.startswith(short):
            return full + source.removeprefix(short)
    return source


def recorded(answers: dict[str, str]) -> tuple[str, str]:
    """The source and commit in the answers file."""
    if "_src_path" not in answers:
        raise HubError(f"{ANSWERS} is missing or damaged; get it back with: git checkout -- {ANSWERS}")
    if not answers.get("_commit") or answers["_commit"].startswith("-"):
        raise HubError(
            f"{ANSWERS} records no template commit, as the template was not a git repo; "
            f"add a line `_commit: COMMIT` for the version that you copied, then run: {REPOINT}"
        )
    return answers["_src_path"], answers["_commit"]


def require_commit(source: str, commit: str) -> None:
    if not is_url(source):
        if not os.path.isabs(source):
            raise HubError(f"the template's path in {ANSWERS} is relative; run: {REPOINT}")
        if not os.path.isdir(source):
            raise Unreachable(f"the template is not at {source} on this machine; run: {REPOINT}")
        return _require_commit_in(source, source, commit)
    with tempfile.TemporaryDirectory() as scratch:
        fetch = ("clone", "--bare", "--filter=tree:0", "--", git_address(source), ".")
        if git.attempt(scratch, *fetch).returncode:
            raise Unreachable(f"the template at {source} cannot be read; if it moved, run: {REPOINT}")
        return _require_commit_in(scratch, source, commit)


def _require_commit_in(repo: str, source: str, commit: str) -> None:
    if git.ask(repo, "rev-parse", "--verify", "--quiet", f"{commit}^{{commit}}") is None:
        raise HubError(
            f"the template at {source} lacks this hub's commit {commit}; pull it there or, if the hub was "
            f"copied from uncommitted changes, set _commit in {ANSWERS} to the commit that they were made on"
        )
