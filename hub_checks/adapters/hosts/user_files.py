"""Changing a client's config files so that the change can be taken back exactly."""

import contextlib
import hashlib
import os
import re
import stat
from dataclasses import dataclass

from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.records.connections import Trace

from . import entries
from .entries import Entry

LARGEST = 50_000_000
STRING = r'("(?:\\.|[^"\\])*")'
COMMENT, TRAILING_COMMA = r"//[^\n]*|/\*.*?\*/", r",(?=\s*[}\]])"
# The whole text of a file of our own, or our entries in one of the user's.
Wanted = str | list[Entry]


@dataclass
class Change:
    """One file's text before and after. None stands for no file, and for nothing left to undo."""

    path: str
    before: str | None
    after: str | None
    trace: Trace | None


def plan(path: str, wanted: Wanted | None, trace: Trace | None) -> Change:
    """Work out a change, or with nothing wanted its undoing. One bad file can then stop them all."""
    before = read(path)
    if isinstance(wanted, str):
        return Change(path, before, wanted, Trace(is_own=True))
    if wanted is None:
        return Change(path, before, _without_ours(path, before, trace), None)
    earlier = trace or Trace()
    after, added, made = editor(path).put(before or "", wanted, _added(earlier))
    if trace and after == before:
        return Change(path, before, after, trace)
    base = _without_ours(path, before, earlier)
    containers = earlier.containers + [keys for keys in made if keys not in earlier.containers]
    trace = Trace(False, base is None, list(added), containers, _digest(after))
    if _without_ours(path, after, trace) != base:
        trace.original = base
    return Change(path, before, after, trace)


def editor(path: str) -> entries.JsonEditor:
    if not path.endswith(".toml"):
        return entries.JsonEditor(path)
    from .toml_entries import TomlEditor  # Slow to load, and few clients keep TOML.

    return TomlEditor(path)


def carry_out(change: Change) -> None:
    if change.after is None:
        files.remove(change.path)
    elif change.after != change.before:
        mode = 0o600 if change.before is None else stat.S_IMODE(os.stat(change.path).st_mode)
        files.write_atomic(change.path, change.after, mode, durable=True)
        os.chmod(change.path, mode)


def read(path: str) -> str | None:
    """A file's text with its line ends and any BOM, which `files.read_text` would drop."""
    try:
        files.read_text(path, limit=LARGEST)
    except FileNotFoundError:
        return None
    with open(path, encoding="utf-8", newline="") as file:
        return file.read()


def require_free_name(path: str, table: str, name: str) -> None:
    """Refuse if a JSON file that we only read has that entry. It may have comments and trailing commas."""
    text = read(path) or ""
    for extra in (COMMENT, TRAILING_COMMA):
        text = re.sub(f"(?s){STRING}|{extra}", lambda found: found[1] or "", text)
    if name in (editor(path).parse(text).get(table) or {}):
        raise entries.name_taken(path, [table, name])


def require_writable(change: Change) -> None:
    place = change.path
    while not os.path.exists(place):
        place = os.path.dirname(place)
    if change.after != change.before and not os.access(place, os.W_OK):
        raise HubError(f"{place} is read-only, so nothing was changed", next_step="make it writable")


def missing_folders(path: str) -> list[str]:
    parent = os.path.dirname(path)
    return [] if os.path.exists(parent) else [*missing_folders(parent), parent]


def remove_empty(folders: list[str]) -> None:
    for folder in sorted(folders, reverse=True):
        with contextlib.suppress(OSError):
            os.rmdir(folder)


def _without_ours(path: str, text: str | None, trace: Trace | None) -> str | None:
    if text is None or trace is None:
        return text
    if trace.is_own:
        return None
    if trace.digest == _digest(text) and (trace.is_new or trace.original is not None):
        return trace.original
    rest = editor(path).take_out(text, _added(trace), trace.containers)
    return None if trace.is_new and rest.strip() in ("", "{}") else rest


def _added(trace: Trace) -> list[Entry]:
    return [Entry(*row) for row in trace.added]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
