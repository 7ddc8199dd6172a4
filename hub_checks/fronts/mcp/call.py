"""One tool call: who makes it, and what it may reach."""

import os
from collections.abc import Sequence

from hub_checks.adapters.hosts import caller
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.git_dirs import common_dir, git_dir, work_tree
from hub_checks.base.hub import Hub
from hub_checks.features.search.search import Warm
from hub_checks.flows.operations.call import Call
from hub_checks.model.notes import access, folders, writable
from hub_checks.model.notes.folder_lookup import resolve_folder

LONGEST_NAME = 200


class ToolCall(Call):
    fills_in_blanks = True

    def __init__(self, hub: Hub, session_id: str, warm: Warm) -> None:
        super().__init__(hub, caller.of_tool_call(hub, session_id), warm)

    def find_folder(self, name: str) -> str | None:
        """Find a folder, by default the caller's own. Refuses a private one, and a symbolic link."""
        if len(name) > LONGEST_NAME:
            raise UsageError(f"a folder's name has at most {LONGEST_NAME} characters")
        try:
            folder = resolve_folder(self.hub, name or self.caller.folder or folders.ROOT, self.viewer)
        except UsageError:
            # Its own hint names commands, and a tool's caller may have no shell.
            names = ", ".join([folders.ROOT, *self.viewer.list_folders()])
            raise UsageError(
                f"{name or self.caller.folder} is not one folder", next_step=f"choose from {names}"
            ) from None
        writable.require(self.hub, self.viewer, folder)
        return folder

    def paths(self, typed: Sequence[str]) -> list[str]:
        """Make paths absolute. Each must be in the hub, the session's repo or a checkout that it may see."""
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
    """Find a path's repo, as the git directory that all its worktrees share, and the path inside it."""
    real = os.path.realpath(path)
    top = work_tree(real)
    return (os.path.realpath(common_dir(str(git_dir(top)))), real[len(top) + 1 :]) if top else ("", "")
