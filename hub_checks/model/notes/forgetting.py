"""Taking a memory out of use: retiring one that no longer holds, or removing one for good."""

import itertools
import os

from hub_checks.base import config, files, fresh_edits
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.text import named
from hub_checks.scanner.cached import masked

from . import memory, memory_index, writable
from .privacy import Viewer


def find(hub: Hub, place: str, typed: str) -> str:
    """The path of the memory in a directory that a name means, as the brief shows it or without .md."""
    present = [path for path in memory.file_times(hub, place) if os.path.basename(path) != memory.INDEX]
    name = typed.removeprefix(f"{hub.root}/").removeprefix(f"{place}/").removesuffix(".md")
    exact = [path for path in present if path == f"{place}/{name}.md"]
    alike = [
        path
        for path in present
        if path.lower().replace(" ", "-") == f"{place}/{name}.md".lower().replace(" ", "-")
    ]
    if len(found := exact or alike) != 1:
        names = [masked(hub, path[len(place) + 1 : -3]) for path in sorted(found or present)]
        step = f"it has {named(names, 10)}" if names else ""
        raise HubError(f"{place} has no memory called {typed[:80]}", next_step=step)
    return found[0]


def forget(hub: Hub, folder: str | None, name: str) -> str:
    """Remove a memory, or else the retired one of that name. Returns what to say."""
    config.refuse_newer_format(hub)
    with writable.lock(hub):
        try:
            path = find(hub, memory.directory(folder), name)
        except HubError as missing:
            try:
                path = find(hub, memory.retired_directory(folder), name)
            except HubError:
                raise missing from None
        retire_all(hub, folder, predecessors(hub, folder, [path]))
        _take_out(hub, folder, path, None)
    return f"Removed {masked(hub, path)}. Git's history keeps what was committed of it."


def predecessors(hub: Hub, folder: str | None, paths: list[str]) -> list[str]:
    """What these memories' front matter supersedes, oldest first. Without them it would be current again."""
    current, outdated = memory.read_all(Viewer.of_owner(hub), folder)
    chain = [fact for fact in (*current, *outdated) if fact.path in paths]
    for fact in chain:
        chain += [old for old in outdated if old.name in fact.supersedes and old not in chain]
    return [old.path for old in reversed(chain) if old.path not in paths]


def retire_all(hub: Hub, folder: str | None, paths: list[str]) -> None:
    """Retire those of these memories that are still there. Hold `writable.lock`."""
    present = [path for path in paths if os.path.lexists(hub.path(path))]
    for path, target in retired_paths(hub, folder, present).items():
        retire(hub, folder, path, target)


def retired_paths(hub: Hub, folder: str | None, paths: list[str]) -> dict[str, str]:
    """Where each of these memories would go if it were retired now."""
    place, found = memory.retired_directory(folder), {}
    taken = {other.lower() for other in memory.file_times(hub, place)}
    for path in dict.fromkeys(paths):
        stem = f"{place}/{os.path.basename(path).removesuffix('.md')}"
        names = itertools.chain([f"{stem}.md"], (f"{stem}-{number}.md" for number in itertools.count(2)))
        found[path] = next(name for name in names if name.lower() not in taken)
        taken.add(found[path].lower())
    return found


def retire(hub: Hub, folder: str | None, path: str, target: str) -> None:
    """Move a memory out of the brief and the index. Hold `writable.lock`.

    Its text stays byte for byte, so it keeps its age, and two clones that retire it agree.
    """
    _take_out(hub, folder, path, writable.own_path(hub, target))


def _take_out(hub: Hub, folder: str | None, path: str, target: str | None) -> None:
    place = memory.directory(folder)
    # The file itself may be a link: removing that leaves what it points to.
    source = os.path.join(writable.own_path(hub, os.path.dirname(path)), os.path.basename(path))
    index_path = writable.own_path(hub, f"{place}/{memory.INDEX}")
    index = writable.read_exactly(index_path) if os.path.exists(index_path) else ""
    fresh_edits.mark_removal(hub, source)
    if target:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.rename(source, target)
    else:
        files.remove(source)
    if (shorter := memory_index.unlisted(index, path.removeprefix(f"{place}/"))) != index:
        fresh_edits.mark(hub, index_path)
        # Sync takes an emptied note for an accident.
        files.write_atomic(index_path, shorter if shorter.strip() else "# Memory\n")
