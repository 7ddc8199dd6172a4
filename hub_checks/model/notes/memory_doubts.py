"""Why a memory may no longer hold: the code that it rests on has changed, or another memory contradicts it.

Answers are kept until a memory or a file changes, so most hooks only look at the files' times.
"""

from __future__ import annotations

import os
import time

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.git_dirs import in_main_tree
from hub_checks.base.hub import Hub

from . import access, folders
from .memory import Memory, read_memories
from .privacy import Viewer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

# A hook follows code for this long and compares this many new memories. The next one goes on from there.
HOOK_SECONDS, HOOK_MEMORIES = 0.25, 100
UNCHECKED = "not checked yet"
CONTRADICTION = "changed"


class Support:
    """One thing that a memory rests on: what became of it, its file, and how it would be cited now."""

    def __init__(self, cited: str, trouble: str, path: str, now: str) -> None:
        self.cited, self.trouble, self.path, self.now = cited, trouble, path, now


class Pair:
    """Two memories that contradict or repeat each other, and the clause of each that shows it."""

    def __init__(self, kind: str, older: Memory, newer: Memory, clauses: dict[str, str]) -> None:
        self.is_contradiction, self.older, self.newer = kind == CONTRADICTION, older, newer
        self.older_clause, self.newer_clause = clauses[older.key], clauses[newer.key]


def resting_on(viewer: Viewer, folder: str | None, path: str) -> list[Memory]:
    """The current memories of a folder and of the hub that rest on the file at an absolute path."""
    wanted, found = in_main_tree(os.path.realpath(path)), []
    for scope in dict.fromkeys([folder, None]):
        memories = read_memories(viewer, scope)
        resting = supports(viewer.hub, scope, memories)
        for memory in memories:
            paths = (
                os.path.realpath(support.path) for support in resting.get(memory.path, ()) if support.path
            )
            if wanted in map(in_main_tree, paths):
                found.append(memory)
    return found


def doubts(hub: Hub, folder: str | None, memories: list[Memory], is_hurried: bool = True) -> dict[str, str]:
    """For each memory whose code has changed since it was written, what happened to that."""
    found = {}
    for path, resting in supports(hub, folder, memories, is_hurried).items():
        by_trouble: dict[str, list[str]] = {}
        for support in resting:
            if support.trouble:
                by_trouble.setdefault(support.trouble, []).append(support.now)
        if by_trouble:
            found[path] = "; ".join(f"{', '.join(names)} {trouble}" for trouble, names in by_trouble.items())
    return found


def supports(
    hub: Hub, folder: str | None, memories: list[Memory], is_hurried: bool = True
) -> dict[str, list[Support]]:
    """What each memory rests on, by its path. One that cites nothing rests on the code that it names."""
    resting = [memory for memory in memories if memory.rests_on or memory.named]
    if not resting:
        return {}
    checkouts: dict[str, str] = {}
    for place in [folder] if folder else folders.list_folders(hub):
        checkouts |= access.checkouts(hub, place)
    cache, deadline = open_cache(hub, f"doubts/{folder or folders.ROOT}"), time.monotonic() + HOOK_SECONDS
    if cache.earlier("") != checkouts:
        cache.entries = {key: entry for key, entry in cache.entries.items() if key == "pairs"}
        cache.put("", 0, checkouts)
    found: dict[str, list[Support]] = {}
    signatures: dict[str, int] = {}
    for memory in resting:
        # The fingerprints, the signature of each file that the answer depends on, and the answer.
        fingerprints, watched, rows = cache.get(memory.path, memory.signature) or ([], {"": -1}, [])
        signatures |= {path: files.signature(path) for path in watched if path not in signatures}
        if any(signatures[path] != signature for path, signature in watched.items()):
            if is_hurried and time.monotonic() > deadline:
                rows = [(cited, UNCHECKED, "", cited) for cited in memory.rests_on]
            else:
                checked = _checks().check_code(hub, folder, checkouts, memory, fingerprints)
                rows = cache.put(memory.path, memory.signature, checked)[2]
        found[memory.path] = [Support(*row) for row in rows]
    return found


def pairs(hub: Hub, folder: str | None, memories: list[Memory], is_hurried: bool = True) -> list[Pair]:
    """The pairs among the memories that a folder's brief shows: its own, and the hub's."""
    by_key = {memory.key: memory for memory in memories if memory.gist}
    if len(by_key) < 2:
        return []
    name = folder or folders.ROOT
    cache, versions = open_cache(hub, f"doubts/{name}"), {key: fact.signature for key, fact in by_key.items()}
    known, rows = cache.earlier("pairs") or (dict[str, int](), [])
    if known != versions:
        same = {key for key in versions if known.get(key) == versions[key]}
        put_off = [key for key in versions if key not in same][HOOK_MEMORIES:] if is_hurried else []
        for key in put_off:
            del versions[key]
        rows = [row for row in rows if same.issuperset(row[1])]
        rows += _checks().compare(
            open_cache(hub, f"statements/{name}"), {key: by_key[key] for key in versions}, same
        )
        cache.put("pairs", 0, (versions, rows))
    found = []
    for kind, clauses in rows:
        older, newer = sorted(
            (by_key[key] for key in clauses), key=lambda memory: (memory.written, memory.key)
        )
        if older.name not in newer.agrees_with and newer.name not in older.agrees_with:
            found.append(Pair(kind, older, newer, clauses))
    return found


def uncompared(hub: Hub, folder: str | None, memories: list[Memory]) -> int:
    """How many of these memories `pairs` has put off."""
    if len(memories) <= HOOK_MEMORIES:
        return 0
    known = (open_cache(hub, f"doubts/{folder or folders.ROOT}").earlier("pairs") or [{}])[0]
    return sum(known.get(memory.key) != memory.signature for memory in memories if memory.gist)


def _checks() -> ModuleType:
    from . import memory_checks

    return memory_checks
