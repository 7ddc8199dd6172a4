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
            if top := self._tree_of(path):
                found.setdefault(top, []).append(os.path.relpath(path, top))
        if self.edited:
            return found
        named = command_words.paths(self.command, self.directory)[:MOST_PATHS]
        named.append(os.path.join(self.directory, self.event.argument("path", "file_path")))
        starts = dict.fromkeys(filter(None, [self.directory, self.session.directory, *named, *at_risk]))
        return {top: [] for start in starts if (top := self._tree_of(os.path.realpath(start)))}

    def _tree_of(self, path: str) -> str | None:
        return tree_of(self.hub, path, self.session.directory)


def tree_of(hub: Hub, path: str, started_in: str = "") -> str | None:
    """The hub, checkout or worktree that holds a real path. Another client's repo is none of them."""
    home, top = os.path.realpath(os.path.expanduser("~")), work_tree(path)
    while top and top != home:
        main = in_main_tree(top)
        is_known = main == hub.root or os.path.exists(places.store_of(hub, top))
        if is_known or any(work_tree(own) in (top, main) for own in _own_places(hub, started_in)):
            return top
        top = work_tree(os.path.dirname(top))  # A submodule is a part of its checkout.
    plain = (own for own in _own_places(hub, "") if own != home and holds(own, path))
    return next(plain, None)


def holds(top: str, path: str) -> bool:
    return f"{path}/".startswith(f"{top}/")


def _own_places(hub: Hub, started_in: str) -> list[str]:
    listed = (access.checkout(hub, repo) for _, repo in access.all_repos(hub))
    return [os.path.realpath(place) for place in (started_in, *listed) if place]


def running(hub: Hub, session: Session) -> list[str]:
    """The marks of the session's calls that have not ended."""
    own, folder = _mark(hub, session, ""), places.inside(hub, "running")
    marks = (f"{folder}/{name}" for name in files.list_names(folder))
    return [mark for mark in marks if mark.startswith(own) and not mark.endswith(ABANDONED)]


def _mark(hub: Hub, session: Session, call: str) -> str:
    return places.inside(hub, "running", f"{places.short_name(session.id)}.{call}")
