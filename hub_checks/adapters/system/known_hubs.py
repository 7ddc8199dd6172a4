"""The hubs that were set up on this machine, one small file each, for `hub list`, `--all` and the board."""

import contextlib
import os

from hub_checks.base import config, environment, files
from hub_checks.base.hub import Hub
from hub_checks.base.records.clone import IDENTITY
from hub_checks.base.records.connections import KNOWN_HUB, KnownHub, holds_id


def remember(hub: Hub) -> None:
    record = KnownHub(config.require(hub).name, hub.root, IDENTITY.at(hub).path)
    # With a read-only home, the hub is only missing from a list.
    with contextlib.suppress(OSError):
        for other in missing():
            if other["root"] == hub.root:
                forget(other["id"])
        KNOWN_HUB.at_path(os.path.join(_directory(), hub.clone_id())).write(record)


def forget(clone_id: str) -> None:
    files.remove(os.path.join(_directory(), clone_id))
    files.remove_empty_parents(os.path.join(_directory(), clone_id))


def present() -> list[dict[str, str]]:
    return _listed(is_present=True)


def missing() -> list[dict[str, str]]:
    """Those that were moved or deleted, or whose disk is not mounted."""
    return _listed(is_present=False)


def besides(hub: Hub) -> list[dict[str, str]]:
    return [other for other in present() if other["root"] != hub.root]


def _listed(is_present: bool) -> list[dict[str, str]]:
    found = []
    for clone in files.list_names(_directory()):
        entry = KNOWN_HUB.at_path(os.path.join(_directory(), clone)).read()
        if entry and holds_id(entry.record, clone) == is_present:
            found.append({"id": clone, "name": entry.name, "root": entry.root})
    return sorted(found, key=lambda hub: (hub["name"], hub["root"]))


def _directory() -> str:
    return environment.base_directory("XDG_STATE_HOME", "~/.local/state") + "/agent-hubs"
