"""Another hub's board is that hub's own process, with its own runtime, port and token."""

import os
import subprocess
import threading

from hub_checks.adapters.system import known_hubs
from hub_checks.base import environment
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from .access import HOST
from .visit import Visit


def others(visit: Visit) -> list[dict[str, str]]:
    """The machine's other hubs. An agent of one client is not told of them."""
    return known_hubs.besides(visit.hub) if visit.access.is_person else []


class Neighbours:
    def __init__(self, hub: Hub) -> None:
        # Read at the start, since by the time of a switch hub.yml may no longer name them.
        pinned = environment.pins(hub)
        self.variables = {name: value for name, value in os.environ.items() if name not in pinned}
        self.lock = threading.Lock()
        self.started: dict[str, tuple[subprocess.Popen[str], str]] = {}

    def address(self, visit: Visit) -> str:
        root = next((hub["root"] for hub in others(visit) if hub["id"] == visit.field("id")), None)
        if root is None:
            raise HubError("this board knows no such hub", next_step="run bin/setup in it")
        with self.lock:
            if root not in self.started or self.started[root][0].poll() is not None:
                self.started[root] = _start(root, self.variables)
            return self.started[root][1]

    def close(self) -> None:
        for process, _ in self.started.values():
            process.terminate()
            process.communicate()


def _start(root: str, variables: dict[str, str]) -> tuple["subprocess.Popen[str]", str]:
    process = subprocess.Popen(
        [os.path.join(root, "bin", "hub"), "board", "--no-open", "--read-only"],
        cwd=root,
        env=variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    assert process.stdout
    if not (url := process.stdout.readline().strip()).startswith(f"http://{HOST}:"):
        process.kill()
        process.communicate()
        raise HubError(f"that board did not start; to see why, run bin/hub board in {root}")
    return process, url
