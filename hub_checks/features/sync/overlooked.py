"""Files that this user's git overlooks, though the hub's own .gitignore does not list them.

A global gitignore is written for code repos, so it does not count for what a hub is made of. A note that it
names, or that .git/info/exclude does, may be meant to stay here, and is named instead.
"""

import os

from hub_checks.base import git, objects, processes
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.schema import Struct
from hub_checks.model.notes import privacy

from . import kinds, moves

FOLDER_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    "STATE.md",
    "ACCESS.md",
    "REMINDERS.md",
    "ROUTINES.md",
    privacy.MARK,
)
HUB_MADE = (*kinds.RECORDS, "memory", "orders", ".hub")
NO_GLOBAL_RULES = ("-c", f"core.excludesFile={os.devnull}")
# bin/setup excludes the hooks that it makes for this clone alone.
OWN_HOOKS = ".githooks/"


class Listing(Struct):
    # Every untracked file that no .gitignore of the hub lists.
    new: list[str]
    # Edited files that are marked assume-unchanged, as core.ignoreStat marks all, and skip-worktree.
    assumed_unchanged: list[str]
    skipped: list[str]


def list_files(hub: Hub, paths: list[str]) -> Listing:
    """What `git status` would hide, from one run of git."""
    options = ("-v", "--stage", "--others", "--exclude-per-directory=.gitignore")
    rows = git.paths(hub.root, "ls-files", *options, "--", *paths)
    new = [row[2:] for row in rows if row[0] == "?"]
    return Listing(new, *_unseen_edits(hub, [row for row in rows if row[0] in "hsS"]))


def staying(hub: Hub, found: set[str]) -> set[str]:
    """Of the notes and hub files that this user's rules ignore, those that stay here."""
    if not found:
        return set()
    excluded = ignored(hub, list(found), *NO_GLOBAL_RULES)
    ignored_homes = ignored(hub, list({_home(path) for path in found} - {""}))
    is_first_commit = git.head(hub.root) is None

    def stays(path: str) -> bool:
        if ".local." in os.path.basename(path) or (path in excluded and path.startswith(OWN_HOOKS)):
            return True
        if is_first_commit and (_is_hub_made(path) or not kinds.is_note(path)):
            return False
        return path in excluded or not (_is_hub_made(path) or _home(path) in ignored_homes)

    return set(filter(stays, found))


def is_missed(path: str) -> bool:
    """Whether other clones would miss an ignored file that sync sends otherwise."""
    return not path.startswith(OWN_HOOKS) and ".local." not in os.path.basename(path)


def _unseen_edits(hub: Hub, rows: list[str]) -> tuple[list[str], list[str]]:
    marked = {
        path: about.split()
        for about, _, path in (row.partition("\t") for row in rows)
        if "\n" not in path and objects.LINK not in about and _is_readable(hub, path)
    }
    if not marked:
        return [], []
    listing = os.fsencode("".join(f"./{path}\n" for path in marked))
    oids = git.run(hub.root, "hash-object", "--stdin-paths", stdin=listing).split()
    edited = [path for path, oid in zip(marked, oids, strict=True) if oid != marked[path][2]]
    skipped = [path for path in edited if marked[path][0] != "h"]
    return [path for path in edited if path not in skipped], skipped


def _is_readable(hub: Hub, path: str) -> bool:
    return os.path.isfile(hub.path(path)) and os.access(hub.path(path), os.R_OK)


def ignored(hub: Hub, paths: list[str], *options: str) -> set[str]:
    """Those of `paths` that any rule ignores."""
    if not paths:
        return set()
    # With ./ in front, no name is read as a pathspec's magic.
    listing = os.fsencode("".join(f"./{path}\0" for path in paths))
    words = (*options, "check-ignore", "--no-index", "-z", "--stdin")
    result = git.attempt(hub.root, *words, env={"GIT_LITERAL_PATHSPECS": "0"}, stdin=listing)
    if result.returncode > 1:
        raise HubError(f"git cannot say what it ignores: {processes.complaint(result)}")
    return {name.removeprefix("./") for name in os.fsdecode(result.stdout).split("\0") if name}


def _home(path: str) -> str:
    """The directory of the hub's own layout that a file is in: its folder, or one such as reports/."""
    if place := moves.place_of(path):
        return place
    top, slash, _ = path.partition("/")
    return top if slash and (top in kinds.NOTE_DIRECTORIES or top in kinds.CODE_PATHS) else ""


def _is_hub_made(path: str) -> bool:
    inside = path.removeprefix(f"{_home(path)}/") if moves.place_of(path) else path
    return (
        inside in FOLDER_FILES or inside.partition("/")[0] in HUB_MADE or path.startswith(".claude/agents/")
    )
