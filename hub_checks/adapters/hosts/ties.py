"""Tying a client's checkout to a folder, so that an agent started there by hand gets the hub."""

import os

from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.git_dirs import common_dir, git_dir, work_tree
from hub_checks.base.hub import Hub
from hub_checks.base.records.connections import Tie
from hub_checks.model.notes import access, new_repos
from hub_checks.model.notes.access import Repo

from . import registry
from .registry import Registry


def tied(hub: Hub) -> list[Tie]:
    clone = Registry().find(hub)
    return list(clone.ties.values()) if clone else []


def is_free(directory: str) -> bool:
    """Whether it is in a git checkout that no hub has tied."""
    shared = _shared(directory)
    return shared is not None and all(shared not in clone.ties for clone in Registry().present().values())


def choose(hub: Hub, directory: str, folder: str | None) -> tuple[str, Repo]:
    """The Code table's row for a checkout. The stop check and the session's end watch only what has one."""
    shared = _shared(directory)
    if shared is None:
        raise HubError(
            f"{directory} is not in a git checkout", next_step="name the directory of a client's repo"
        )
    path = _main_checkout(shared, directory)
    if os.path.isfile(f"{path}/.hub/run.py"):
        raise HubError(
            f"{directory} is in a hub, which needs no tie", next_step="name the directory of a client's repo"
        )
    for key, clone in Registry().present().items():
        if shared in clone.ties and key != hub.clone_id():
            raise HubError(
                f"{path} is tied to the hub at {clone.root}",
                next_step="run its bin/hub disconnect --checkout",
            )
    rows = [row for row in access.all_repos(hub) if folder in (None, row[0])]
    here = [row for row in rows if _shared(access.checkout(hub, row[1]) or "") == shared]
    named = [row for row in rows if not row[1].owned_by and new_repos.is_checkout_of(hub, *row, path)]
    matches = here or [row for row in named if not access.checkout(hub, row[1])]
    if len(listers := sorted({lister for lister, _ in matches})) > 1:
        raise UsageError(f"{' and '.join(listers)} list {path}", next_step="say which with --folder")
    if matches:
        return matches[0]
    if named:
        lister, repo = named[0]
        other = access.checkout(hub, repo)
        advice = access.how_to_add(lister, path)
        raise HubError(f"{lister} has {repo.name} at {other}; tie that one, or to use this one, {advice}")
    raise HubError(f"no Code table lists {path}; {access.how_to_add(folder, path)}")


def tie(hub: Hub, directory: str, folder: str, repo: Repo) -> str:
    shared = _shared(directory) or ""
    path = _main_checkout(shared, directory)
    with registry.editing() as machine:
        record = machine.enter(hub).ties.setdefault(shared, Tie(folder=folder, path=path))
        record["folder"], record["path"] = folder, path
        if not access.checkout(hub, repo):
            access.remember_checkout(hub, repo, path)
            record["repo"] = repo.name
    return f"{path} and its linked worktrees are tied to {folder}."


def untie(hub: Hub, directory: str) -> str:
    """Untie a checkout, which may have been deleted since."""
    shared, path = _shared(directory), os.path.realpath(directory)
    with registry.editing() as machine:
        ties = machine.enter(hub).ties
        key = next((key for key in ties if ties[key]["path"] == path), shared)
        if key not in ties:
            return f"{directory} was not tied to this hub."
        record = ties.pop(key)
        if "repo" in record:
            access.remember_checkout(hub, Repo(record["repo"], "", ""), "")
    return f"{record['path']} is no longer tied to {record['folder']}."


def _shared(directory: str) -> str | None:
    top = os.path.isdir(directory) and work_tree(os.path.realpath(directory), (os.path.expanduser("~"),))
    own = git_dir(top) if top else None
    return os.path.realpath(common_dir(own)) if own else None


def _main_checkout(shared: str, directory: str) -> str:
    """The main work tree, as a linked one may soon be removed. A bare repo and a submodule have none."""
    parent, name = os.path.split(shared)
    return parent if name == ".git" else work_tree(os.path.realpath(directory)) or directory
