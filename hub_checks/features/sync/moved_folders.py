"""Taking in a folder that another clone has renamed, archived or deleted, with no half left behind."""

import contextlib
import os
import time
from collections.abc import Container, Iterator

from hub_checks.base import files, objects
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.base.records.sync import MOVED_FOLDERS, MovedFolder
from hub_checks.base.schema import Struct
from hub_checks.model.notes import folders

from . import kinds, moves, overlooked, work_tree

REMEMBERED_SECONDS = 7 * DAY
# bin/new writes it, and an editor's late save does not.
RULES = "AGENTS.md"


class Incoming(Struct):
    """Incoming changes, with the rules and scripts of folders that are gone taken out."""

    rest: objects.Changes
    # They go where their folder goes, as this clone has them. Any change to them is in `rest`.
    carried: dict[str, objects.Entry] = {}
    # A folder goes whole or not at all.
    blocked: list[str] = []


def separate(hub: Hub, ours: str, changes: objects.Changes, in_use: Container[str]) -> Incoming:
    incoming, moved = Incoming(dict(changes)), moves.moved_folders(hub.root, ours, changes)
    for source in moves.gone_folders(hub.root, ours, changes):
        paths = [path for path in changes if moves.place_of(path) in (source, moved.get(source, source))]
        if any(path in in_use or work_tree.is_obstructed(hub, path, not changes[path][0]) for path in paths):
            incoming.blocked += paths
            incoming.rest = {path: pair for path, pair in incoming.rest.items() if path not in paths}
            continue
        for path in paths:
            if (old := changes[path][0]) and not kinds.is_note(path, old):
                incoming.carried[path] = incoming.rest.pop(path)[1]
                if source in moved:
                    _carry(incoming, moves.relocated(path, moved), old)
        agent = folders.agent_file(source)
        if agent in incoming.rest and not changes[agent][1] and agent not in in_use:
            incoming.carried[agent] = incoming.rest.pop(agent)[1]
    return incoming


def _carry(incoming: Incoming, path: str, entry: objects.Entry) -> None:
    incoming.carried[path] = entry
    if (new := incoming.rest.pop(path, (None, None))[1]) != entry:
        incoming.rest[path] = entry, new


def remember(hub: Hub, before: str, changes: objects.Changes) -> None:
    """Record the folders that these changes have moved, and bring along what they left behind."""
    if moved := moves.moved_folders(hub.root, before, changes):
        with MOVED_FOLDERS.at(hub).edit() as record:
            for move in record.values():
                move.to = moved.get(move.to, move.to)
            record |= {source: MovedFolder(to, before, time.time()) for source, to in moved.items()}
        gather_strays(hub)


def gather_strays(hub: Hub) -> None:
    """Bring along what is still at a moved folder's old place: ignored files, and an editor's late save."""
    record = MOVED_FOLDERS.at(hub).read_or_empty()
    current = {
        source: move
        for source, move in record.items()
        if time.time() - move.at < REMEMBERED_SECONDS
        and os.path.isdir(hub.path(move.to))
        and not _is_in_use_again(hub, source)
    }
    if current != record:
        MOVED_FOLDERS.at(hub).write(current)
    for source, move in current.items():
        if os.path.isdir(hub.path(source)) and objects.describe(hub.root, [move.before]):
            _gather(hub, source, move.to, move.before)


def _is_in_use_again(hub: Hub, source: str) -> bool:
    """A new folder that another clone has made arrives without its rules, which wait for the owner."""
    return os.path.exists(hub.path(source, RULES)) or (
        os.path.isdir(hub.path(source)) and bool(moves.tracked(hub.root, "HEAD", [source]))
    )


def _gather(hub: Hub, source: str, target: str, before: str) -> None:
    strays = {path: moves.relocated(path, {source: target}) for path in _files_under(hub, source)}
    tracked = moves.tracked(hub.root, before, [source])
    bases = moves.read_small(hub.root, map(tracked.get, strays))
    ignored = overlooked.ignored(hub, [*strays, *strays.values()])
    for path, new_path in strays.items():
        entry = tracked.get(path)
        # What cannot be moved stays, and sync treats it as any new file.
        with contextlib.suppress(OSError, files.Unreadable):
            if path in ignored and new_path not in ignored:
                continue  # Moving it would publish it.
            if not os.path.lexists(hub.path(new_path)):
                os.makedirs(os.path.dirname(hub.path(new_path)), exist_ok=True)
                os.rename(hub.path(path), hub.path(new_path))
            elif path not in ignored and path.lower().endswith(kinds.TEXT):
                saved = files.read_bytes(hub.path(path))
                work_tree.change(hub, new_path, bases.get(entry[1]) if entry else None, saved)
                work_tree.change(hub, path, saved, None)
    for directory, _, _ in os.walk(hub.path(source), topdown=False):
        with contextlib.suppress(OSError):
            os.rmdir(directory)


def _files_under(hub: Hub, place: str) -> Iterator[str]:
    """A checkout of someone's code stays where it is."""
    for directory, subdirectories, names in os.walk(hub.path(place)):
        if ".git" in (*subdirectories, *names):
            subdirectories.clear()
        else:
            yield from (os.path.relpath(os.path.join(directory, name), hub.root) for name in names)
