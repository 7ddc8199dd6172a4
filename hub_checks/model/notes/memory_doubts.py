"""Which memories rest on files that have changed since they were written."""

import os

from hub_checks.base.git_dirs import in_main_tree
from hub_checks.base.hub import Hub
from hub_checks.base.last_change import changed_at

from . import access, folders
from .memory import Memory, directory, read_memories
from .privacy import Viewer


def resting_on(viewer: Viewer, folder: str | None, path: str) -> list[Memory]:
    """The current memories of a folder and of the hub that rest on the file at an absolute path."""
    hub, wanted, found = viewer.hub, in_main_tree(os.path.realpath(path)), []
    for scope in dict.fromkeys([folder, None]):
        checkouts = access.checkouts(hub, folder) if folder else {}
        for memory in read_memories(viewer, scope):
            places = [locate(hub, scope, checkouts, name) for name in memory.rests_on]
            if wanted in map(os.path.realpath, filter(None, places)):
                found.append(memory)
    return found


def doubts(hub: Hub, folder: str | None, memories: list[Memory]) -> dict[str, str]:
    """For each memory whose files have changed since it was written, what happened to them."""
    resting = [memory for memory in memories if memory.rests_on]
    if not resting:
        return {}
    checkouts: dict[str, str] = {}
    for place in [folder] if folder else folders.list_folders(hub):
        checkouts |= access.checkouts(hub, place)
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
    """Find `repo:path`, or a path in a checkout, the folder or the hub. A trailing `:line` is ignored."""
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
