"""The files that search covers. This runs before every search, so it only lists and stats."""

from __future__ import annotations

import os

from hub_checks.base import config, files
from hub_checks.base.hub import Hub
from hub_checks.model.notes import access, folders

from .repos import listing

JOURNAL = "journal"
SUFFIXES = (".md", ".markdown", ".txt")
NEVER_NOTES = frozenset({"node_modules", "__pycache__"})
SKIPPED = NEVER_NOTES | {
    "_bmad", "_bmad-output", "repos", "templates", "personas", "launchd", "checks",
    "test", "tests", "dist", "build", "runs", "vendor", "target",
}  # fmt: skip
# In these, a folder called test or build is the user's own.
OWN = (*folders.KINDS, folders.ARCHIVE, "memory")


def list_sources(hub: Hub) -> dict[str, int]:
    """Each source's signature, by its path: relative inside the hub, and absolute outside it."""
    return list_notes(hub) | listing.list_sources(hub)


def list_notes(hub: Hub) -> dict[str, int]:
    """The same for the hub's own files and those that its settings add, without asking git."""
    return list_beside_journal(hub) | list_journal(hub)


def list_journal(hub: Hub, most: int = 0) -> dict[str, int]:
    """The journal's files: all of them, or those with the last `most` names."""
    found: dict[str, int] = {}
    if not os.path.islink(hub.path(JOURNAL)):
        _walk(hub.path(JOURNAL), f"{JOURNAL}/", SKIPPED, found, most)
    return found


def list_beside_journal(hub: Hub) -> dict[str, int]:
    found: dict[str, int] = {}
    _walk(hub.root, "", SKIPPED, found)
    for path in (path for pattern in patterns(hub) for path in expand(hub, pattern)):
        name = path.removeprefix(f"{hub.root}/")
        if os.path.isdir(path):
            _walk(path, "" if path == hub.root else f"{name}/", SKIPPED, found)
        elif os.path.isfile(path):
            found[name] = files.signature(path)
    return found


def patterns(hub: Hub) -> list[str]:
    values = config.load(hub).values
    return os.environ.get("AGENT_BRAIN_PATHS", "").split() or (values.brain.paths if values else [])


def expand(hub: Hub, pattern: str) -> list[str]:
    """The real paths that a pattern of sources matches. A file that is named outright may have any suffix."""
    import glob

    pattern = access.relocated(hub, os.path.expanduser(pattern))
    if os.path.exists(hub.path(pattern)):
        return [os.path.realpath(hub.path(pattern))]
    matches = (
        os.path.realpath(hub.path(match)) for match in glob.glob(pattern, root_dir=hub.root, recursive=True)
    )
    is_wanted = (lambda path: True) if os.path.splitext(pattern)[1][1:].isalnum() else _is_note_or_folder
    return sorted(path for path in matches if NEVER_NOTES.isdisjoint(path.split("/")) and is_wanted(path))


def _is_note_or_folder(path: str) -> bool:
    return path.lower().endswith(SUFFIXES) or os.path.isdir(path)


def _walk(directory: str, prefix: str, skipped: frozenset[str], found: dict[str, int], most: int = 0) -> None:
    if files.is_too_deep(directory):
        found[prefix.rstrip("/")] = files.signature(directory)
        return
    try:
        # Relative to an open directory, each stat skips the walk from the root.
        descriptor = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
    except OSError:
        return
    inner, entries = [], list(os.scandir(descriptor))
    for entry in sorted(entries, key=lambda entry: entry.name)[-most:] if most else entries:
        name = entry.name
        if name[0] == ".":
            continue
        if name.lower().endswith(SUFFIXES) and entry.is_file():
            try:
                found[prefix + name] = files.signature_of(entry.stat())
            except OSError:
                continue  # Renamed under us.
        elif name not in skipped and prefix + name != JOURNAL and entry.is_dir(follow_symlinks=False):
            inner.append(name)
    os.close(descriptor)
    for name in inner:
        is_own = not prefix and name in OWN
        _walk(f"{directory}/{name}", f"{prefix}{name}/", NEVER_NOTES if is_own else skipped, found)
