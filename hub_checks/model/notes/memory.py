"""Lasting facts: one file each in a memory/ directory, with the files that they rest on."""

from __future__ import annotations

import os

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub

from . import folders
from .privacy import Viewer

INDEX = "MEMORY.md"
# Beside memory/, where no client loads it, and every version of the hub syncs it.
RETIRED = "retired-memory"


class Memory:
    """One fact. With a `problem`, its file could not be read. Only `shown_path` may be shown."""

    def __init__(
        self,
        path: str,
        shown_path: str,
        written: float,
        description: str,
        rests_on: list[str],
        problem: str | None,
    ) -> None:
        self.path, self.shown_path, self.written = path, shown_path, written
        self.description, self.rests_on, self.problem = description, rests_on, problem


def directory(folder: str | None) -> str:
    return f"{folder}/memory" if folder else "memory"


def is_current(viewer: Viewer, path: str) -> bool:
    """Whether a note still holds. Only a memory can fail to: once it is retired, or another replaces it."""
    folder = folders.owning(path)
    inside = path.removeprefix(f"{folders.ARCHIVE}/").removeprefix(f"{folder}/")
    return not inside.startswith(f"{RETIRED}/")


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
    """A folder's memories, newest first. The files themselves are read, so the index may lack one."""
    if not viewer.sees(folder):
        return []
    hub = viewer.hub
    cache = open_cache(hub, f"memories/{folder or folders.ROOT}")
    current = {
        path: files.signature_of(status) for path, status in file_times(hub, directory(folder)).items()
    }
    records = {path: cache.get(path, signature) for path, signature in current.items()}
    if stale := [path for path, record in records.items() if record is None]:
        from . import memory_loader

        for path, record in memory_loader.load(hub, stale, INDEX).items():
            records[path] = cache.put(path, current[path], record)
    memories = [
        Memory(path, shown_path, written, *fact)
        for path, (shown_path, written, facts) in records.items()
        for fact in facts
    ]
    return sorted(memories, key=lambda memory: (-memory.written, memory.path))
