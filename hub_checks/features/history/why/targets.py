"""What was asked about: lines of a file, or a commit, in the current repo or one of the hub's checkouts."""

import os
import re
from typing import NamedTuple

from hub_checks.adapters.walls import reach
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.git_dirs import in_main_tree, work_tree
from hub_checks.base.text import clip, named
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer

from ..places import Places
from .repo import Commit, Repo

# Compilers add a column after the line.
PLACE = re.compile(r"(.+?):(\d{1,9})(?:-(\d{1,9})|:\d+)?:?", re.DOTALL)


class Target(NamedTuple):
    repo: Repo
    commit: Commit | None = None
    path: str = ""
    # Counted from 0.
    lines: range = range(0)


def find(viewer: Viewer, typed: str, directory: str) -> Target:
    """A file comes before a commit of the same name, and `directory` before the checkouts."""
    places = Places(viewer.hub)
    checkouts = [path for path, listers in places.checkouts.items() if any(map(viewer.sees, listers))]
    readings = [(typed, None), *([(place[1], place)] if (place := PLACE.fullmatch(typed)) else [])]
    for bases in ([directory], checkouts):
        for path, place in readings:
            paths = {os.path.realpath(os.path.join(base, os.path.expanduser(path))) for base in bases}
            if found := sorted(filter(os.path.isfile, paths)):
                _require_one(path, found)
                _require_shown(viewer, places, found[0])
                return _in_file(found[0], place)
    here = work_tree(os.path.realpath(directory))
    # The hub's own commits hold every folder's notes.
    is_hub = here is not None and in_main_tree(here) == viewer.hub.root
    own = [here] if here and not (is_hub and viewer.is_limited()) else []
    for tops in (own, [work_tree(path) or path for path in checkouts]):
        commits = {
            commit.id: Target(repo, commit) for repo in map(Repo, tops) if (commit := repo.commit(typed))
        }
        if commits:
            _require_one(typed, [target.repo.top for target in commits.values()])
            [target] = commits.values()
            _require_shown(viewer, places, target.repo.top)
            return target
    if os.path.isdir(os.path.join(directory, typed)):
        raise UsageError(f"{clip(typed, 200)} is a directory", next_step="name a file in it")
    raise HubError(
        f"{clip(typed, 200)} is no file or commit, here or in the hub's checkouts",
        next_step="for a file that was deleted, name the commit that deleted it",
    )


def of_commit(viewer: Viewer, top: str, name: str) -> Target:
    _require_shown(viewer, Places(viewer.hub), top)
    repo = Repo(top)
    if not (commit := repo.commit(name)):
        raise HubError(f"{top} has no commit {name}")
    return Target(repo, commit)


def _require_one(typed: str, found: list[str]) -> None:
    if len(found) > 1:
        raise UsageError(f"{typed} could be in {named(found)}", next_step="run it in that checkout")


def _require_shown(viewer: Viewer, places: Places, path: str) -> None:
    listers = places.folders_of(path) or []
    if listers and not any(map(viewer.sees, listers)):
        viewer.require(listers[0])
    viewer.require(folders.containing(viewer.hub, path))
    reach.require_readable(path)


def _in_file(path: str, place: re.Match[str] | None) -> Target:
    top = work_tree(os.path.dirname(path)) or os.path.dirname(path)
    repo, name = Repo(top), os.path.relpath(path, top)
    if not (text := repo.working_text(name)):
        raise HubError(f"{path} is empty, or is not text", next_step="name a commit that changed it")
    count = text.removesuffix("\n").count("\n") + 1
    first, last = (int(place[2]), int(place[3] or place[2])) if place else (1, count)
    if not 1 <= first <= last <= count:
        raise UsageError(f"{name} has lines 1 to {count}")
    return Target(repo, None, name, range(first - 1, last))
