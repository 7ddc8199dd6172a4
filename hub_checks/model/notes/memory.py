"""Lasting facts: one file each in a memory/ directory, with the files that they rest on."""

from __future__ import annotations

import os

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub

from . import folders
from .privacy import Viewer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

INDEX = "MEMORY.md"
# Beside memory/, where no client loads it, and every version of the hub syncs it.
RETIRED = "retired-memory"


class Memory:
    """One fact. With a `problem`, its file could not be read. Only `shown_path` may be shown."""

    # Most memories have none of these, and what they lack is not stored.
    problem: str | None = None
    description = ""
    # How its text starts, which is what it is compared by.
    gist = ""
    # What it cites, with the fingerprint of each if it has them; or else the files that its text names.
    rests_on: Sequence[str] = ()
    fingerprints: Sequence[str] = ()
    named: Sequence[str] = ()
    # The names of other memories, as its front matter gives them.
    supersedes: Sequence[str] = ()
    agrees_with: Sequence[str] = ()
    is_outdated = False

    path: str
    shown_path: str
    # Its file's name without .md.
    name: str
    # Tells it from the other facts that are typed into one index.
    key: str
    written: float
    signature: int

    def __init__(self, fields: dict[str, object]) -> None:
        self.__dict__ = fields


def directory(folder: str | None) -> str:
    return f"{folder}/memory" if folder else "memory"


def retired_directory(folder: str | None) -> str:
    return f"{folder}/{RETIRED}" if folder else RETIRED


def is_current(viewer: Viewer, path: str) -> bool:
    """Whether a note still holds. Only a memory can fail to: once it is retired, or another supersedes it."""
    retired = f"{retired_directory(folders.owning(path))}/"
    return not (path.removeprefix(f"{folders.ARCHIVE}/").startswith(retired) or superseded(viewer, [path]))


def superseded(viewer: Viewer, paths: list[str]) -> set[str]:
    """Which of these notes are memories that front matter has taken out of the brief."""
    owners = {path: folders.owning(path) for path in paths}
    scopes = {folder for path, folder in owners.items() if path.startswith(f"{directory(folder)}/")}
    return {memory.path for folder in scopes for memory in read_all(viewer, folder)[1]} & owners.keys()


def file_times(hub: Hub, place: str) -> dict[str, os.stat_result]:
    """The Markdown files in and under a memory directory. This runs for all of them on every prompt."""
    try:
        # Relative to an open directory, each stat skips the walk from the root.
        descriptor = os.open(f"{hub.root}/{place}", os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        return {}
    found = {place: os.fstat(descriptor)} if files.is_too_deep(f"{hub.root}/{place}") else {}
    for entry in () if found else os.scandir(descriptor):
        if (name := entry.name)[0] == ".":
            continue
        if name[-3:] == ".md":
            try:
                found[f"{place}/{name}"] = entry.stat()
            except OSError:
                continue  # Renamed under us, or a link to nothing.
        elif entry.is_dir(follow_symlinks=False):
            found |= file_times(hub, f"{place}/{name}")
    os.close(descriptor)
    return found


def changed_between(hub: Hub, folder: str | None, start: int, end: int) -> set[str]:
    """The memories that changed from `start` to `end`, which are in the file system's nanoseconds."""
    found = file_times(hub, directory(folder))
    return {path for path, status in found.items() if start <= status.st_ctime_ns <= end}


def read_memories(viewer: Viewer, folder: str | None) -> list[Memory]:
    """A folder's current memories, newest first. The files themselves are read, so the index may lack one."""
    return read_all(viewer, folder)[0]


def read_all(viewer: Viewer, folder: str | None) -> tuple[list[Memory], list[Memory]]:
    """The current memories, and those that their own or another's front matter says are superseded."""
    if not viewer.sees(folder):
        return [], []
    hub = viewer.hub
    cache = open_cache(hub, f"memories/{folder or folders.ROOT}")
    current = {
        path: files.signature_of(status) for path, status in file_times(hub, directory(folder)).items()
    }
    records = {path: cache.get(path, signature) for path, signature in current.items()}
    if stale := {path: current[path] for path, record in records.items() if record is None}:
        from . import memory_loader

        for path, record in memory_loader.load(hub, stale, INDEX).items():
            records[path] = cache.put(path, current[path], record)
    memories = [Memory(fields) for facts in records.values() for fields in facts]
    memories.sort(key=lambda memory: (-memory.written, memory.path))
    # The newest speaks first, so of two that supersede each other it stays. An ended one revives nothing.
    kept, ended = set(), set[str]()
    for memory in memories:
        if memory.supersedes:
            if memory.name not in ended:
                kept.add(memory.name)
            ended.update(name for name in memory.supersedes if name not in kept)
    outdated = [memory for memory in memories if memory.is_outdated or memory.name in ended]
    return [memory for memory in memories if memory not in outdated] if outdated else memories, outdated
