"""Where a Python monitor runs: in the forked child, or on macOS in a new interpreter, which is slower."""

import contextlib
import io
import os
import sys

import pytest

from hub_checks.base.hub import Hub
from hub_checks.checks.runner import run_monitors
from hub_checks.features.monitors import discovery
from hub_checks.features.monitors.monitor import Monitor
from hub_checks.features.monitors.supervisor import Afresh

from . import python_files

IS_FORK_SAFE = sys.platform != "darwin"
MARKER = "monitor(failures, timeout, network): a monitor's options"


def handle(hub: Hub, session: pytest.Session, monitor: Monitor) -> object:
    """Run a test, or list a file's tests. It is called in the child."""
    if IS_FORK_SAFE:
        return _answer(session, monitor)
    return Afresh(in_new_session, [hub.root, monitor.path, monitor.test])


def in_new_session(root: str, path: str, test: str) -> python_files.Reply:
    hub, monitor = Hub(root), Monitor(path, test=test)
    plugin = _OneMonitor(discovery.inspect(hub, monitor) or monitor)
    # pytest's own lines would be taken for the monitor's status.
    with contextlib.redirect_stdout(io.StringIO()):
        run_monitors(hub, [], plugin)
    return plugin.answer


class _OneMonitor:
    def __init__(self, monitor: Monitor) -> None:
        self.monitor, self.output, self.environment = monitor, sys.stdout, dict(os.environ)
        self.answer: python_files.Reply = {}

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", MARKER)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        os.environ.clear()
        os.environ.update(self.environment)
        with contextlib.redirect_stdout(self.output):
            self.answer = _answer(session, self.monitor)
        return True


def _answer(session: pytest.Session, monitor: Monitor) -> python_files.Reply:
    return (python_files.run_test if monitor.test else python_files.list_tests)(session, monitor)
