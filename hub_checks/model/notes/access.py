"""A folder's repos, and where they are checked out on this machine."""

import os

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub
from hub_checks.base.records.settings import CHECKOUTS
from hub_checks.base.text import shell_word
from hub_checks.scanner.cached import masked_all

from . import folders

FILE = "ACCESS.md"
# Marks a clone that was sent to another machine, where the table's paths may be the owner's own work.
OWN_CHECKOUTS_ONLY = "own-checkouts-only"


class Repo:
    def __init__(self, name: str, listed_checkout: str, owned_by: str) -> None:
        self.name = name
        self.listed_checkout = listed_checkout
        self.owned_by = owned_by

    @property
    def short_name(self) -> str:
        return self.name.rstrip("/").removesuffix(".git").replace(":", "/").rpartition("/")[2]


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
            found += [(folder, repo) for repo in read_repos(hub, folder)]
        except files.Unreadable:
            continue
    return found


def checkout(hub: Hub, repo: Repo) -> str | None:
    """The table's path if it exists here, else the clone that `work` made."""
    if repo.listed_checkout and not os.path.exists(hub.records(OWN_CHECKOUTS_ONLY)):
        listed = hub.path(os.path.expanduser(os.path.expandvars(repo.listed_checkout)))
        if os.path.isdir(listed):
            return os.path.normpath(listed)
    cloned = CHECKOUTS.at(hub).read_or_empty().get(repo.name)
    return cloned if cloned and os.path.isdir(cloned) else None


def checkouts(hub: Hub, folder: str) -> dict[str, str]:
    """Path by repo name. An unreadable table gives none; the brief and the doctor name it."""
    try:
        found = {repo.name: checkout(hub, repo) for repo in read_repos(hub, folder)}
    except files.Unreadable:
        return {}
    return {name: path for name, path in found.items() if path}


def how_to_add(folder: str | None, repo: str = "PATH") -> str:
    return f"first run: bin/new {folder or 'FOLDER'} --repo {shell_word(repo)}"


def remember_checkout(hub: Hub, repo: Repo, path: str) -> None:
    with CHECKOUTS.at(hub).edit() as paths:
        paths[repo.name] = path
