"""Which monitors this clone has, told from names alone, since the brief must be quick."""

from __future__ import annotations

import os

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.base.records.monitors import WAITING, Unaccepted

DIRECTORY = "monitors.d"
SHARED_FIXTURES = "conftest.py"
SCRIPT_ENDINGS = (".sh", ".bash", ".zsh")
LEFT_ALONE = ("~", ".md", ".txt", ".bak", ".orig", ".rej", ".swp", ".tmp", ".off", ".disabled")


def candidates(hub: Hub) -> list[str]:
    """The path of each file in a monitors.d/ that is not left alone. Some are data, or modules."""
    return [
        path
        for kind in ("projects", "ops")
        for folder in files.list_names(f"{hub.root}/{kind}")
        for name in files.list_names(f"{hub.root}/{kind}/{folder}/{DIRECTORY}")
        if not (folder.startswith(".") or _is_left_alone(name.lower()))
        and not os.path.isdir(hub.path(path := f"{kind}/{folder}/{DIRECTORY}/{name}"))
    ]


def is_python(path: str) -> bool:
    return path.rpartition("/")[2].startswith("monitor_") and path.endswith(".py")


def is_surely_a_monitor(hub: Hub, path: str) -> bool:
    return is_python(path) or path.endswith(SCRIPT_ENDINGS) or os.access(hub.path(path), os.X_OK)


class Waiting:
    """The monitors' files that another clone has changed, and that the owner has not yet accepted here."""

    def __init__(self, hub: Hub) -> None:
        record = WAITING.at(hub).read() or Unaccepted([], "")
        self.paths, self.runner = record.paths, record.runner

    def doubt(self, name: str) -> str:
        """Why an OK from this monitor says nothing; empty if it does."""
        file = name.partition("::")[0]
        modules = [path for path in self.paths if path.endswith(".py") and not is_python(path)]
        has_old_module = is_python(file) and os.path.dirname(file) in map(os.path.dirname, modules)
        if self.runner and (file in self.paths or has_old_module):
            return f"its newest version waits for bin/sync --accept on {self.runner}"
        return ""


def _is_left_alone(name: str) -> bool:
    is_marked = name.startswith((".", "_", "#")) or name.endswith(LEFT_ALONE) or ".clash-" in name
    return is_marked or name == SHARED_FIXTURES
