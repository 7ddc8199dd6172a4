"""Losses that no checkpoint covers, and that neither git nor a rebuild would make good."""

from __future__ import annotations

import os
import stat

from hub_checks.base import git
from hub_checks.base.git_dirs import in_main_tree, work_tree
from hub_checks.model import rebuildable

from . import deletion, finds, git_losses, git_rules, writes
from .command import DENY, UNKNOWN, Command, Verdict
from .situation import Situation, entry, is_within

MOST_PATHS, MOST_LOOKED_AT = 200, 1000
# Downloads and caches in the home folder, and what only a running system has.
FETCHED = (
    ".npm .m2 .cargo/registry .cargo/git .rustup .nvm .pyenv .bun .deno .gem .local/share/pnpm "
    ".local/share/uv .local/share/Trash .Trash go/pkg Library/Caches Library/Logs"
)
FLEETING = ("/dev", "/proc", "/sys", "/run", "/var/run", "/var/cache", "/var/lib/apt/lists")
INSTEAD = "Move it aside under another name, or ask the owner to delete it."


def judge(situation: Situation, command: Command, earlier: list[Command]) -> Verdict | None:
    """Deny a loss outside the hub and its checkouts. Note one inside them, which a checkpoint may cover."""
    outside: list[str] = []
    for path in destroyed_by(command, earlier):
        (situation.at_risk if _has_checkpoints(situation, path) else outside).append(path)
    return among(situation, dict.fromkeys(outside, "it is outside the hub and its checkouts"))


def among(situation: Situation, unsaved: dict[str, str]) -> Verdict | None:
    """Deny the loss of the first of these paths that matters. Each comes with why no checkpoint has it."""
    for path, why in unsaved.items():
        if lost := _work_in(situation, path):
            text = f"it would destroy {lost}, which no undo could bring back, since {why}"
            return Verdict(DENY, text, INSTEAD, rule="unprotected")
    return None


def destroyed_by(command: Command, earlier: list[Command]) -> list[str]:
    return [*_destroyed_directly(command), *_destroyed_indirectly(command, earlier)][:MOST_PATHS]


def _destroyed_directly(command: Command) -> list[str]:
    program, follows_links = command.program, False
    if program == "git":
        return _destroyed_by_git(command)
    if program in ("rm", "unlink", "shred"):
        is_recursive = bool(deletion.targets(command))
        words = [word for word in command.operands() if is_recursive or not os.path.isdir(command.path(word))]
    elif _overwrites(command):
        moved = command.operands() if program == "mv" else []
        changed = writes.changed_by(command)
        words = changed[: max(len(changed) - len(moved) + 1, 1)] if moved else changed
        words = [word for word in words if not os.path.isdir(command.path(word))]
        follows_links = program not in ("mv", "ln")
    else:
        words = [] if program == "trash" else deletion.targets(command)
    paths = (path for word in words for path in command.paths(word))
    return list(
        filter(os.path.lexists, (os.path.realpath(path) if follows_links else entry(path) for path in paths))
    )


def _destroyed_indirectly(command: Command, earlier: list[Command]) -> list[str]:
    """What a `find` picks for deletion, and what the line first moves to a place that it then deletes."""
    if command.program == "find":
        return list(map(entry, finds.picked(command))) if "-delete" in command.args else []
    if command.program not in ("rm", "unlink", "shred"):
        return []
    found, steps = [], [step for step in earlier if step.program != "xargs"]
    if UNKNOWN in command.args and steps and steps[-1].program == "find":
        is_recursive = bool(deletion.targets(command))
        found = [entry(path) for path in finds.picked(steps[-1]) if is_recursive or not os.path.isdir(path)]
    named = [entry(path) for word in command.operands() for path in command.paths(word)]
    moves = (move for step in earlier for move in deletion.moves(step))
    return found + [source for source, place in moves if any(is_within(place, path) for path in named)]


def _overwrites(command: Command) -> bool:
    if command.program in ("cp", "mv"):
        return not command.has("--no-clobber", "--backup", "--interactive", letters="nbi")
    if command.program == "ln":
        return command.has("--force", letters="f")
    if command.program == "tee":
        return not command.has("--append", letters="a")
    return command.program in ("truncate", "dd") or (bool(command.writes) and not command.appends)


def _destroyed_by_git(command: Command) -> list[str]:
    call = git_rules.subcommand(command)
    if UNKNOWN in "".join([call.cwd, *call.args]) or not git_losses.may_lose(call):
        return []
    if call.program == "clean":
        return [os.path.realpath(call.path(path)) for path in git_losses.cleaned(call, with_ignored=True)]
    named = call.operands("-s --source") if call.program in ("checkout", "restore") else []
    return [entry(path) for word in named for path in call.paths(word) if os.path.isfile(path)]


def _has_checkpoints(situation: Situation, path: str) -> bool:
    top = work_tree(path, (situation.home,))
    own = (situation.hub.root, situation.started_in and work_tree(situation.started_in, (situation.home,)))
    while top:
        if in_main_tree(top) in own or situation.is_client_code(top):
            return True
        top = work_tree(os.path.dirname(top), (situation.home,))  # A submodule is a part of its checkout.
    return any(is_within(path, checkout) for checkout in situation.checkouts)


def _work_in(situation: Situation, path: str) -> str:
    """Something at or below the path that is somebody's work, if there is any."""
    home, top = situation.home, work_tree(path, (situation.home,))
    is_temporary = any(
        is_within(path, folder) for folder in (*deletion.TEMPORARY, os.environ.get("TMPDIR") or "/tmp")
    )
    if is_temporary and not is_within(path, home) and not _has_checkpoints(situation, path):
        return ""
    if any(is_within(path, place) for place in (*FLEETING, *(f"{home}/{name}" for name in FETCHED.split()))):
        return ""
    below = top or (home if is_within(path, home) else "/")
    if top is None:
        return _first_file(path, below, is_ignored=False)
    options = ("--porcelain", "-z", "--no-renames", "--ignored=matching", "--untracked-files=all")
    listed = git.glean(top, "status", *options, "--", os.path.relpath(path, top))
    if listed is None:
        return _first_file(path, below)
    for line in filter(None, listed.split("\0")):
        changed = os.path.join(top, line[3:].rstrip("/"))
        # Of a path in an ignored folder, git names the folder.
        if found := _first_file(max(changed, path, key=len), below if line[0] == "!" else path):
            return found
    return ""


def _first_file(path: str, below: str, is_ignored: bool = True) -> str:
    """A file there that holds anything, and cannot be rebuilt. With very many to look at, the path itself."""
    start = os.fsencode(path)
    waiting = [] if rebuildable.holds(start, os.fsencode(below), is_ignored) else [start]
    for _ in range(MOST_LOOKED_AT):
        if not waiting:
            return ""
        try:
            status = os.lstat(place := waiting.pop())
            inside = os.listdir(place) if stat.S_ISDIR(status.st_mode) else []
        except OSError:
            continue
        if stat.S_ISREG(status.st_mode) and status.st_size and not rebuildable.is_program(place):
            return os.fsdecode(place)
        paths = (os.path.join(place, name) for name in inside)
        waiting += [inner for inner in paths if not rebuildable.holds(inner, place, is_ignored)]
    return path
