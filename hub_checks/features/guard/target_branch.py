"""Plain git that would move a team's target branch past its checks and its review."""

from __future__ import annotations

import os

from hub_checks.base import git

from .command import Command
from .situation import Situation, is_in_repo

INSTEAD = "Commit on your own branch, and run order done. To look at the branch, use git switch --detach."
# They move whichever branch is checked out.
ADVANCING = ("am", "cherry-pick", "commit", "merge", "pull", "rebase", "reset", "revert")


def touched(situation: Situation, call: Command) -> str:
    """The target that it would move, or check out so that a later commit moves it."""
    if not situation.targets or not is_in_repo(call.cwd, situation.team_repo):
        return ""
    names = [name.removeprefix("refs/heads/") for name in _branches(call)]
    if call.program in ADVANCING:
        names.append(git.ask(call.cwd, "branch", "--show-current") or "")
    return next((name for name in names if name in situation.targets), "")


def _branches(call: Command) -> list[str]:
    name, operands = call.program, call.operands("--onto -s -X -x")
    if name == "branch" and call.has("--move", "--copy", "--delete", letters="mMdD"):
        return operands[-1:] if call.has("--copy") else operands
    if name == "branch":
        return operands[-1:] if call.has("-C") else (operands[:1] if call.has("--force", letters="f") else [])
    if name in ("checkout", "switch") and not call.has("--detach", "--patch", letters="dp"):
        has_paths = "--" in call.args or len(operands) > 1
        return operands[:1] if call.has(letters="BC") or not has_paths else []
    if name == "worktree" and operands[:1] == ["add"] and not call.has("--detach", letters="bd"):
        return [call.value("-B")] if call.has("-B") else operands[2:]
    if name in ("fetch", "pull"):
        return [word.partition(":")[2] for word in operands[1:]]
    # A push to a path goes to a repo on this machine, where no approval stands in its way.
    if name == "push" and operands and os.path.isdir(call.path(operands[0])):
        return [word.rpartition(":")[2] for word in operands[1:]]
    return {"update-ref": operands[:1], "symbolic-ref": operands[1:], "rebase": operands[1:]}.get(name, [])
