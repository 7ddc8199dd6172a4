"""Who is acting, under which rules, and where the things worth guarding are."""

from __future__ import annotations

import os
import sys

from hub_checks.base import config
from hub_checks.base.git_dirs import common_dir, git_dir, work_tree
from hub_checks.base.hub import Hub
from hub_checks.model.notes import access, production


class Situation:
    def __init__(self, hub: Hub, cwd: str, is_main: bool = False, is_away: bool = False) -> None:
        self.hub, self.cwd, self.is_main, self.is_away = hub, cwd, is_main, is_away
        values = config.load(hub).values
        self.allow = values.guard.allow if values else []
        self.ask = values.guard.ask if values else []
        self.deny = values.guard.deny if values else []
        # The session's, if it has one.
        self.folder: str | None = None
        self.started_in = ""
        # What the call would destroy in the hub and its checkouts, where a checkpoint may cover that.
        self.at_risk: list[str] = []
        # For a team's agent: the branches that only a landing may move, and their repo.
        self.team_repo, self.targets = "", list[str]()
        self._checkouts: list[str] | None = None
        self._environments: list[production.Name] | None = None

    @property
    def environments(self) -> list[production.Name]:
        """What ACCESS.md names as production, and as something else. Empty if nothing is production."""
        if self._environments is None:
            names = production.names(self.hub)
            self._environments = names if any(name.is_production for name in names) else []
        return self._environments

    @property
    def home(self) -> str:
        return os.path.realpath(os.path.expanduser("~"))

    @property
    def checkouts(self) -> list[str]:
        if self._checkouts is None:
            paths = (access.checkout(self.hub, repo) for _, repo in access.all_repos(self.hub))
            found = {os.path.realpath(path) for path in paths if path and os.path.isdir(path)}
            self._checkouts = sorted(found - {self.hub.root})
        return self._checkouts

    def is_client_code(self, path: str) -> bool:
        """Whether the path is in a checkout that a Code table lists, or in a linked worktree of one."""
        top = work_tree(path)
        if top is None or top == self.hub.root:
            return False
        return any(
            is_within(top, checkout) or _shared(work_tree(checkout)) == _shared(top)
            for checkout in self.checkouts
        )


def is_in_repo(directory: str, top: str) -> bool:
    """Whether the directory is in that checkout, or in another worktree of it."""
    return _shared(work_tree(os.path.realpath(directory))) == _shared(top)


def is_within(path: str, directory: str) -> bool:
    if sys.platform == "darwin":  # Its disks ignore case, and realpath keeps the spelling.
        path, directory = path.lower(), directory.lower()
    return f"{path}/".startswith(f"{directory.rstrip('/')}/")


def entry(path: str) -> str:
    """What removing `path` removes: a link itself, unless a slash follows it."""
    parent, name = os.path.split(path)
    return os.path.realpath(path) if name in ("", ".", "..") else os.path.join(os.path.realpath(parent), name)


def _shared(top: str | None) -> str:
    own = git_dir(top) if top else None
    return os.path.realpath(common_dir(own)) if own else ""
