"""A folder's repos, and where they are checked out on this machine."""

from __future__ import annotations

import os

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.git_dirs import work_tree
from hub_checks.base.hub import Hub
from hub_checks.base.records.settings import CHECKOUTS
from hub_checks.base.records.walls import OPENED
from hub_checks.base.text import shell_word
from hub_checks.scanner.cached import masked_all

from . import folders
from .privacy import Viewer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

FILE = "ACCESS.md"
# Marks a clone that was sent to another machine, where the table's paths may be the owner's own work.
OWN_CHECKOUTS_ONLY = "own-checkouts-only"
# In place of a row's path: the one in the table holds something else on this machine.
NOT_THERE = ""


class Repo:
    def __init__(self, name: str, listed_checkout: str, owned_by: str) -> None:
        self.name = name
        self.listed_checkout = listed_checkout
        self.owned_by = owned_by

    @property
    def short_name(self) -> str:
        return self.name.rstrip("/").removesuffix(".git").replace(":", "/").rpartition("/")[2]

    @property
    def key(self) -> str:
        """Names the row in this clone's records, until someone gives it another path in the table."""
        return f"{self.name}={self.listed_checkout}"

    @property
    def part(self) -> str:
        """The directory inside the repo that the table's path seems to name, as in a monorepo."""
        _, name, inside = f"{self.listed_checkout}/".rpartition(f"/{self.short_name}/")
        return inside.rstrip("/") if name else ""


def read_repos(hub: Hub, folder: str) -> list[Repo]:
    """The Code table's rows. Raises Unreadable."""
    cache, path = open_cache(hub, "access"), f"{hub.root}/{folder}/{FILE}"
    signature = files.signature(path)
    rows = cache.get(folder, signature) if signature else []
    if rows is None:
        from .code_table import parse

        rows = [_without_secrets(hub, row) for row in parse(files.read_text(path))]
        cache.put(folder, signature, rows)
    return [Repo(*row) for row in rows]


def _without_secrets(hub: Hub, row: list[str]) -> list[str]:
    """A row with its secrets masked. A URL still names its repo once its login is gone."""
    name, *rest = masked_all(hub, row)
    scheme, _, address = name.partition("://")
    if name != row[0] and "@" in address:
        name = f"{scheme}://{address.rpartition('@')[2]}"
    return [name, *rest]


def all_repos(hub: Hub) -> list[tuple[str, Repo]]:
    """Every readable table's rows, each with its folder."""
    found = []
    for folder in folders.list_folders(hub):
        try:
            found += [(folder, repo) for repo in _in_force(hub, folder)]
        except files.Unreadable:
            continue
    return found


def _in_force(hub: Hub, folder: str) -> list[Repo]:
    """The rows, but for a private folder's checkout that a walled agent may have added to share in it."""
    rows = read_repos(hub, folder)
    if not rows or not files.list_names(hub.records("walls")):
        return rows
    earlier = [opened.places[folder] for opened in OPENED.read_all(hub) if folder in opened.places]

    def is_taken(row: Repo) -> bool:
        path = earlier and checkout(hub, row)
        if not path or all(work_tree(os.path.realpath(path)) in known for known in earlier):
            return False
        return any(
            _overlaps(path, checkouts(hub, other, as_listed=True).values())
            for other in _hidden_from(hub, folder)
        )

    return [row for row in rows if not is_taken(row)]


def _hidden_from(hub: Hub, folder: str) -> list[str]:
    """The directories of the private folders that a folder is not shown, archived or not."""
    viewer = Viewer(hub, folder)
    archived = viewer.hidden_folders(folders.ARCHIVE)
    return [*viewer.hidden_folders(), *(f"{folders.ARCHIVE}/{name}" for name in archived)]


def _overlaps(path: str, others: Iterable[str]) -> bool:
    own = f"{os.path.realpath(path)}/"
    return any(
        own.startswith(other) or other.startswith(own)
        for other in (f"{os.path.realpath(one)}/" for one in others)
    )


def was_sent(hub: Hub) -> bool:
    """Whether `team start --on` has sent this clone here."""
    return os.path.exists(hub.records(OWN_CHECKOUTS_ONLY))


def checkout(hub: Hub, repo: Repo) -> str | None:
    """Where a row's checkout is on this machine.

    That is the path which this clone was given for the row, else the table's if it exists here, else the
    same part of the clone that this one knows of, such as one that `work` made.
    """
    known = CHECKOUTS.at(hub).read_or_empty()
    places = [known.get(repo.key)]
    if repo.listed_checkout and places != [NOT_THERE] and not was_sent(hub):
        places.append(listed_path(hub, repo))
    if clone := known.get(repo.name):
        places += [os.path.join(clone, repo.part), clone]
    return next((os.path.normpath(place) for place in places if place and os.path.isdir(place)), None)


def listed_path(hub: Hub, repo: Repo) -> str:
    """The table's path in full, whether or not it exists here. Empty if the table gives none."""
    path = hub.path(os.path.expanduser(os.path.expandvars(repo.listed_checkout)))
    return os.path.normpath(path) if repo.listed_checkout else ""


def found_elsewhere(hub: Hub, folder: str) -> dict[str, str]:
    """Path by repo name, for those checkouts that are not where the folder's table says."""
    here = checkouts(hub, folder)
    rows = (repo for repo in read_repos(hub, folder) if repo.listed_checkout) if here else ()
    return {row.name: path for row in rows if (path := here.get(row.name)) and path != listed_path(hub, row)}


def relocated(hub: Hub, path: str) -> str:
    """A full path under a checkout that a table lists, as it is on this machine. Any other stays as it is."""
    for _, repo in all_repos(hub):
        listed = listed_path(hub, repo)
        if listed and f"{path}/".startswith(f"{listed}/") and (here := checkout(hub, repo)):
            return here + path[len(listed) :]
    return path


def checkouts(hub: Hub, folder: str, as_listed: bool = False) -> dict[str, str]:
    """Path by repo name. An unreadable table gives none; the brief and the doctor name it."""
    try:
        rows = read_repos(hub, folder) if as_listed else _in_force(hub, folder)
        found = {repo.name: checkout(hub, repo) for repo in rows}
    except files.Unreadable:
        return {}
    return {name: path for name, path in found.items() if path}


def how_to_add(folder: str | None, repo: str = "PATH") -> str:
    return f"first run: bin/new {folder or 'FOLDER'} --repo {shell_word(repo)}"


def remember_checkout(hub: Hub, repo: Repo, path: str) -> None:
    with CHECKOUTS.at(hub).edit() as paths:
        paths[repo.name] = path


def ignore_listed_path(hub: Hub, repo: Repo) -> None:
    with CHECKOUTS.at(hub).edit() as paths:
        paths[repo.key] = NOT_THERE


def relocate(hub: Hub, repo: Repo, top: str, path: str) -> None:
    """Use `path`, in the work tree at `top`, for this row. Other rows of the repo follow if they must."""
    with CHECKOUTS.at(hub).edit() as paths:
        paths[repo.key], paths[repo.name] = path, top
