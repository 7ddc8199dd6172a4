"""Merging two commits path by path. An edit follows a note or folder that the other side moved."""

from collections.abc import Container

from hub_checks.base import objects
from hub_checks.base.hub import ANSWERS
from hub_checks.base.objects import Entry

from . import concurrent_updates, file_merge, moves

FILES = (objects.PLAIN, objects.EXECUTABLE)


def merge(repo: str, base: str, ours: str, theirs: str, keep_apart: Container[str] = ()) -> str:
    """The merged tree. Where one file cannot hold both, theirs keeps the name and ours becomes a copy."""
    mine, other = objects.diff(repo, base, ours), objects.diff(repo, base, theirs)
    edits = (
        concurrent_updates.settle(repo, base, ours, theirs) if ANSWERS in mine and ANSWERS in other else {}
    )
    if not all(new for _, new in (*mine.values(), *other.values())):
        base, ours = moves.follow(repo, base, theirs, ours, keep_apart)
        base, theirs = moves.follow(repo, base, ours, theirs, keep_apart)
        mine, other = objects.diff(repo, base, ours), objects.diff(repo, base, theirs)
    their_files = {path for path, (_, new) in other.items() if new}
    their_directories = {parent for path in their_files for parent in _parents(path)}
    for path, (old, new) in mine.items():
        their_entry = other.get(path, (old, old))[1]
        if path in edits:
            continue
        if new == their_entry or (new is None and path in other):
            continue  # Delete against edit keeps the edit.
        if new and (path in their_directories or not their_files.isdisjoint(_parents(path))):
            edits |= _as_copy(repo, path, new, beside=False)
        elif new is None or their_entry is None or path not in other:
            edits[path] = new
        else:
            merged = None if path in keep_apart else _merge_file(repo, path, old, new, their_entry)
            edits |= {path: merged} if merged else _as_copy(repo, path, new)
    return objects.edit_tree(repo, theirs, edits)


def _merge_file(repo: str, path: str, old: Entry, ours: tuple[str, str], theirs: tuple[str, str]) -> Entry:
    if not all(entry[0] in FILES for entry in (old, ours, theirs) if entry):
        return None
    data = objects.read(repo, [entry[1] for entry in (old, ours, theirs) if entry])
    merged = file_merge.merge(path, data[old[1]] if old else None, data[ours[1]], data[theirs[1]])
    mode = theirs[0] if old and ours[0] == old[0] else ours[0]
    return None if merged is None else (mode, objects.write(repo, merged))


def _as_copy(repo: str, path: str, entry: tuple[str, str], beside: bool = True) -> dict[str, Entry]:
    mode, oid = entry
    content = f"{oid}\n".encode() if mode == objects.SUBMODULE else objects.read(repo, [oid])[oid]
    return {file_merge.copy_path(path, content, beside): (objects.PLAIN, objects.write(repo, content))}


def _parents(path: str) -> list[str]:
    return [path[:at] for at, letter in enumerate(path) if letter == "/"]
