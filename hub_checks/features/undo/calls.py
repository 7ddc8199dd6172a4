"""A tool call that may change files: which trees it may reach, and a mark while it runs."""

import os

from hub_checks.adapters.hosts.dialect import Dialect, Event
from hub_checks.base import files
from hub_checks.base.git_dirs import in_main_tree, work_tree
from hub_checks.base.hub import Hub
from hub_checks.model.notes import access
from hub_checks.model.sessions.registry import Session

from . import command_words, places

MOST_PATHS = 50
# Ends the mark of a call that was still running when its turn ended.
ABANDONED = ".abandoned"


class ToolCall:
    def __init__(self, hub: Hub, host: Dialect, event: Event, session: Session) -> None:
        self.hub, self.host, self.event, self.session = hub, host, event, session
        self.directory = event.directory(hub.root)
        self.command = event.argument("command") if event.tool in host.shell_tools else ""
        self.edited = [os.path.join(self.directory, path) for path in host.edited_paths(event)]
        self._trees = Trees(hub, session.directory)
        self.what = self.command or event.tool
        # A hook after a tool is told no id of the call on most hosts.
        self.mark = _mark(hub, session, places.short_name("\0".join([self.what, *self.edited])))

    def may_change_files(self) -> bool:
        if not places.days_kept(self.hub):
            return False
        if self.command:
            return not command_words.only_reads(self.command)
        host, event = self.host, self.event
        return bool(self.edited) or (not host.is_served_by(event, "hub") and host.is_served(event))

    def trees(self, at_risk: list[str]) -> dict[str, list[str]]:
        """The top of each tree that it may change, with the files there if it is an edit."""
        found: dict[str, list[str]] = {}
        for path in map(os.path.realpath, self.edited):
            if top := self._trees.of(path):
                found.setdefault(top, []).append(os.path.relpath(path, top))
        if self.edited:
            return found
        words = command_words.paths(self.command, self.directory)
        named = [path for path in words if not path.startswith("/dev/")][:MOST_PATHS]
        named.append(os.path.join(self.directory, self.event.argument("path", "file_path")))
        starts = dict.fromkeys(filter(None, [self.directory, self.session.directory, *named, *at_risk]))
        return {top: [] for start in starts if (top := self._trees.of(os.path.realpath(start)))}


class Trees:
    """Finds the tree of a path. It reads the hub's Code tables once, and only if it must."""

    def __init__(self, hub: Hub, started_in: str) -> None:
        self.hub, self.started_in = hub, started_in and os.path.realpath(started_in)
        self.home = os.path.realpath(os.path.expanduser("~"))
        self._listed: dict[str, str | None] | None = None

    def of(self, path: str) -> str | None:
        """The hub, checkout or worktree that holds a real path. Another client's repo is none of them."""
        top = work_tree(path)
        while top and top != self.home:
            same = {top, in_main_tree(top)}
            if self.hub.root in same or os.path.exists(places.store_of(self.hub, top)):
                return top
            if (self.started_in and work_tree(self.started_in) in same) or same & {*self.listed().values()}:
                return top
            top = work_tree(os.path.dirname(top))  # A submodule is a part of its checkout.
        return next((own for own in self.listed() if own != self.home and holds(own, path)), None)

    def listed(self) -> dict[str, str | None]:
        """Each checkout, with the top of its repo."""
        if self._listed is None:
            found = (access.checkout(self.hub, repo) for _, repo in access.all_repos(self.hub))
            self._listed = {path: work_tree(path) for path in map(os.path.realpath, filter(None, found))}
        return self._listed


def holds(top: str, path: str) -> bool:
    return f"{path}/".startswith(f"{top}/")


def running(hub: Hub, session: Session) -> list[str]:
    """The marks of the session's calls that have not ended."""
    own, folder = _mark(hub, session, ""), places.inside(hub, "running")
    marks = (f"{folder}/{name}" for name in files.list_names(folder))
    return [mark for mark in marks if mark.startswith(own) and not mark.endswith(ABANDONED)]


def _mark(hub: Hub, session: Session, call: str) -> str:
    return places.inside(hub, "running", f"{places.short_name(session.id)}.{call}")
