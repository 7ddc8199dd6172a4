"""What a monitor_*.py file can ask for."""

import glob
import os
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from types import ModuleType

import pytest

from hub_checks.adapters.keyring import secret_store
from hub_checks.adapters.system import ssh
from hub_checks.base import processes
from hub_checks.base.clock import DAY, HOUR
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

# What this process's one monitor has read, to be hidden in its output.
secrets_read: dict[str, str] = {}


@dataclass
class Age:
    seconds: int
    minutes: float
    hours: float
    days: float


@pytest.fixture(scope="session")
def http() -> object:
    return _web().get


@pytest.fixture(scope="session")
def certificate() -> object:
    return _web().certificate


def _web() -> ModuleType:
    from hub_checks.adapters.system import web  # Slow to load, and many monitors do without it.

    return web


@pytest.fixture(scope="session")
def remote(hub: Hub) -> Callable[..., subprocess.CompletedProcess[str]]:
    def run(*command: str, check: bool = True, timeout: float = 120) -> subprocess.CompletedProcess[str]:
        result = ssh.run(hub, list(command), timeout)
        if result.returncode == ssh.NOT_RUN:
            raise HubError(f"the remote box cannot be reached: {processes.complaint(result)}")
        if check and result.returncode:
            raise AssertionError(
                f"exit code {result.returncode} on the remote box: {processes.complaint(result)}"
            )
        texts = (data.decode(errors="replace") for data in (result.stdout, result.stderr))
        return subprocess.CompletedProcess(command, result.returncode, *texts)

    return run


@pytest.fixture(scope="session")
def secret(hub: Hub) -> Callable[[str], str]:
    def read(name: str) -> str:
        secrets_read[name] = secret_store.get(hub, name)
        return secrets_read[name]

    return read


@pytest.fixture(scope="session")
def file_age() -> Callable[[str], Age]:
    def measure(pattern: str | os.PathLike[str]) -> Age:
        """The age of the file, or of the newest one that matches."""
        path = os.path.expanduser(pattern)
        if not (matches := [path] if os.path.exists(path) else glob.glob(path)):
            raise AssertionError(f"there is no file {pattern}")
        seconds = time.time() - max(map(os.path.getmtime, matches))
        return Age(int(seconds), *(round(seconds / unit, 2) for unit in (60, HOUR, DAY)))

    return measure
