"""Bringing the memory that Claude Code already has into the hub. The originals are left where they are."""

import os
from pathlib import Path

from hub_checks.adapters.hosts.claude import install, settings
from hub_checks.base.git_dirs import common_dir, git_dir
from hub_checks.base.hub import Hub, enclosing_hub
from hub_checks.base.records.adopted import COPIED_MEMORY
from hub_checks.flows.importing.adopt import adopt, beside, is_new
from hub_checks.model.notes import access, folders, memory

DEFERS = b"memory owned by"


def copy_existing(hub: Hub) -> list[str]:
    """Copy the memory of the hub's root and of each checkout. Returns what the user should hear of."""
    earlier = settings.read(hub.path(settings.LOCAL)).get(settings.MEMORY_KEY)
    sources: dict[str, str | None] = dict.fromkeys(install.default_memory_dirs(hub, hub.root))
    if isinstance(earlier, str) and os.path.isabs(os.path.expanduser(earlier)):
        sources[os.path.expanduser(earlier)] = None
    report = []
    for folder in sorted(folders.list_folders(hub), key=lambda folder: _defers(hub, folder)):
        for checkout in access.checkouts(hub, folder).values():
            for source in install.default_memory_dirs(hub, _main_checkout(checkout)):
                owner = sources.setdefault(source, folder)
                if owner != folder and os.path.isdir(source) and not _defers(hub, folder):
                    report.append(f"{folder} shares {checkout} with {owner}, which gets its earlier memory")
    with COPIED_MEMORY.at(hub).edit() as copied:
        for source, scope in sources.items():
            if count := _copy(Path(source), Path(hub.path(memory.directory(scope))), copied):
                report.append(f"copied {count} memory file(s) from {source} into {memory.directory(scope)}/")
    return report


def _copy(source: Path, target: Path, copied: dict[str, str]) -> int:
    if enclosing_hub(str(source.resolve().parent)) == str(source.resolve().parent):
        return 0  # A hub's own memory, as when this clone was copied from another.
    count = 0
    for path in sorted(filter(Path.is_file, source.rglob("*"))):
        if is_new(copied, str(path), path.read_bytes()):
            place = target / path.relative_to(source)
            count += adopt(path, place, beside(place)) is not None
    return count


def _main_checkout(checkout: str) -> str:
    """Linked worktrees share the main checkout's memory."""
    own = git_dir(checkout)
    return os.path.dirname(common_dir(own)) if own and common_dir(own) != own else checkout


def _defers(hub: Hub, folder: str) -> bool:
    path = Path(hub.path(folder, access.FILE))
    return path.is_file() and DEFERS in path.read_bytes().lower()
