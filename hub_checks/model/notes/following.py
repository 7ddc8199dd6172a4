"""Following what a memory cites through a repo's edits, moves and renames."""

from __future__ import annotations

import os

from hub_checks.base import git
from hub_checks.base.git_dirs import work_tree
from hub_checks.base.hub import Hub
from hub_checks.base.last_change import changed_at

from .citations import Citation, Places
from .fingerprints import WHOLE, Source
from .memory import Memory

HOLDS, CHANGED, GONE = "", "changed since", "not found"
MOST_FILES = 200
# Shorter code than this may turn up in another file by chance.
LEAST_MOVED = 30


def baseline(hub: Hub, places: Places, memory: Memory, citation: Citation) -> str:
    """The fingerprint of what a memory cited when it was written. Empty if that cannot be told."""
    path = places.find(citation.file)
    if path and changed_at(hub, [path]).get(path, 0) <= memory.written:
        source: Source | None = Source(path)
    else:
        versions = (
            _as_it_was(option, memory.written)
            for option in ([path] if path else places.candidates(citation.file))
        )
        source = next(filter(None, versions), None)
    return (source.fingerprint(citation, memory.gist) or source.whole()) if source else ""


def follow(places: Places, citation: Citation, fingerprint: str, written: float) -> tuple[str, str, str]:
    """What became of it, the file that it is in now, and how to cite it there."""
    path = places.find(citation.file)
    if path and (lines := Source(path).find(fingerprint)):
        return HOLDS, path, str(_moved(citation, citation.file, lines, fingerprint))
    renamed, edited = "", list[str]()
    for old in [path] if path else places.candidates(citation.file):
        if fingerprint and not renamed and not (path and fingerprint[0] == WHOLE):
            renamed, more = _changes_since(old, written)
            edited += more
    size = sum(int(mark[1:].partition(".")[0]) for mark in fingerprint.split("+") if mark)
    others = edited[:MOST_FILES] if size >= LEAST_MOVED or not path else []
    for other in filter(None, [renamed, *others]):
        if lines := Source(other).find(fingerprint):
            return HOLDS, other, str(_moved(citation, places.name_of(other), lines, fingerprint))
    if renamed and not path:
        return CHANGED, renamed, str(Citation(places.name_of(renamed), symbol=citation.symbol))
    return CHANGED if path else GONE, path, str(citation)


def _moved(citation: Citation, file: str, lines: tuple[int, int], fingerprint: str) -> Citation:
    # Code that was there several times cannot be told from its copies.
    is_known = citation.lines and fingerprint[0] != WHOLE and fingerprint.endswith(".1")
    return Citation(file, lines if is_known else citation.lines, citation.symbol)


def _commit_at(path: str, when: float) -> tuple[str, str]:
    """The repo around a path, and its last commit before a time. Empty if there is none."""
    top = work_tree(os.path.dirname(path))
    before = f"--before=@{int(when)} +0000"
    return top or "", (top and git.glean(top, "rev-list", "-1", "--first-parent", before, "HEAD", "--")) or ""


def _as_it_was(path: str, when: float) -> Source | None:
    top, commit = _commit_at(path, when)
    text = git.glean(top, "cat-file", "blob", f"{commit}:{os.path.relpath(path, top)}") if commit else None
    return None if text is None else Source(path, f"{text}\n")


def _changes_since(path: str, when: float) -> tuple[str, list[str]]:
    """What a file has been renamed to, and the other files of its kind that have been written to."""
    top, commit = _commit_at(path, when)
    if not top:
        return "", []
    name, renamed = os.path.relpath(path, top), ""
    listing = git.glean(top, "diff", "--name-status", "-z", "-M", "--diff-filter=AMR", commit or "HEAD", "--")
    fields, names = iter((listing or "").split("\0")), []
    for status in filter(None, fields):
        old = next(fields) if status[0] == "R" else ""
        names.append(next(fields))
        renamed = names[-1] if old == name else renamed
    names += (git.glean(top, "ls-files", "-z", "--others", "--exclude-standard") or "").split("\0")
    base, suffix = os.path.basename(name), os.path.splitext(name)[1]
    alike = [other for other in names if other and other != name and os.path.splitext(other)[1] == suffix]
    alike.sort(
        key=lambda other: (os.path.basename(other) != base, os.path.dirname(other) != os.path.dirname(name))
    )
    return renamed and os.path.join(top, renamed), [os.path.join(top, other) for other in alike]
