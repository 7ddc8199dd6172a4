"""Files that a command deletes on another machine or in a container, where the guard cannot look."""

from __future__ import annotations

import os

from hub_checks.base import quick_re as re

from . import carriers, deletion
from .command import UNKNOWN, Command

# What another machine can lose without harm.
SCRATCH = (
    r"^/(var/)?tmp/|^/var/lib/apt/lists|\.(log|tmp|pyc|pid|lock|sock)$"
    r"|(^|/)(\.?cache|tmp|node_modules|__pycache__|build|dist|target|\.next|\.venv|coverage)(/|$)"
)


def removed_there(command: Command, carrier: Command) -> str:
    """The first thing worth keeping that it deletes on a machine whose files the guard cannot see."""
    if carriers.keeps_no_files(carrier):
        return ""
    if command.program in (*deletion.REMOVERS, "truncate"):
        words = command.operands("-s -n") or [UNKNOWN]
    elif command.program == "find" and "-delete" in command.args:
        words = command.operands()[:1] or ["."]
        words = [] if re.search(SCRATCH, command.value("-name", "-iname")) else words
    elif command.writes and not (command.stdin or command.appends):
        words = [word for word in command.writes if not word.startswith("/dev/")]
    elif command.program == "dd":
        words = [word[3:] for word in command.args if word.startswith("of=") and word != "of=/dev/null"]
    else:
        words = deletion.targets(command)
    paths = {word: os.path.normpath(command.path(word)) for word in words}
    return next((word for word, path in paths.items() if not re.search(SCRATCH, path)), "")


def mirrors_away(command: Command) -> bool:
    """Whether rsync deletes on another machine."""
    if command.program != "rsync":
        return False
    target = "".join(command.operands(deletion.RSYNC_VALUED)[-1:])
    is_deletion = any(word.startswith("--del") and word != "--delay-updates" for word in command.args)
    return is_deletion and is_far(target) and not re.search(SCRATCH, target.partition(":")[2])


def is_far(path: str) -> bool:
    return ":" in path.partition("/")[0]
