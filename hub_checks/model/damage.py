"""Finding the damaged among this clone's records, so that none of them passes for "nothing to report"."""

from __future__ import annotations

import os

from hub_checks.base import files, records, store
from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub
from hub_checks.base.records.alerts import Alert, new_alert

CACHE = "records"
KIND = "damaged-record"


def problems(hub: Hub) -> list[Alert]:
    """An alert for each record that is damaged or set aside. One is read again only once it has changed."""
    cache, home = open_cache(hub, CACHE), hub.records()
    declared = cache.get("declared", 0) or cache.put("declared", 0, _watched_kinds())
    sound_before, sound, found = cache.get("sound", 0) or set(), set(), []
    for name, place in _present(home, declared).items():
        signature = files.signature(f"{home}/{name}")
        if signature not in sound_before and (problem := _check(hub, name, place)):
            found.append(problem)
        elif signature:
            sound.add(signature)
    if sound != sound_before:
        cache.put("sound", 0, sound)
    return found + [_set_aside(hub, copy, declared) for copy in files.list_names(f"{home}/{store.ASIDE}")]


def passed_over(hub: Hub) -> list[Alert]:
    """An alert for each record that this process took for missing, unless it has listed all problems."""
    if CACHE in hub.caches:
        return []
    return [alert(hub, error) for _, error in sorted(store.passed_over.items())]


def alert(hub: Hub, error: store.Unusable) -> Alert:
    """The alert for a record that cannot be read."""
    path = os.path.relpath(error.subject, hub.root)
    return new_alert(KIND, path, f"{path} {error.cause}", error.next_step)


def _watched_kinds() -> dict[str, str]:
    """Where each pattern is declared, for the records whose damage is reported. Whole paths come last."""
    kinds = {
        record.pattern: place
        for place, record in records.declared().items()
        if record.pattern and record.policy != store.REBUILT
    }
    return dict(sorted(kinds.items(), key=lambda item: "*" not in item[0]))


def _present(home: str, declared: dict[str, str]) -> dict[str, str]:
    """The files that may be there, each with the place where its record is declared."""
    tops = files.list_names(home)
    found = {
        path: place
        for pattern, place in declared.items()
        if pattern.partition("/")[0] in tops
        for path in store.names_like(home, pattern)
    }
    return dict(sorted(found.items()))


def _check(hub: Hub, name: str, place: str) -> Alert | None:
    try:
        records.declared_at(place).at_path(hub.records(name)).load()
    except store.Unusable as error:
        return alert(hub, error)
    return None


def _set_aside(hub: Hub, copy: str, declared: dict[str, str]) -> Alert:
    name = copy.replace("+", "/")
    loss = records.declared_at(declared[name]).loss if name in declared else "its contents"
    path, aside = (os.path.relpath(hub.records(part), hub.root) for part in (name, f"{store.ASIDE}/{copy}"))
    problem = f"{path} was damaged and has been started afresh, so {loss} may be lost"
    return new_alert(KIND, path, problem, f"once you have checked, delete {aside}")
