"""One item for each monitor. All run side by side first; then each item reports its own reading."""

import dataclasses
import functools
import os
from typing import Any

import pytest

from hub_checks.base.clock import utc
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.monitors import discovery, tracking
from hub_checks.features.monitors.monitor import Monitor, Reading
from hub_checks.features.monitors.runs import Runner
from hub_checks.model.monitor_table import ALERT, OK, UNKNOWN
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.display import safe

from . import fresh_process

MOST_MONITORS = 2000
COLOURS = {OK: "green", ALERT: "red", UNKNOWN: "cyan", "failing": "yellow", "snoozed": "yellow"}


class MonitorItem(pytest.Item):
    def __init__(self, *, monitor: Monitor, **rest: Any) -> None:
        super().__init__(**rest)
        self.monitor = monitor
        self.reading: Reading

    def runtest(self) -> None:
        row = describe(self.reading)
        writer = self.config.get_terminal_writer()
        writer.write(f"{row['state'].upper():<8}", **{COLOURS[row["state"]]: True})
        writer.line(f"{row['monitor']}: {row['detail']}" if row["detail"] != OK else row["monitor"])
        if row["state"] == ALERT:
            pytest.fail(row["detail"], pytrace=False)
        if row["state"] != OK:
            (pytest.skip if row["state"] == UNKNOWN else pytest.xfail)(row["detail"])

    def reportinfo(self) -> tuple[str, int, str]:
        return self.monitor.path, 0, self.name


class Monitors:
    """A plugin. An expected failure is kept in `error`, since pytest would show it as a crash."""

    def __init__(self, hub: Hub, is_recorded: bool) -> None:
        self.hub, self.is_recorded, self.runner = hub, is_recorded, Runner(hub)
        self.viewer = Viewer.of_caller(hub)
        self.found: list[Monitor] = []
        # What Python files said as they failed to load.
        self.unloaded: dict[str, Reading] = {}
        self.readings: list[Reading] | None = None
        self.error: HubError | OSError | None = None

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", fresh_process.MARKER)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        try:
            self._find(session)
            # The first path is the runner's own.
            chosen = self._choose(session.config.getoption("file_or_dir")[1:])
        except (HubError, OSError) as error:
            self.error, chosen = error, []
        session.items = [
            MonitorItem.from_parent(
                session, name=safe(monitor.name), nodeid=safe(monitor.name), monitor=monitor
            )
            for monitor in chosen
        ]
        hook = session.config.hook
        hook.pytest_collection_modifyitems(session=session, config=session.config, items=session.items)
        hook.pytest_collection_finish(session=session)
        session.testscollected = len(session.items)
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if self.error or session.config.getoption("collectonly"):
            return True
        items = [item for item in session.items if isinstance(item, MonitorItem)]
        try:
            loaded = [item.monitor for item in items if item.monitor.name not in self.unloaded]
            fresh = iter(self.runner.run(loaded, functools.partial(fresh_process.handle, self.hub, session)))
            for item in items:
                item.reading = self.unloaded.get(item.monitor.name) or next(fresh)
            self.readings = [item.reading for item in items]
            if self.is_recorded:
                tracking.record(self.hub, self.readings, self.found, self.viewer.sees)
        except (HubError, OSError) as error:
            self.error = error
        return True if self.readings is None else None

    def _find(self, session: pytest.Session) -> None:
        files = [monitor for monitor in discovery.find(self.hub) if self.viewer.sees(monitor.folder)]
        python = [monitor for monitor in files[:MOST_MONITORS] if monitor.is_python and not monitor.problem]
        endings = self.runner.start_all(python, functools.partial(fresh_process.handle, self.hub, session))
        listed = {monitor.path: ended for monitor, ended in zip(python, endings, strict=True)}
        for file in files:
            ended = listed.get(file.path)
            if ended and (tests := (ended.reply or {}).get("tests")):
                self.found += [_test_of(file, test, options) for test, options in tests.items()]
                continue
            self.found.append(file)
            if ended:
                self.unloaded[file.name] = self.runner.read(file, ended)
        if len(self.found) > MOST_MONITORS:
            raise HubError(f"there are {len(self.found)} monitors, and at most {MOST_MONITORS} can run")

    def _choose(self, words: list[str]) -> list[Monitor]:
        chosen = set()
        for word in words:
            path = os.path.relpath(os.path.realpath(word), self.hub.root) if os.path.exists(word) else word
            in_folder = {monitor.name for monitor in self.found if folders.is_called(monitor.folder, path)}
            matches = in_folder or {monitor.name for monitor in self.found if path in f"./{monitor.name}"}
            if not matches:
                raise UsageError(
                    f"no monitor matches {word}", next_step="bin/monitor --collect-only lists them"
                )
            chosen |= matches
        return [monitor for monitor in self.found if not words or monitor.name in chosen]


def describe(reading: Reading) -> dict[str, str]:
    state, detail = reading.state, reading.reason or reading.status
    if reading.early_failure:
        state, detail = "failing", f"{detail} (failure {reading.early_failure} of {reading.monitor.failures})"
    elif state == ALERT and reading.snoozed_until:
        state, detail = "snoozed", f"{detail} (until {utc(reading.snoozed_until)})"
    return {"monitor": safe(reading.monitor.name), "state": state, "detail": detail}


def _test_of(file: Monitor, test: str, options: dict[str, str]) -> Monitor:
    monitor = dataclasses.replace(file, test=test)
    try:
        monitor.set_options(options)
    except HubError as error:
        monitor.problem = str(error)
    return monitor
