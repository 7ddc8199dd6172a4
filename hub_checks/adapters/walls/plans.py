"""A folder's walls, worked out from what the hub knows.

There are three sets. An agent runs in the first. The hub's commands that it calls run in the second, which
has the whole hub. An order's checks run in the third, which can change neither the hub nor a checkout.
"""

import contextlib
import os
from collections.abc import Iterable

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import Host
from hub_checks.base import config, door, files
from hub_checks.base.hub import Hub
from hub_checks.model import monitor_files
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.cached import masked_all

from . import caches, checkouts, clients, other_hubs
from .rules import HIDDEN, READ, SCRATCH, WRITE, Walls, is_within

# These hold text of every folder, so they are reached only through the hub's commands, which filter it.
SHARED_RECORDS = (
    ".git", ".local", ".claude/worktrees", "journal", "ledger", "goals", "monitors", "clashes", "reports",
    "repos", "REMINDERS.md",
)  # fmt: skip


class Plan:
    """What is known of a folder's surroundings. With no folder, it is the main session's."""

    def __init__(self, hub: Hub, folder: str | None) -> None:
        self.hub, self.folder, self.viewer = hub, folder, Viewer(hub, folder)
        self.settings = config.require(hub).walls
        every = folders.list_folders(hub)
        self.code = {name: checkouts.of_folder(hub, name) for name in every}
        self.own = [folder] if folder else every
        self.private = self.viewer.hidden_folders() if self.viewer.is_limited() else []
        self.others = other_hubs.find(hub)
        self.other_hubs = [place for other in self.others for place in other_hubs.own_places(other)]
        self.foreign = [
            place
            for other in self.others
            for place in (*other_hubs.code_of(other), *other_hubs.identities_of(hub, other))
        ]
        # The checkouts that an agent inside may have added to its own table.
        self.left_closed = [place for name in self.own for place in self._unconfirmed(name)]
        listed = (place for name in self.own for place in self.code.get(name, []))
        self.checkouts = checkouts.with_worktrees([place for place in listed if self._may_open(place)])
        self.caches = caches.prepare()

    def notes(self) -> list[str]:
        """The folders of notes that can be edited inside."""
        is_private = self.folder and self.viewer.private.holds(self.folder)
        return [self.hub.path(name) for name in (*self.own, *([] if is_private else ["memory", "docs"]))]

    def for_agent(self, host: Host | None, way_in: str, also: Iterable[str] = ()) -> Walls:
        """`way_in` is its door to the hub, and `also` has the places that its owner started it in."""
        hub, walls = self.hub, self._without_the_records(WRITE)
        walls.put(WRITE, [*self.notes(), *also, way_in, hub.local("browser")])
        # The schedule would run a new monitor outside the walls, and git a new hook.
        monitors = [hub.path(name, monitor_files.DIRECTORY) for name in self.own]
        _make(monitors)
        git_hooks = [f"{place}/hooks" for place in self.checkouts if checkouts.is_git_dir(place)]
        walls.put(READ, [*monitors, *git_hooks])
        walls.put(READ, [hub.records("clone.json"), *self._launch_files()])
        if host:
            state = clients.state_of(hub, host)
            _make(path for path in state if not path.endswith(".json"))
            _make(map(hub.path, host.sandbox_folders))
            walls.put(WRITE, state)
            own = tuple(clients.own_store(hub, self.folder, host).values())
            closed = clients.closed_transcripts(host, state, lambda at: self._is_closed(walls, at), own)
            walls.put(HIDDEN, closed)
        return self._as_the_owner_says(walls)

    def listing(self, host: Host | None) -> dict[str, list[str]]:
        """The paths in an agent's walls, masked, by what it may do there."""
        sign = door.sign(self.hub.root)
        rules = {path: kind for path, kind in self.for_agent(host, sign).in_force().items() if path != sign}
        return {
            kind: masked_all(self.hub, [path for path in rules if rules[path] == kind])
            for kind in {*rules.values()}
        }

    def for_commands(self, also: Iterable[str] = ()) -> Walls:
        """For the hub's own commands. Nothing of this hub is hidden, so they take nothing for deleted."""
        hub, walls = self.hub, self._base()
        walls.put(READ, [place for places in self.code.values() for place in places if self._may_open(place)])
        state = (path for host in hosts.every() for path in clients.state_of(hub, host))
        own = [hub.root, hub.git_dir or hub.root, *other_hubs.remotes_here(hub)]
        walls.put(WRITE, [*own, *self.checkouts, *also, *state])
        walls.put(READ, [hub.path(config.FILE)])
        return self._as_the_owner_says(walls)

    def for_checks(self, repo: str, writable: Iterable[str]) -> Walls:
        """For checks of the checkout `repo`, which run in a copy among the `writable` folders."""
        walls = self._without_the_records(READ)
        walls.put(READ, checkouts.with_worktrees(checkouts.of_path(self.hub, repo)))
        walls.put(WRITE, writable)
        return self._as_the_owner_says(walls)

    def _base(self) -> Walls:
        walls, home = Walls(), os.path.expanduser("~")
        # The home folder may lie in a temporary one, or be named as one. The hubs' libraries lie in a cache.
        walls.put(READ, [home, self.hub.root])
        walls.put(WRITE, self.caches)
        _make([libraries := f"{caches.shared()}/agent-hub"])
        walls.put(READ, [home, libraries, *caches.installed_tools()])
        walls.put(HIDDEN, [*self.foreign, *self.other_hubs])
        walls.put(READ, [self.hub.root, self.hub.local("venv")])
        return walls

    def _without_the_records(self, own_code: str) -> Walls:
        hub, walls = self.hub, self._base()
        hub_copies = other_hubs.own_places(hub)[1:]
        walls.put(HIDDEN, [*map(hub.path, SHARED_RECORDS), *hub_copies, *clients.every_state(hub)])
        walls.put(SCRATCH, caches.of_other_work())
        for name, places in self.code.items():
            opened = [place for place in places if self._may_open(place)]
            walls.put(READ, [] if name in self.private else checkouts.with_worktrees(opened))
        for name in self.private:
            walls.put(HIDDEN, [hub.path(name), hub.path(folders.agent_file(name))])
            walls.put(HIDDEN, checkouts.with_worktrees(self.code[name]))
        if self.viewer.is_limited():
            for name in self.viewer.hidden_folders(folders.ARCHIVE):
                code = checkouts.of_folder(hub, f"{folders.ARCHIVE}/{name}")
                walls.put(HIDDEN, [hub.path(folders.ARCHIVE, name), *checkouts.with_worktrees(code)])
        walls.put(own_code, self.checkouts)
        # The logs hold what every folder's checks printed.
        logs = [] if self.private else [hub.local("logs", "orders")]
        _make([door.outside(hub.root), door.sign(hub.root), *logs])
        walls.put(READ, [door.sign(hub.root), *logs])
        # Where another hub, its clones or a private folder would appear while the walls are up.
        parents = [os.path.dirname(path) for path in (hub.root, *(other.root for other in self.others))]
        walls.freeze([os.path.expanduser("~"), os.path.dirname(checkouts.clones_of(hub)), *parents])
        walls.freeze(map(hub.path, ("", folders.ARCHIVE, *folders.KINDS)))
        walls.freeze([hub.path(".claude", "agents")] if self.private else [])
        return walls

    def _as_the_owner_says(self, walls: Walls) -> Walls:
        for access, paths in ((WRITE, self.settings.open), (HIDDEN, self.settings.close)):
            typed = [os.path.realpath(os.path.expanduser(path)) for path in paths]
            if access == HIDDEN:
                walls.rules = {
                    path: rule
                    for path, rule in walls.rules.items()
                    if not any(is_within(path, closed) for closed in typed) or self._is_needed(path)
                }
            walls.put(access, typed)
        return walls

    def _is_needed(self, path: str) -> bool:
        """Whether it stays open inside a closed folder, as the work's own places do."""
        return is_within(path, self.hub.root) or path in self.checkouts

    def _may_open(self, place: str) -> bool:
        return place not in self.left_closed and not any(is_within(place, hub) for hub in self.other_hubs)

    def _unconfirmed(self, folder: str) -> list[str]:
        """A clone that the hub has made since needs no confirming, unless it is a private folder's."""
        added = checkouts.unconfirmed(self.hub, folder, self.code.get(folder, []))
        private = [place for name in self.private for place in self.code[name]]
        clones = checkouts.clones_of(self.hub)
        return [place for place in added if place in private or not is_within(place, clones)]

    def _is_closed(self, walls: Walls, directory: str) -> bool:
        """Whether a session that started there is hidden. A main session knew the private folders."""
        if not os.path.isabs(directory) or "\0" in directory:
            return False
        return walls.access(directory) == HIDDEN or (bool(self.private) and directory == self.hub.root)

    def _launch_files(self) -> list[str]:
        folder = self.hub.records("launch", self.folder or "")
        return [path for name in files.list_names(folder) if os.path.isfile(path := f"{folder}/{name}")]


def _make(folders_to_make: Iterable[str]) -> None:
    """Only a folder that exists can have a rule."""
    for path in folders_to_make:
        if not os.path.lexists(path):
            with contextlib.suppress(OSError):
                os.makedirs(path, mode=0o700)
