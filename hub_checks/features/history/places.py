"""Which sessions are this hub's, going by the directory in which they started."""

import functools
import os

from hub_checks.adapters.hosts import ties
from hub_checks.adapters.hosts.steps import PastSession
from hub_checks.adapters.system import known_hubs
from hub_checks.base import config, files
from hub_checks.base.git_dirs import common_dir, git_dir, in_main_tree, work_tree
from hub_checks.base.hub import Hub, enclosing_hub
from hub_checks.model.index.sessions import archive_path
from hub_checks.model.notes import access, folders
from hub_checks.model.sessions import registry

from . import archive


class Places:
    """A hub and its checkouts, with their subfolders and worktrees."""

    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self.tied = {os.path.realpath(tie["path"]): tie["folder"] for tie in ties.tied(hub)}
        # The folders that list each checkout. A tie says which of them its sessions belong to.
        self.checkouts: dict[str, list[str]] = {}
        for folder, repo in access.all_repos(hub):
            if (path := access.checkout(hub, repo)) and folder not in self.checkouts.get(_main(path), []):
                self.checkouts.setdefault(_main(path), []).append(folder)
        self.checkouts |= {path: [folder] for path, folder in self.tied.items()}
        self.worktrees = {
            linked: main for path in (hub.root, *self.checkouts) for linked, main in _worktrees(path).items()
        }
        self.folders_of = functools.cache(self._folders_of)

    @functools.cached_property
    def others(self) -> list["Places"]:
        return [Places(Hub(other["root"])) for other in known_hubs.besides(self.hub)]

    def holds(self, directory: str) -> bool:
        return self.folders_of(directory) is not None

    def is_contested(self, directory: str) -> bool:
        """Whether it is in a checkout that another client's hub lists too, and that neither has tied."""
        path = self._in_main_tree(directory)
        checkout = self._checkout_of(path)
        if not checkout or checkout in self.tied or _is_inside(path, self.hub.root):
            return False
        rivals = (other.hub for other in self.others if other._checkout_of(path) == checkout)
        return any(_id(rival) != _id(self.hub) for rival in rivals)

    def is_forgotten(self, directory: str) -> bool:
        """Whether it is gone and no hub's, as a worktree is once git has removed it."""
        is_gone = os.path.isabs(directory) and "\0" not in directory and not os.path.lexists(directory)
        if not is_gone or enclosing_hub(directory):
            return False
        return not any(places.holds(directory) for places in (self, *self.others))

    def is_another_hubs(self, past: PastSession) -> bool:
        """Whether another hub has the session, as it may where two hubs list one checkout."""
        name, prefix = archive.file_name(past.host, past.id), f"{registry.file_name(past.id)}."
        return any(
            os.path.exists(archive_path(other.hub, name))
            or any(record.startswith(prefix) for record in files.list_names(other.hub.records("sessions")))
            for other in self.others
        )

    def _folders_of(self, directory: str) -> list[str] | None:
        """The folders of a session that started there, or None if it is not this hub's."""
        if not os.path.isabs(directory) or "\0" in directory:
            return None
        path = self._in_main_tree(directory)
        checkout, hub_root = self._checkout_of(path), enclosing_hub(path) or ""
        if _is_inside(path, self.hub.root):
            hub_root = hub_root or self.hub.root
        if len(hub_root) > len(checkout) or (hub_root and hub_root == checkout):
            if hub_root != self.hub.root:
                return None
            return [folders.owning(f"{os.path.relpath(path, hub_root)}/") or folders.ROOT]
        if not checkout or any(other._has_better_claim(path, checkout) for other in self.others):
            return None
        return self.checkouts[checkout]

    def _has_better_claim(self, path: str, checkout: str) -> bool:
        own = self._checkout_of(path)
        return len(own) > len(checkout) or (own == checkout and own in self.tied)

    def _checkout_of(self, path: str) -> str:
        return max((top for top in self.checkouts if _is_inside(path, top)), key=len, default="")

    def _in_main_tree(self, directory: str) -> str:
        path = os.path.realpath(directory)
        linked = max((top for top in self.worktrees if _is_inside(path, top)), key=len, default="")
        return self.worktrees[linked] + path.removeprefix(linked) if linked else in_main_tree(path)


def _id(hub: Hub) -> str:
    """What the clones of one hub share."""
    values = config.load(hub).values
    return values.id if values else hub.root


def _main(path: str) -> str:
    return in_main_tree(os.path.realpath(path))


def _is_inside(path: str, top: str) -> bool:
    return path == top or path.startswith(f"{top}/")


def _worktrees(path: str) -> dict[str, str]:
    """Each linked worktree that git lists, deleted ones too, with the top of the repo that holds `path`."""
    top = work_tree(path)
    if not top or not (own := git_dir(top)):
        return {}
    listed, found = os.path.join(common_dir(own), "worktrees"), {}
    for name in files.list_names(listed):
        try:
            pointer = files.read_text(os.path.join(listed, name, "gitdir")).strip()
        except (FileNotFoundError, files.Unreadable):
            continue
        found[os.path.dirname(os.path.realpath(os.path.join(listed, name, pointer)))] = top
    return found
