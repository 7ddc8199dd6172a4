"""Finding the damaged among this clone's records, so that none of them passes for "nothing to report"."""

from __future__ import annotations

import os

from hub_checks.base import files, record_kinds
from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub
from hub_checks.base.record_kinds import ASIDE, KINDS, REBUILT

CACHE = "records"


def problems(hub: Hub) -> list[str]:
    """One line for each. A record is read again only once it has changed."""
    cache, kept = open_cache(hub, CACHE), hub.records()
    sound_before, sound, found = cache.get("sound", 0) or set(), set(), []
    for name in _watched(kept):
        signature = files.signature(f"{kept}/{name}")
        if signature not in sound_before and (text := problem(hub, name)):
            found.append(text)
        elif signature:
            sound.add(signature)
    if sound != sound_before:
        cache.put("sound", 0, sound)
    for copy in files.list_names(f"{kept}/{ASIDE}"):
        name = copy.replace("+", "/")
        loss = kind.loss if (kind := record_kinds.of(name)) else "its contents"
        found.append(
            f"{_shown(hub, name)} was damaged and has been started afresh, so {loss} may be lost; "
            f"once you have checked, delete {_shown(hub, ASIDE, copy)}"
        )
    return found


def passed_over(hub: Hub) -> list[str]:
    """One line for each record that this process took for empty, and that is still damaged."""
    if CACHE in hub.caches:
        return []  # The process has listed every problem already.
    names = sorted(os.path.relpath(path, hub.records()) for path in files.read_as_empty)
    return [text for name in names if (text := problem(hub, name))]


def problem(hub: Hub, name: str) -> str:
    """What is wrong with the record at this path under .git/hub; empty if it is sound or missing."""
    try:
        files.load_record(hub.records(name))
    except files.Damaged as error:
        return f"{_shown(hub, name)} {error.cause}"
    return ""


def _watched(kept: str) -> list[str]:
    present, names = files.list_names(kept), set[str]()
    for pattern, kind in KINDS.items():
        top, *rest = pattern.split("/")
        if kind.policy != REBUILT and top in present:
            paths = [top]
            for part in rest:
                paths = [
                    f"{path}/{name}"
                    for path in paths
                    for name in (files.list_names(f"{kept}/{path}") if "*" in part else [part])
                ]
            names.update(path for path in paths if record_kinds.of(path) is kind)
    return sorted(names)


def _shown(hub: Hub, *parts: str) -> str:
    return os.path.relpath(hub.records(*parts), hub.root)
