"""Recursive deletion of what cannot be rebuilt. The hook and the shims both decide here."""

from __future__ import annotations

import os

from hub_checks.base import files
from hub_checks.base import quick_re as re
from hub_checks.base.git_dirs import git_dir, work_tree

from . import git_losses, programs
from .command import ASK, DENY, Command, Verdict
from .outputs import LISTED, SWEPT, found_by
from .situation import Situation, entry, is_within

SYSTEM = (
    "/bin /boot /dev /etc /home /lib /lib64 /opt /root /sbin /srv /usr /usr/bin /usr/lib "
    "/usr/local /var /var/lib /Applications /Library /System /Users /Volumes "
    "/private /private/etc /private/var"
)
IN_HOME = ".ssh .gnupg .aws .kube .config .local Desktop Documents Library Movies Music Pictures"
IN_HUB = "journal memory projects ops bin .hub"
IN_GIT = ("objects", "refs", "logs", "worktrees", "modules")
TEMPORARY = ("/tmp", "/var/tmp", "/private/tmp", "/private/var/folders")
REMOVERS = ("rm", "rimraf", "shred", "unlink", "trash", "srm")
RSYNC_VALUED = (
    "-e -f --rsh --exclude --include --filter --exclude-from --include-from --files-from --link-dest"
)
# Only a path that is written out in full, as in rmtree(".git") or rmtree(Path("build")).
REMOVAL = rf"""(?:{"|".join(programs.TREE_REMOVERS)})\((?:[\w.]+\()?['"]([^'"\0]+)['"]\)?[,)]"""
INSTEAD = "Name the files or the subfolder that you mean, and write a variable as ${NAME:?}."


def judge(situation: Situation, command: Command, earlier: list[Command]) -> Verdict | None:
    words = targets(command)
    # Whatever `*` matches, it means all that is there.
    wholes = [word.rstrip("/").rpartition("/") for word in words]
    words += [parent + slash or "." for parent, slash, name in wholes if name in ("*", "**")]
    paths = [entry(path) for word in words for path in command.paths(word)]
    for path in [*paths, *_emptied(paths), *_moved_to(paths, earlier)]:
        if what := _precious(situation, path):
            return Verdict(DENY, f"it would delete {path}, which {what}", INSTEAD)
    if command.program in ("chmod", "chown") and command.has("--recursive", letters="R"):
        changed = (entry(path) for word in command.operands() for path in command.paths(word))
        if place := next((path for path in changed if path in ("/", situation.home, *SYSTEM.split())), ""):
            return Verdict(ASK, f"it changes who may use all of {place}, which no undo brings back")
    removes_listed = command.program in REMOVERS and any(LISTED in word for word in command.args)
    if removes_listed and (found := git_losses.among_listed(command)):
        return Verdict(DENY, f"it would destroy {found[0]}", found[1])
    for source, place in moves(command):
        # A checkout may be renamed, but not put where it could then be deleted.
        is_renamed = (
            os.path.isdir(f"{source}/.git")
            and source != situation.hub.root
            and not _is_disposable(situation, place)
        )
        if not is_renamed and (what := _precious(situation, source)):
            return Verdict(DENY, f"it would move away {source}, which {what}", "Copy it, or ask the owner.")
    return None


def targets(command: Command) -> list[str]:
    """What it would delete with everything below."""
    if command.program in REMOVERS:
        is_recursive = command.program in ("rimraf", "trash") or command.has("--recursive", letters="rR")
        return [word for word in command.operands() if is_recursive or word.endswith(SWEPT)]
    if command.program.startswith(("python", "node", "ruby")):
        code = " ".join([*command.args, command.stdin])
        return [] if "chdir" in code else [os.path.expanduser(path) for path in re.findall(REMOVAL, code)]
    if command.program == "find":
        return found_by(command) if "-delete" in command.args else []
    if command.program == "tar" and command.has("--remove-files"):
        folder = command.value("-C", "--directory")
        return [os.path.join(folder, word) for word in command.operands("-C --directory")]
    if command.program != "rsync" or command.has("--dry-run", letters="n"):
        return []
    *sources, destination = command.operands(RSYNC_VALUED) or [""]
    found = list(sources) if command.has("--remove-source-files") else []
    if any(word.startswith("--del") and word != "--delay-updates" for word in command.args):
        # Without a final slash, a source is mirrored into a folder of its own name.
        found += [os.path.join(destination, os.path.basename(source)) for source in sources]
    return [word for word in found if ":" not in word.partition("/")[0]]


def _moved_to(paths: list[str], earlier: list[Command]) -> list[str]:
    """What the same line first moves to a place that it then deletes."""
    moved = [move for step in earlier if paths for move in moves(step)]
    return [source for source, place in moved if any(is_within(place, path) for path in paths)]


def moves(command: Command) -> list[tuple[str, str]]:
    """Each thing that it moves, and where to. A place that only shows at run time counts as temporary."""
    if command.program != "mv":
        return []
    folder = command.value("-t", "--target-directory")
    operands = command.operands("-t --target-directory")
    *words, last = [*operands, folder] if folder else (operands or [""])
    place = entry(next(iter(command.paths(last)), TEMPORARY[0]))
    sources = [entry(path) for word in words for path in command.paths(word)]
    return [(source, os.path.join(place, os.path.basename(source))) for source in sources]


def _emptied(paths: list[str]) -> list[str]:
    """The folders whose every visible entry is named, as a shim sees `*`."""
    named: dict[str, set[str]] = {}
    for parent, name in map(os.path.split, paths):
        named.setdefault(parent, set()).add(name)
    listings = {parent: _visible(parent) for parent, names in named.items() if len(names) > 1}
    return [parent for parent, visible in listings.items() if len(visible) > 1 and visible <= named[parent]]


def _visible(directory: str) -> set[str]:
    names = files.list_names(directory) if os.access(directory, os.R_OK) else []
    return {name for name in names if not name.startswith(".")}


def _precious(situation: Situation, path: str) -> str:
    parent = os.path.dirname(path)
    # On macOS, ~/documents is ~/Documents, and the data volume shows every folder a second time.
    small = path.lower().removeprefix("/system/volumes/data") or "/"
    if small == "/" or small in SYSTEM.lower().split():
        return "is part of the system"
    places = {situation.home: "the home folder", situation.hub.root: "the hub"}
    for place, title in (places | dict.fromkeys(situation.checkouts, "a checkout")).items():
        if is_within(place.lower(), small):
            return f"{'is' if place.lower() == small else 'holds'} {title}"
    above, name = os.path.split(small)
    if above == situation.home.lower() and name in IN_HOME.lower().split():
        return "holds the owner's own files"
    if above == situation.hub.root.lower() and name in IN_HUB.split():
        return "is part of the hub"
    if "/.git/objects/" in path or path.endswith("/.git/refs/heads"):
        parent, name = path.rpartition("/.git/")[0], ".git"
    if name in IN_GIT and os.path.basename(parent) == ".git":
        parent, name = os.path.split(parent)
    top = parent if name == ".git" else path
    if git_dir(top) and not os.path.islink(top) and not _is_disposable(situation, top):
        return "holds a repo's history" if name == ".git" else "is a checkout"
    inside = [] if _is_disposable(situation, path) or os.path.islink(path) else _visible(path)
    if any(os.path.isdir(f"{path}/{name}/.git") for name in inside):
        return "holds a checkout"
    return ""


def _is_disposable(situation: Situation, top: str) -> bool:
    """Whether a clone is temporary, in a tool's hidden folder, or among another repo's dependencies."""
    if top == situation.hub.root or top in situation.checkouts:
        return False
    if os.path.isfile(f"{top}/.git"):
        return not situation.is_client_code(top)
    is_temporary = any(is_within(top, folder) for folder in TEMPORARY) and not is_within(top, situation.home)
    is_hidden = "/." in top.removeprefix(situation.home)
    return is_temporary or is_hidden or bool(work_tree(os.path.dirname(top), (situation.home,)))
