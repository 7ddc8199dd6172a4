"""The files and commits of a session, apart from those of others who used the same checkout."""

import functools
import os
from dataclasses import dataclass, field

from hub_checks.base import git
from hub_checks.base.git_dirs import in_main_tree
from hub_checks.base.hub import Hub
from hub_checks.flows.sessions import stop_check
from hub_checks.model.notes import access, folders, repo_activity, state
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import dirty_files, past, registry
from hub_checks.model.sessions.registry import Session

from . import account
from .account import Account

LISTED_COMMITS = 100
# A change to these is a record already.
NOTES = (state.FILE, "REMINDERS.md", "memory", "journal", "orders", ".git", ".local")


@dataclass
class Work:
    """What a session did in one repo, for the entry of one folder. Paths are absolute."""

    folder: str | None
    top: str
    name: str
    branch: str = ""
    changed: list[str] = field(default_factory=list)
    # None if git cannot tell.
    uncommitted: list[str] | None = field(default_factory=list)
    others_uncommitted: int = 0
    # Each subject by its commit.
    commits: dict[str, str] = field(default_factory=dict)
    pushed: list[str] = field(default_factory=list)


class Survey:
    """A look at the repos after a session that ran from `since` to `until`.

    `written` is the journal since then, which names the commits that other sessions have taken.
    """

    def __init__(
        self, hub: Hub, session: Session, told: Account, since: float, until: float, written: str
    ) -> None:
        self.hub, self.session, self.told = hub, session, told
        self.since, self.until, self.written = since, until, written
        self._top = functools.cache(functools.partial(dirty_files.top_of, hub))
        self.before = dirty_files.at_start(hub, session).read_or_empty()
        self.may_have_done_more = _may_have_done_more(session, told)
        self.listers: dict[str, list[str]] = {}
        for folder in folders.list_folders(hub):
            for path in access.checkouts(hub, folder).values():
                self.listers.setdefault(os.path.realpath(path), []).append(folder)

    def all_work(self) -> list[Work]:
        watched = map(os.path.realpath, stop_check.watched_checkouts(self.hub, self.session, self.until))
        own = self._top(self.session.directory)
        edited = {top for path in self.told.edited if (top := self._top(os.path.dirname(path)))}
        # In each repo, the part in which what git shows counts. Elsewhere only the session's own edits do.
        parts = dict.fromkeys(sorted(edited), "")
        for checkout in watched:
            if top := self._top(checkout):
                linked = [tree for tree in {own, *edited} if tree and in_main_tree(tree) == top != tree]
                parts |= dict.fromkeys(linked if own in linked else [top, *linked], ".")
                if parts.get(top):
                    parts[top] = os.path.relpath(checkout, top)
        if own and not self._listers(own):
            parts[own] = "."
        found = [self._in_repo(top, part if self.may_have_done_more else "") for top, part in parts.items()]
        return [work for work in [*found, *self._in_hub()] if work.changed or work.commits or work.pushed]

    def _listers(self, top: str) -> list[str]:
        main = f"{in_main_tree(top)}/"
        paths = [path for path in self.listers if path == top or f"{path}/".startswith(main)]
        return [folder for path in paths for folder in self.listers[path]]

    def _folder_for(self, listers: list[str]) -> str | None:
        """The session's own folder, unless the place is a private folder's alone."""
        own, is_public = self.session.folder, Viewer(self.hub, folders.ROOT).sees
        if own in listers or not is_public(own):
            return own
        hidden = [folder for folder in listers if not is_public(folder)]
        return hidden[0] if hidden else own or next(iter(listers), None)

    def _in_repo(self, top: str, part: str) -> Work:
        work = Work(self._folder_for(self._listers(top)), top, os.path.basename(in_main_tree(top)))
        edited = [path for path in self.told.edited if self._top(os.path.dirname(path)) == top]
        dirty, before = dirty_files.uncommitted(top, part or "."), self.before.get(top)
        changed = self._changed([*(dirty or []), *(before or {})], before) if part else []
        if part:
            self._add_commits(work)
        committed = [path for path in _files_in(top, list(work.commits)) if path not in (before or {})]
        work.changed = list(dict.fromkeys([*reversed(edited), *changed, *committed]))
        if work.changed or work.commits:
            work.branch = git.glean(top, "branch", "--show-current") or ""
        is_dirty = set(dirty or []).__contains__
        work.uncommitted = None if dirty is None else list(filter(is_dirty, work.changed))
        work.others_uncommitted = len(dirty or []) - len(work.uncommitted or [])
        return work

    def _changed(self, paths: list[str], before: dict[str, str] | None) -> list[str]:
        changed = [path for path in paths if dirty_files.is_changed(path, before, self.since, self.until)]
        return [path for path in changed if dirty_files.changed_at(path) > self._taken.get(path, 0)]

    @functools.cached_property
    def _others(self) -> list[Session]:
        """The sessions that ran beside this one, and are not written up."""
        present = [*registry.live(self.hub), *registry.list_sessions(self.hub, registry.ENDED)]
        others = [other for other in present if other.id != self.session.id and not other.is_written_up]
        return [other for other in others if other.started < self.until]

    @functools.cached_property
    def _taken(self) -> dict[str, float]:
        """The files that other sessions changed meanwhile, each with the time up to which it is theirs."""
        taken = {
            path: other.ended for other in past.ended_since(self.hub, self.since) for path in other.files
        }
        for other in self._others:
            taken |= dict.fromkeys(account.read(self.hub, other, self.since).edited, self.until)
        return taken

    def _add_commits(self, work: Work) -> None:
        span = (self.since, self.until)
        made, pushed = repo_activity.made_between(self.hub, work.top, *span, self.session.tips)
        trees = {self._top(other.directory) for other in self._others} if made else set()
        # What an open session committed in a worktree of its own is left for it.
        for tree in trees - {"", work.top}:
            if in_main_tree(tree) == in_main_tree(work.top):
                theirs = repo_activity.made_between(self.hub, tree, *span, [], "HEAD")[0]
                made = {commit: subject for commit, subject in made.items() if commit not in theirs}
        work.commits = {sha: subject for sha, subject in made.items() if f"- {sha[:9]} " not in self.written}
        told = " ".join(line for line in self.written.split("\n") if line.startswith("Pushed from "))
        work.pushed = [branch for branch in pushed if work.commits or branch not in told]
        # Two worktrees of one repo show the same commits.
        self.written += "".join(f"\n- {sha[:9]} " for sha in work.commits) + f"\nPushed from {pushed}"

    def _in_hub(self) -> list[Work]:
        """The hub's own files that it changed, such as a runbook. They are committed as it ends."""
        root, own = self.hub.root, self.session.folder
        paths = [path for path in self.told.edited if path.startswith(f"{root}/")]
        if own and self.told.commands:
            paths += self._changed(dirty_files.uncommitted(root, own) or [], None)
        found: dict[str | None, Work] = {}
        for path in dict.fromkeys(paths):
            owner = folders.owning(name := os.path.relpath(path, root))
            if name.removeprefix(f"{owner}/").partition("/")[0] not in NOTES:
                folder = self._folder_for([owner] if owner else [])
                found.setdefault(folder, Work(folder, root, "the hub")).changed.append(path)
        return list(found.values())


def _may_have_done_more(session: Session, told: Account) -> bool:
    """Whether it may have changed more than it edited. If not, the rest is someone else's."""
    was_cut_off = session.crashed and session.state != registry.IDLE
    has_gaps = not told.is_known or was_cut_off or (session.has_used_tools and not told.has_calls)
    return has_gaps or bool(told.commands) or session.has_used_a_server


def _files_in(top: str, commits: list[str]) -> list[str]:
    options = ("--no-walk", "--format=", "--name-only", "--no-renames", "-z")
    listing = git.glean(top, "log", *options, *commits[-LISTED_COMMITS:], "--") if commits else ""
    return [os.path.join(top, name) for name in (listing or "").split("\0") if name]
