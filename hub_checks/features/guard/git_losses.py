"""What a git command would destroy, going by the repo as it is now."""

from __future__ import annotations

import os

from hub_checks.base import git
from hub_checks.base.text import named

from .command import UNKNOWN, Command
from .outputs import LISTED

SAVE = "Commit it or run git stash -u first, or name the single files that you mean."
STASH = "refs/stash"
BY_PATTERN = {"GIT_LITERAL_PATHSPECS": "0"}


def may_lose(call: Command) -> bool:
    """Whether a git subcommand, with its arguments, may destroy work."""
    name, first, is_forced = call.program, "".join(call.args[:1]), call.has("--force", letters="f")
    if _reset_branch(call):
        return True
    if name == "restore":
        return not call.has("--staged", letters="S") or call.has("--worktree", letters="W")
    return {
        "reset": call.has("--hard"),
        "read-tree": call.has("--reset") and call.has(letters="u") and not call.has("--dry-run", letters="n"),
        "checkout-index": is_forced and not call.has("--prefix"),
        "checkout": is_forced or not call.has("--ours", "--theirs", letters="bB"),
        "switch": is_forced or call.has("--discard-changes"),
        "clean": is_forced and not call.has("--dry-run", letters="n"),
        "stash": first in ("drop", "clear"),
        "worktree": first == "remove" and is_forced,
        "branch": call.has(letters="D") or (is_forced and call.has("--delete", letters="d")),
        "update-ref": call.has("-d") and any(word.startswith(("refs/heads/", STASH)) for word in call.args),
        "apply": call.has("--reverse", letters="R")
        and not call.has("--cached", "--check")
        and LISTED in call.stdin,
        "rm": is_forced and not call.has("--cached"),
    }.get(name, False)


def loss(call: Command, stash: Command | None) -> tuple[str, str] | None:
    """What would be lost, and what to do instead. `stash` is one that the same line runs first."""
    repo, name = call.cwd, call.program
    before = ("".join(stash.operands()[:1]) or "push") if stash else ""
    is_stashed = before in ("push", "save")
    if name == "stash" and is_stashed:
        return _work([line[3:] for line in _lines(repo, "status", "--porcelain")]) or _stashes(call)
    if name == "stash":
        return None if (before, call.args[0]) == ("apply", "drop") else _stashes(call)
    if name == "clean" and stash and is_stashed and stash.has("--include-untracked", letters="u"):
        return None
    if reset := _reset_branch(call):
        lost = None if UNKNOWN in "".join(reset) else _branches(call, reset[:1], reset[1:] or ["HEAD"])
        if lost or name == "branch" or not call.has("--force", "--discard-changes", letters="f"):
            return lost
    if name == "update-ref" and STASH in call.args:
        return _stashes(Command(["stash", "clear"], repo))
    if name == "apply":
        return None if is_stashed else among_listed(call.inner([name, *call.stdin.splitlines()]))
    if name in ("branch", "update-ref"):
        return _branches(call, call.operands(), [])
    if name == "clean":
        return _work(cleaned(call, with_ignored=False))
    if name == "worktree":
        places = [path for word in call.operands()[1:] for path in call.paths(word)]
        if UNKNOWN in call.args:
            listed = _lines(repo, "worktree", "list", "--porcelain")
            places += [line.removeprefix("worktree ") for line in listed if line.startswith("worktree ")][1:]
        changed = [line for place in places for line in _lines(place, "status", "--porcelain")]
        return _work([line[3:] for line in changed])
    # What only shows at run time may be every file, unless it may be a branch.
    unknown = "HEAD" if name == "checkout" and "--" not in call.args else ":/"
    words = [":/" if word.startswith(LISTED) else word for word in call.operands("-s --source -b -B -c")]
    paths = [unknown if UNKNOWN in word else word for word in words]
    if name == "checkout-index" and call.has("--all", "--stdin", letters="a"):
        paths.append(".")
    is_forced = call.has("--force", "--discard-changes", letters="f")
    if name in ("reset", "read-tree", "switch") or (
        name == "checkout" and is_forced and "--" not in call.args
    ):
        paths = [":/"]
    # Taking back the changes to one named file is deliberate, and everyday.
    wide = [path for path in paths if _is_wide(call, path)]
    if is_stashed or not wide:
        return None
    changed = _lines(repo, "status", "--porcelain", "--untracked-files=no", "--", *wide)
    return _work([line[3:] for line in changed])


def among_listed(removal: Command) -> tuple[str, str] | None:
    """What would be lost with the files that git has listed for it."""
    lost = []
    for word in (arg for arg in removal.args if LISTED in arg and UNKNOWN not in removal.cwd):
        kinds, _, path = word.partition(LISTED)[2].partition(":")
        if os.path.isfile(removal.path(path.replace(UNKNOWN, "*"))):
            continue  # One named file is deliberate.
        changed = _lines(removal.cwd, "status", "--porcelain", "--untracked-files=all", "--", path)
        lost += [line[3:] for line in changed if ("?" if line[0] == "?" else "M") in kinds]
    return _work(lost)


def _reset_branch(call: Command) -> list[str]:
    """The branch that it points elsewhere by force, and where to, if it says so."""
    if call.program == "branch" and call.has(letters="MC"):
        return call.operands()[::-1]
    resets = {
        "branch": call.has("--force", letters="f") and not call.has("--delete", "--move", letters="dDm"),
        "checkout": call.has("-B"),
        "switch": call.has("-C") or "--force-create" in call.args,
    }
    return call.operands() if resets.get(call.program) else []


def _is_wide(call: Command, word: str) -> bool:
    is_folder = os.path.isdir(call.path(word))
    if is_folder and call.program == "checkout" and "--" not in call.args and len(call.operands()) == 1:
        # A branch wins over a folder of the same name.
        return not _lines(call.cwd, "for-each-ref", f"refs/heads/{word}")
    return is_folder or word.startswith(":") or "*" in word


def cleaned(call: Command, with_ignored: bool) -> list[str]:
    """What `git clean` would remove."""
    if call.has(letters="X") and not with_ignored:
        return []
    spared = call.value("-e", "--exclude")
    options = [f"-{letter}" for letter in ("dxX" if with_ignored else "d") if call.has(letters=letter)]
    if spared and UNKNOWN not in spared:
        options += ["-e", spared]
    listed = _lines(call.cwd, "clean", "--dry-run", *options, "--", *call.operands("-e --exclude"))
    return [line.removeprefix("Would remove ") for line in listed if line.startswith("Would remove ")]


def _stashes(call: Command) -> tuple[str, str] | None:
    named = [f"stash@{{{word}}}" if word.isdecimal() else word for word in call.operands()[1:]]
    every = _lines(call.cwd, "stash", "list", "--format=%gd")
    is_all = call.args[0] == "clear" or any(UNKNOWN in word for word in named)
    for stash in every if is_all else named or every[:1]:
        paths = _lines(call.cwd, "stash", "show", "--include-untracked", "--name-only", stash)
        has_untracked = _lines(call.cwd, "ls-tree", f"{stash}^3")
        tops = [f":/{path}" for path in paths]
        if has_untracked or (paths and _lines(call.cwd, "diff", "--name-only", stash, "--", *tops)):
            return f"the changes in {stash}", "Use git stash pop, or keep them with git stash branch NAME."
    return None


def _branches(call: Command, words: list[str], kept: list[str]) -> tuple[str, str] | None:
    names = [word.replace(UNKNOWN, "*").removeprefix("refs/heads/") for word in words]
    others = [f"--exclude={name}" for name in names]
    for name in [] if call.has("--remotes", letters="r") else names:
        own = f"--branches={name}" if "*" in name else f"refs/heads/{name}"
        only_here = _lines(
            call.cwd, "rev-list", "-1", own, "--not", *kept, *others, "--branches", "--remotes", "--tags"
        )
        if only_here:
            return (
                f"commits that only the branch {name} has",
                "Merge it first, or keep it: git tag old/NAME NAME.",
            )
    return None


def _work(paths: list[str]) -> tuple[str, str] | None:
    return (f"uncommitted work in {named(paths, 3)}", SAVE) if paths else None


def _lines(repo: str, *args: str) -> list[str]:
    words = [word.replace(UNKNOWN, "*") for word in args]
    result = git.attempt(repo, "-c", "core.quotePath=false", *words, env=BY_PATTERN)
    return result.stdout.decode(errors="replace").splitlines()
