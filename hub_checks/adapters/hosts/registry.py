"""This machine's connected hubs, and keeping the router and the clients' config in step with them."""

import contextlib
import os
from collections.abc import Iterable, Iterator

from hub_checks.base import files, schema
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.connections import CONNECTIONS, Clone, Connections, Trace, holds_id

from . import named, router, user_files, wiring
from .user_files import Change, Wanted

FILE, LOCK = "registry.json", "lock"


class Registry:
    def __init__(self) -> None:
        try:
            self.record = schema.decode(CONNECTIONS.at_path(router.beside(FILE)).read_or_empty(), Connections)
        except schema.Mismatch:
            raise HubError(
                f"{router.beside(FILE)} is from a newer hub", next_step="run bin/hub update"
            ) from None
        self.clones, self.traces, self.made = self.record.clones, self.record.traces, self.record.made

    def find(self, hub: Hub) -> Clone | None:
        return self.clones.get(hub.clone_id())

    def enter(self, hub: Hub) -> Clone:
        clone = self.clones.setdefault(hub.clone_id(), Clone("", ""))
        if clone.root != hub.root:
            clone.wired.clear()
        clone.root, clone.record = hub.root, hub.records("clone.json")
        return clone

    def present(self) -> dict[str, Clone]:
        """The hubs that are where they were. Any other keeps its entry, for the bin/setup after a move."""
        return {
            key: clone
            for key, clone in self.clones.items()
            if holds_id(clone.record, key) and (clone.hosts or clone.ties)
        }

    def plan(self, host: str) -> list[Change]:
        roots: dict[str, list[str]] = {}
        browsing: set[str] = set()
        for clone in self.present().values():
            for place in clone.hosts.get(host, []):
                roots.setdefault(place, []).append(clone.root)
                if host in clone.browsers:
                    browsing.add(place)
        wanted: dict[str, Wanted] = {}
        for place, users in roots.items():
            client = named(host).wiring()
            extra = client.browser_files(place) if place in browsing else {}
            for name, content in [*client.files(place, users).items(), *extra.items()]:
                # Writing to where a link leads keeps the link. Two config folders may share a file that way.
                path = os.path.realpath(name)
                earlier = wanted.get(path)
                if isinstance(earlier, list) and isinstance(content, list):
                    earlier += content
                else:
                    wanted[path] = content
        traces = self.traces.get(host, {})
        return [user_files.plan(path, wanted.get(path), traces.get(path)) for path in {**traces, **wanted}]

    def is_router_current(self) -> bool:
        return all(user_files.read(path) == text for path, text in router.contents(self.present()).items())

    def apply(self, hosts: Iterable[str]) -> dict[str, list[str]]:
        """Bring these hosts' files up to date, and return those that changed, by host."""
        plans = {host: self.plan(host) for host in hosts}
        changes = [change for plan in plans.values() for change in plan]
        for change in changes:
            user_files.require_writable(change)
            if change.after:
                self.made += user_files.missing_folders(change.path)
        # Recorded first, so that what an interrupted run leaves can still be undone.
        for host, plan in plans.items():
            self.traces.setdefault(host, {}).update(_traces(plan))
        self.save()
        for change in changes:
            user_files.carry_out(change)
        for host, plan in plans.items():
            self.traces[host] = _traces(plan)
        return {
            host: [change.path for change in plan if change.after != change.before]
            for host, plan in plans.items()
        }

    def save(self) -> None:
        self.clones = {key: clone for key, clone in self.clones.items() if clone.hosts or clone.ties}
        record = schema.replace(self.record, clones=self.clones, made=sorted(set(self.made)))
        # It may hold the earlier text of a config file, with its keys.
        files.write_atomic(router.beside(FILE), wiring.as_json(record), mode=0o600, durable=True)
        for path, text in router.contents(self.present()).items():
            files.write_atomic(path, text, mode=0o644)


def _traces(plan: list[Change]) -> dict[str, Trace]:
    return {change.path: change.trace for change in plan if change.trace}


@contextlib.contextmanager
def editing() -> Iterator[Registry]:
    """Lock the registry, and save it unless the block fails. With nothing connected, nothing is left."""
    made = user_files.missing_folders(router.path())
    with files.Lock(router.beside(LOCK)):
        registry = Registry()
        registry.made += made
        try:
            yield registry
            user_files.remove_empty(registry.made)
            registry.made = [folder for folder in registry.made if os.path.isdir(folder)]
            registry.save()
        finally:
            saved = Registry()
            if not saved.clones and not any(saved.traces.values()):
                for path in (*router.contents({}), router.beside(FILE), router.beside(LOCK)):
                    files.remove(path)
                user_files.remove_empty(registry.made)
