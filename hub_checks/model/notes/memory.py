"""Lasting facts: one file each in a memory/ directory, with the files that they rest on."""

from __future__ import annotations

import os

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub

from . import access, folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

INDEX = "MEMORY.md"
RESTS_ON_KEYS = ("rests_on", "depends_on", "files")


class Memory:
    def __init__(self, path: str, record: dict[str, Any]) -> None:
        self.path = path
        self.shown_path: str = record["shown_path"]
        self.description: str = record.get("description", "")
        self.written: float = record.get("written", 0.0)
        self.rests_on: list[str] = record.get("rests_on", [])
        self.problem: str | None = record.get("problem")


def directory(folder: str | None) -> str:
    return f"{folder}/memory" if folder else "memory"


def file_times(hub: Hub, place: str) -> dict[str, os.stat_result]:
    """The Markdown files in and under a memory directory. This runs for all of them on every prompt."""
    try:
        # Relative to an open directory, each stat skips the walk from the root.
        descriptor = os.open(f"{hub.root}/{place}", os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        return {}
    found = {place: os.fstat(descriptor)} if files.is_too_deep(f"{hub.root}/{place}") else {}
    for entry in () if found else os.scandir(descriptor):
        if entry.name[-3:] == ".md" and entry.name[0] != ".":
            try:
                found[f"{place}/{entry.name}"] = entry.stat()
            except OSError:
                continue  # Renamed under us, or a link to nothing.
        elif entry.name[0] != "." and entry.is_dir(follow_symlinks=False):
            found |= file_times(hub, f"{place}/{entry.name}")
    os.close(descriptor)
    return found


def changed_between(hub: Hub, folder: str | None, start: int, end: int) -> set[str]:
    """The memories that changed from `start` to `end`, which are in the file system's nanoseconds."""
    found = file_times(hub, directory(folder))
    return {path for path, status in found.items() if start <= status.st_ctime_ns <= end}


def read_memories(hub: Hub, folder: str | None) -> list[Memory]:
    """Newest first. Read from the files themselves, so a fact that the index lacks is still found."""
    cache = open_cache(hub, f"memory/{folder or folders.ROOT}")
    current = {
        path: files.signature_of(status) for path, status in file_times(hub, directory(folder)).items()
    }
    records = {path: cache.get(path, signature) for path, signature in current.items()}
    if stale := [path for path, record in records.items() if record is None]:
        from hub_checks.base.last_change import changed_at
        from hub_checks.scanner.cached import masked

        times = changed_at(hub, [hub.path(path) for path in stale])
        for path in stale:
            about = {"written": times.get(hub.path(path), 0.0), "shown_path": masked(hub, path)}
            record = [fact | about for fact in _read(hub, path)]
            records[path] = cache.put(path, current[path], record)
    memories = [Memory(path, fact) for path, facts in records.items() for fact in facts]
    return sorted(memories, key=lambda memory: (-memory.written, memory.path))


def doubts(hub: Hub, folder: str | None, memories: list[Memory]) -> dict[str, str]:
    """For each memory whose files have changed since it was written, what happened to them."""
    resting = [memory for memory in memories if memory.rests_on]
    if not resting:
        return {}
    from hub_checks.base.last_change import changed_at

    checkouts: dict[str, str] = {}
    for each in [folder] if folder else folders.list_folders(hub):
        checkouts |= access.checkouts(hub, each)
    located = {name: locate(hub, folder, checkouts, name) for memory in resting for name in memory.rests_on}
    times = changed_at(hub, [path for path in located.values() if path])
    found = {}
    for memory in resting:
        changed = [name for name in memory.rests_on if times.get(located[name], 0) > memory.written]
        missing = [name for name in memory.rests_on if not located[name]]
        notes = [
            f"{', '.join(names)} {what}"
            for names, what in ((changed, "changed since"), (missing, "not found"))
            if names
        ]
        if notes:
            found[memory.path] = "; ".join(notes)
    return found


def locate(hub: Hub, folder: str | None, checkouts: dict[str, str], name: str) -> str:
    """`repo:path`, or a path in a checkout, the folder or the hub. A trailing `:line` is ignored."""
    if name.rpartition(":")[2].replace("-", "").isdecimal():
        name = name.rpartition(":")[0]
    repo, _, inside = name.partition(":")
    candidates = [
        os.path.join(path, inside)
        for full, path in checkouts.items()
        if repo in (full, full.rpartition("/")[2])
    ]
    bases = [*checkouts.values(), hub.path(folder or ""), hub.root, hub.path(directory(folder))]
    candidates += [os.path.join(base, os.path.expanduser(name)) for base in bases]
    return next((os.path.normpath(path) for path in candidates if os.path.exists(path)), "")


def _read(hub: Hub, path: str) -> list[dict[str, Any]]:
    from hub_checks.scanner.cached import masked

    from . import markdown
    from .masking import read_masked

    try:
        fields, body = markdown.split_front_matter(read_masked(hub, path))
    except FileNotFoundError:
        return []
    except files.Unreadable as error:
        return [{"problem": f"{masked(hub, path)} {error.cause}"}]
    lines = [(_words(line), in_code) for line, in_code in markdown.lines(body) if not markdown.is_rule(line)]
    prose = [line for line, in_code in lines if line and not in_code]
    if path.endswith(f"/{INDEX}"):
        # Facts typed straight into the index; its links are to files that speak for themselves.
        facts = (line.lstrip("-*+ ") for line in prose if line[0] != "#")
        return [{"description": fact} for fact in facts if fact and not _is_link(hub, path, fact)]
    properties = [f"{name}: {_joined(value)}" for name, value in fields.items() if value]
    starts = [fields.get("description"), *prose[:1], *(line for line, _ in lines), "; ".join(properties)]
    rests_on = next((fields[key] for key in RESTS_ON_KEYS if key in fields), [])
    names = markdown.split_list(rests_on) if isinstance(rests_on, str) else rests_on
    return [
        {
            "description": _joined(next(filter(None, starts), "")).lstrip("# ")[:400],
            "rests_on": [_link_target(name) for name in names],
        }
    ]


def _words(line: str) -> str:
    """Without the marks of a quote or callout."""
    from . import markdown

    line = markdown.unquoted(line).strip()
    return callout[1] if (callout := markdown.callout(line)) else line


def _joined(value: str | list[str]) -> str:
    return value if isinstance(value, str) else ", ".join(value)


def _is_link(hub: Hub, index: str, line: str) -> bool:
    """Whether a line of the index only points to a memory's file."""
    if line.startswith("[["):
        return os.path.isfile(hub.path(os.path.dirname(index), _link_target(line.partition("]]")[0])))
    return ".md)" in line or ".md>)" in line or ".md" in line.split()[0]


def _link_target(name: str) -> str:
    """The file that a wikilink means. Any other name stays as it is."""
    if not name.startswith("[["):
        return name
    target = name.strip("[]").partition("|")[0].partition("#")[0]
    return target if os.path.splitext(target)[1] else f"{target}.md"
