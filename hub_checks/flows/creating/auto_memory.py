"""Bringing the memory that an agent client already has into the hub. The originals stay where they are."""

import os
import tempfile
from pathlib import Path

from hub_checks.adapters import hosts
from hub_checks.base import files
from hub_checks.base.clock import DAY, is_within
from hub_checks.base.git_dirs import in_main_tree, work_tree
from hub_checks.base.hub import Hub, enclosing_hub
from hub_checks.base.records.adopted import COPIED_MEMORY
from hub_checks.flows.importing.adopt import adopt, beside, is_new
from hub_checks.model.notes import access, folders, markdown, memory, stated_dates, writable

DEFERS = b"memory owned by"


def copy_existing(hub: Hub) -> list[str]:
    """Copy the memory of the hub's root and of each checkout. Returns what the user should hear of."""
    sources: dict[str, str | None] = dict.fromkeys(_sources(hub, hub.root))
    report = []
    for folder in sorted(folders.list_folders(hub), key=lambda folder: _defers(hub, folder)):
        for checkout in access.checkouts(hub, folder).values():
            for source in _sources(hub, checkout):
                owner = sources.setdefault(source, folder)
                if owner != folder and not _defers(hub, folder):
                    report.append(f"{folder} shares {checkout} with {owner}, which gets its earlier memory")
    with COPIED_MEMORY.at(hub).edit() as copied:
        for source, scope in sources.items():
            if count := _copy(hub, Path(source), Path(hub.path(memory.directory(scope))), copied):
                report.append(f"copied {count} memory file(s) from {source} into {memory.directory(scope)}/")
    return report


def _sources(hub: Hub, directory: str) -> list[str]:
    """A repo's subdirectories and linked worktrees share the memory of its main checkout."""
    top = work_tree(directory, (hub.root, os.path.expanduser("~"))) or directory
    repos = [directory] if directory == hub.root else dict.fromkeys([in_main_tree(top), directory])
    clients = [host.wiring() for host in hosts.every()]
    found = (place for client in clients for repo in repos for place in client.memory_folders(hub, repo))
    return [place for place in found if os.path.isdir(place) and not _is_a_hubs(place)]


def _is_a_hubs(place: str) -> bool:
    """Whether it is a hub's own memory, as when this clone was copied from another."""
    real = os.path.realpath(place)
    root = enclosing_hub(real)
    return root is not None and (os.path.dirname(real) == root or bool(folders.owning(real[len(root) + 1 :])))


def _copy(hub: Hub, source: Path, target: Path, copied: dict[str, str]) -> int:
    count = 0
    for path in sorted(filter(Path.is_file, source.rglob("*"))):
        if os.access(path, os.R_OK) and is_new(copied, str(path), path.read_bytes()):
            count += _adopt_note(hub, path, target / path.relative_to(source)) is not None
    return count


def _adopt_note(hub: Hub, path: Path, place: Path) -> Path | None:
    """Copy a memory with its secrets masked, and with its date written in, which git would not keep."""
    try:
        text = writable.masked(hub, writable.read_exactly(str(path)), [])
    except files.Unreadable:
        return adopt(path, place, beside(place))
    fields, body = markdown.split_front_matter(text)
    if any(_body(other) == body.strip() for other in (place, beside(place))):
        return None  # Another machine has brought it, with a date of its own.
    when = path.stat().st_mtime
    is_fact = path.suffix == ".md" and path.name != memory.INDEX
    if is_fact and "modified" not in fields and not is_within(when, DAY):
        text = stated_dates.with_date(text, when)
    with tempfile.TemporaryDirectory() as scratch:
        prepared = Path(scratch, path.name)
        prepared.write_bytes(text.encode())
        os.utime(prepared, (when, when))
        return adopt(prepared, place, beside(place))


def _body(path: Path) -> str | None:
    """A note without its front matter; None if that is all there is, or if it cannot be read."""
    try:
        return markdown.split_front_matter(writable.read_exactly(str(path)))[1].strip() or None
    except (FileNotFoundError, files.Unreadable):
        return None


def _defers(hub: Hub, folder: str) -> bool:
    path = Path(hub.path(folder, access.FILE))
    return path.is_file() and DEFERS in path.read_bytes().lower()
