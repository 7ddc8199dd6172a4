"""Writing a runner's results for runners/events.py. It may be any Python, so it stands alone."""

from __future__ import annotations

import json
import os

FOLDER = os.environ.get("HUB_JUNIT_DIR", "")
TOP = os.environ.get("HUB_SCRATCH", "")
# Set while tests run. A runner that a test starts is that test's own business.
INSIDE = "HUB_INSIDE_TESTS"


def is_inside_a_test() -> bool:
    return INSIDE in os.environ or "PYTEST_CURRENT_TEST" in os.environ


def chosen() -> list[tuple[str, str, str]]:
    """The full path, place and name of each test to run; none if all are to run. No name is a whole file."""
    with open(os.path.join(FOLDER, "chosen.json"), encoding="utf-8") as file:
        return [(os.path.join(TOP, path), place, name) for path, place, name in json.load(file)]


def new_path(runner: str, ending: str) -> str:
    return os.path.join(FOLDER, f"{runner}.{os.urandom(6).hex()}.{ending}")


class Events:
    def __init__(self, runner: str) -> None:
        # Opened once, since a test may replace open() or fake the file system.
        self.file = open(new_path(runner, "events"), "a", encoding="utf-8", buffering=1)  # noqa: SIM115

    def add(self, file: str, place: str, name: str, outcome: str, why: str = "", flaky: bool = False) -> None:
        self.file.write(_encode([file, place, name, outcome, why[-4000:], flaky]) + "\n")

    def end(self) -> None:
        self.file.write("end\n")
        self.file.close()


_encode = json.JSONEncoder().encode
