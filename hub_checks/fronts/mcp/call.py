"""One tool call: who makes it, and what it may reach."""

import os

from hub_checks.adapters.hosts import caller
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.git_dirs import common_dir, git_dir, work_tree
from hub_checks.base.hub import Hub
from hub_checks.features.peers.messages.delivery import Delivery
from hub_checks.features.search.search import Warm
from hub_checks.model.notes import access, folders, writable
from hub_checks.model.notes.folder_lookup import resolve_folder


class Call:
    def __init__(self, hub: Hub, session_id: str, warm: Warm) -> None:
        self.hub, self.warm = hub, warm
        self.caller = caller.of_tool_call(hub, session_id)
        self.session, self.viewer = self.caller.session, self.caller.viewer
        # Messages in the reply, which the server settles once that is written.
        self.delivery: Delivery | None = None

    def folder(self, name: str) -> str | None:
        """The caller's own by default; None for the hub root."""
        try:
            folder = resolve_folder(self.hub, name or self.caller.folder or folders.ROOT, self.viewer)
        except UsageError:
            # Its own hint names commands, and a tool's caller may have no shell.
            names = ", ".join([folders.ROOT, *self.viewer.list_folders()])
            raise UsageError(f"{name or self.caller.folder} is not one folder; choose from {names}") from None
        writable.require(self.hub, self.viewer, folder)
        return folder

    def paths(self, typed: list[str]) -> list[str]:
        """Absolute, and each in the hub, the session's own repo or a checkout that the caller may see."""
        here = self.session.directory if self.session else os.getcwd()
        places = [self.hub.root, *([here] if self.session else [])]
        for folder in self.viewer.list_folders():
            places += filter(git_dir, access.checkouts(self.hub, folder).values())
        repos = {_locate(place)[0] for place in places} - {""}
        paths = [os.path.join(here, path) for path in typed]
        for name, path in zip(typed, paths, strict=True):
            repo, inside = _locate(path) if path.isprintable() else ("", "")
            if repo not in repos:
                raise UsageError(f"{name} is outside the hub, your repo and the folders' checkouts")
            owner = folders.owning(f"{inside}/")
            if repo == _locate(self.hub.root)[0] and not self.viewer.sees(owner):
                raise HubError(self.viewer.why_hidden(owner))
        return paths


def _locate(path: str) -> tuple[str, str]:
    """The git directory that all worktrees of its repo share, and its path in that repo."""
    real = os.path.realpath(path)
    top = work_tree(real)
    return (os.path.realpath(common_dir(str(git_dir(top)))), real[len(top) + 1 :]) if top else ("", "")
