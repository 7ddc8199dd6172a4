"""One run of some monitors."""

import contextlib
import functools
import os
import signal
from collections.abc import Callable, Mapping
from typing import NoReturn

from hub_checks.adapters.keyring import secret_store
from hub_checks.base import config, environment, files, watchdog
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.monitor_files import Waiting
from hub_checks.model.monitor_table import ALERT, OFFLINE, OK, UNKNOWN

from . import network, protocol, supervisor
from .monitor import LARGEST, Monitor, Reading
from .supervisor import Afresh, Task

# What the child does for a Python monitor.
InPython = Callable[[Monitor], object]


class Runner:
    def __init__(self, hub: Hub) -> None:
        self.hub, self.settings = hub, config.require(hub)
        # Taken before pytest is set up, whose variables are not meant for a monitor's own programs.
        self.environment: Mapping[str, str] = dict(os.environ)
        limit = os.environ.get("MONITOR_TIMEOUT") or str(self.settings.monitors.timeout)
        if not (limit.isdecimal() and 1 <= int(limit[:9]) <= LARGEST["timeout"]):
            raise UsageError(f"MONITOR_TIMEOUT must be from 1 to {LARGEST['timeout']} seconds")
        self.seconds = int(limit)
        # The names of the secrets that each monitor has read, and their values.
        self.asked: dict[str, list[str]] = {}
        self.secrets: dict[str, str] = {}

    def start_all(self, monitors: list[Monitor], in_python: InPython) -> list[supervisor.Ended]:
        if not monitors:
            return []
        with _guard() as guard:
            lists = {
                monitor.name: os.path.join(guard.directory, str(at)) for at, monitor in enumerate(monitors)
            }
            tasks = [
                Task(
                    functools.partial(self._main, monitor, in_python, lists[monitor.name]),
                    monitor.timeout or self.seconds,
                    monitor.uses_ssh,
                )
                for monitor in monitors
            ]
            endings = supervisor.run_all(tasks, self.settings.monitors.parallel, guard)
            self.asked |= {name: files.read_text(p).split() for name, p in lists.items() if os.path.exists(p)}
        return endings

    def read(self, monitor: Monitor, ended: supervisor.Ended) -> Reading:
        """The reading, masked also for the secrets that it asked for, which may be plain words."""
        names = self.asked.get(monitor.name, [])
        for name in set(names) - self.secrets.keys():
            self.secrets[name] = ""
            with contextlib.suppress(HubError):  # Then the monitor did not get it either.
                self.secrets[name] = secret_store.get(self.hub, name)
        return protocol.read(monitor, ended, {name: value for name in names if (value := self.secrets[name])})

    def run(self, monitors: list[Monitor], in_python: InPython) -> list[Reading]:
        runnable = [monitor for monitor in monitors if not monitor.problem]
        # Also asked first, since a laptop that has just woken is online by the end of the run.
        was_offline = any(monitor.needs_network for monitor in runnable) and self._is_offline()
        ended = iter(self.start_all(runnable, in_python))
        readings = [
            Reading(monitor, ALERT, ALERT, monitor.problem, may_be_offline=False)
            if monitor.problem
            else self.read(monitor, next(ended))
            for monitor in monitors
        ]
        doubtful = [
            reading
            for reading in readings
            if reading.state == ALERT and reading.may_be_offline and reading.monitor.needs_network
        ]
        if doubtful and (was_offline or self._is_offline()):
            for reading in doubtful:
                reading.state, reading.reason, reading.is_offline = UNKNOWN, OFFLINE, True
        waiting = Waiting(self.hub)
        for reading in readings:
            if reading.state == OK and (doubt := waiting.doubt(reading.monitor.name)):
                reading.state, reading.reason = UNKNOWN, doubt
        return readings

    def _main(self, monitor: Monitor, in_python: InPython, secrets_list: str) -> object:
        os.environ.clear()
        os.environ.update(self.environment)
        environment.apply(environment.for_session(self.hub, monitor.folder, []))
        os.chdir(self.hub.root)
        os.environ.update({"PWD": self.hub.root, secret_store.ASKED_LIST: secrets_list})
        return in_python(monitor) if monitor.is_python else _become(self.hub.path(monitor.path))

    def _is_offline(self) -> bool:
        task = Task(
            lambda: Afresh(network.read_signs, [self.settings.monitors.online_check]), network.SECONDS
        )
        with _guard() as guard:
            return network.is_offline(self.hub, supervisor.run_all([task], 1, guard)[0].reply)


def _guard() -> contextlib.AbstractContextManager[watchdog.Watchdog]:
    return watchdog.guarded_directory("monitors-", has_marked_programs=False)


def _become(program: str) -> NoReturn:
    # Python ignores these, and a pipeline such as `yes | head` needs them.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    # Through a shell, which also runs a script that has no #! line.
    os.execv("/bin/sh", ["sh", "-c", 'exec "$0"', program])
