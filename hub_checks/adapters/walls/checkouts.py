"""The checkouts that walls open. A walled agent can edit its Code table, so what it adds stays closed."""

import os

from hub_checks.base import config, files
from hub_checks.base.git_dirs import common_dir, git_dir, work_tree
from hub_checks.base.hub import Hub
from hub_checks.base.records.walls import OPENED, Opened
from hub_checks.model.notes import access

from .rules import is_within


def of_folder(hub: Hub, folder: str) -> list[str]:
    """Its checkouts and their git directories."""
    listed = access.checkouts(hub, folder, as_listed=True).values()
    return [place for path in listed for place in of_path(hub, path)]


def of_path(hub: Hub, path: str) -> list[str]:
    """The work tree that holds a path, and its git directory. Never the hub, or the home folder."""
    home = os.path.realpath(os.path.expanduser("~"))
    top = work_tree(os.path.realpath(path), (hub.root, home))
    if top is None:
        return []
    places = [top, os.path.realpath(common_dir(str(git_dir(top))))]
    return [] if any(is_within(home, place) or place == hub.git_dir for place in places) else places


def with_worktrees(places: list[str]) -> list[str]:
    """These places, and each worktree that both they name and that names them."""
    found = list(places)
    for shared in places:
        for name in files.list_names(f"{shared}/worktrees"):
            own = f"{shared}/worktrees/{name}"
            try:
                top = os.path.dirname(os.path.join(own, files.read_text(f"{own}/gitdir").strip()))
            except (OSError, files.Unreadable):
                continue
            if os.path.realpath(git_dir(top) or "/") == own:
                found.append(os.path.realpath(top))
    return found


def is_git_dir(path: str) -> bool:
    return os.path.isfile(f"{path}/HEAD") and os.path.isdir(f"{path}/objects")


def clones_of(hub: Hub) -> str:
    """Where the hub clones, and keeps its teams' worktrees."""
    code = hub.path(os.path.expanduser(config.require(hub).code.dir))
    return os.path.realpath(os.path.join(code, config.unique_name(hub)))


def unconfirmed(hub: Hub, folder: str, places: list[str]) -> list[str]:
    """Those of a folder's places that it got while a walled agent could have added them."""
    earlier = [opened.places[folder] for opened in OPENED.read_all(hub) if folder in opened.places]
    return [place for place in places if not all(place in known for known in earlier)]


def confirm(hub: Hub, folder: str, path: str) -> None:
    """Let the folder's walls open a checkout. For commands that cannot be run from inside."""
    for stored in OPENED.every(hub):
        if (opened := stored.read()) and folder in opened.places:
            opened.places[folder] += of_path(hub, path)
            stored.write(opened)


def note_start(hub: Hub, name: str, places: dict[str, list[str]]) -> None:
    OPENED.at(hub, name).write(Opened(places))


def note_end(hub: Hub, name: str) -> None:
    """Forget walls that are down, unless a table still lists something that it got while they were up."""
    stored = OPENED.at(hub, name)
    opened = stored.read()
    if opened and all({*of_folder(hub, folder)} <= {*known} for folder, known in opened.places.items()):
        stored.remove()
