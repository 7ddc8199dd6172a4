"""This machine's connected hubs, and keeping the router and the clients' config in step with them."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from . import named, router, user_files, wiring
from .router import Clone
from .user_files import Change, Trace, Wanted

FILE, LOCK = "registry.json", "lock"


class Registry:
    def __init__(self) -> None:
        record = files.read_record(router.beside(FILE))
        try:
            self.clones = {key: Clone(**each) for key, each in record.get("clones", {}).items()}
            # By host, then by file.
            self.traces = {
                host: {path: Trace.from_record(each) for path, each in traces.items()}
                for host, traces in record.get("traces", {}).items()
            }
        except (TypeError, KeyError, AttributeError):
            raise HubError(f"{router.beside(FILE)} is from a newer hub; run bin/hub update") from None
        # The folders that we made.
        self.made: list[str] = record.get("made", [])

    def find(self, hub: Hub) -> Clone | None:
        return self.clones.get(hub.clone_id())

    def enter(self, hub: Hub) -> Clone:
        clone = self.clones.setdefault(hub.clone_id(), Clone("", ""))
        if clone.root != hub.root:
            clone.wired.clear()
        clone.root, clone.record = hub.root, hub.records("clone.json")
        return clone

    def present(self) -> dict[str, Clone]:
        """A hub that is not where it was keeps its entry, for the bin/setup that follows a move."""
        return {
            key: clone
            for key, clone in self.clones.items()
            if files.read_record(clone.record).get("id") == key and (clone.hosts or clone.ties)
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
        """Returns the files that changed, by host."""
        plans = {host: self.plan(host) for host in hosts}
        changes = [change for plan in plans.values() for change in plan]
        for change in changes:
            user_files.require_writable(change)
            self.made += user_files.missing_folders(change.path) if change.after else []
        # Recorded first, so that what an interrupted run leaves can still be undone.
        for host, plan in plans.items():
            self.traces.setdefault(host, {}).update({each.path: each.trace for each in plan if each.trace})
        self.save()
        for change in changes:
            user_files.carry_out(change)
        for host, plan in plans.items():
            self.traces[host] = {each.path: each.trace for each in plan if each.trace}
        return {
            host: [each.path for each in plan if each.after != each.before] for host, plan in plans.items()
        }

    def save(self) -> None:
        self.clones = {key: clone for key, clone in self.clones.items() if clone.hosts or clone.ties}
        record = {
            "clones": {key: asdict(clone) for key, clone in self.clones.items()},
            "traces": {
                host: {path: asdict(each) for path, each in traces.items()}
                for host, traces in self.traces.items()
            },
            "made": sorted(set(self.made)),
        }
        # It may hold the earlier text of a config file, with its keys.
        files.write_atomic(router.beside(FILE), wiring.as_json(record), mode=0o600, durable=True)
        for path, text in router.contents(self.present()).items():
            files.write_atomic(path, text, mode=0o644)


@contextlib.contextmanager
def editing() -> Iterator[Registry]:
    """Saved unless the block fails. Once nothing is connected, nothing of ours is left."""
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
