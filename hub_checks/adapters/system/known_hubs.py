"""The hubs that were set up on this machine, one small file each, for `hub list`, `--all` and the board."""

import contextlib
import os

from hub_checks.base import config, environment, files
from hub_checks.base.hub import Hub


def remember(hub: Hub) -> None:
    record = {"name": config.require(hub).name, "root": hub.root, "record": hub.records("clone.json")}
    # With a read-only home, the hub is only missing from a list.
    with contextlib.suppress(OSError):
        for other in missing():
            if other["root"] == hub.root:
                forget(other["id"])
        files.write_record(os.path.join(_directory(), hub.clone_id()), record)


def forget(clone_id: str) -> None:
    files.remove(os.path.join(_directory(), clone_id))
    files.remove_empty_parents(os.path.join(_directory(), clone_id))


def present() -> list[dict[str, str]]:
    return _listed(is_present=True)


def missing() -> list[dict[str, str]]:
    """Those that were moved or deleted, or whose disk is not mounted."""
    return _listed(is_present=False)


def besides(hub: Hub) -> list[dict[str, str]]:
    return [each for each in present() if each["root"] != hub.root]


def _listed(is_present: bool) -> list[dict[str, str]]:
    found = []
    for clone in files.list_names(_directory()):
        entry = files.read_record(os.path.join(_directory(), clone))
        is_there = files.read_record(entry.get("record", "")).get("id") == clone
        if entry.keys() >= {"name", "root"} and is_there == is_present:
            found.append({"id": clone, "name": entry["name"], "root": entry["root"]})
    return sorted(found, key=lambda each: (each["name"], each["root"]))


def _directory() -> str:
    return environment.base_directory("XDG_STATE_HOME", "~/.local/state") + "/agent-hubs"
