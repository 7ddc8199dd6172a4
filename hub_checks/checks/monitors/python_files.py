"""Listing and running the tests of a monitor_*.py file. Done in a child: an import can hang or crash."""

import importlib
import os
import sys
import traceback
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, TypedDict

import pytest

from hub_checks.base.errors import HubError
from hub_checks.features.monitors.monitor import Monitor
from hub_checks.model.monitor_files import SHARED_FIXTURES
from hub_checks.model.monitor_table import ALERT, OK, UNKNOWN

from . import fixtures

# Far more than is shown, so that a secret in the part that is shown is still whole.
REASON_CHARACTERS = 50_000


class Reply(TypedDict, total=False):
    """What the child sends back: a state, or the tests of a file with their options."""

    state: str
    reason: str
    may_be_offline: bool
    secrets: dict[str, str]
    tests: dict[str, dict[str, str]]


def list_tests(session: pytest.Session, monitor: Monitor) -> Reply:
    call = pytest.CallInfo.from_call(lambda: list(_collect(session, monitor)), "collect")
    if call.excinfo:
        verdict = _verdict(monitor, call.excinfo.value)
        prefix = "it cannot be loaded: " if verdict["state"] == ALERT else ""
        return {**verdict, "reason": prefix + verdict["reason"]}
    if not call.result:
        return {"state": ALERT, "reason": "it has no function whose name starts with test_"}
    return {"tests": {_test_name(item): _options(item) for item in call.result}}


def run_test(session: pytest.Session, monitor: Monitor) -> Reply:
    found = pytest.CallInfo.from_call(lambda: list(_collect(session, monitor)), "collect")
    if found.excinfo:
        return _verdict(monitor, found.excinfo.value)
    item = next((test for test in found.result if _test_name(test) == monitor.test), None)
    if item is None:
        return {"state": ALERT, "reason": "its name differs between imports; give its parameters fixed ids"}
    # `return False` must not pass.
    warnings.simplefilter("error", pytest.PytestReturnNotNoneWarning)
    error = _phase(item, "setup") or _phase(item, "call")
    in_teardown = _phase(item, "teardown", nextitem=None)
    return _verdict(monitor, error or in_teardown)


def _phase(
    item: pytest.Item, when: Literal["setup", "call", "teardown"], **more: None
) -> BaseException | None:
    """Run a phase as pytest does, except that no reporter of the parent's hears of it."""
    hook = getattr(item.ihook, f"pytest_runtest_{when}")
    call = pytest.CallInfo.from_call(lambda: hook(item=item, **more), when)
    item.ihook.pytest_runtest_makereport(item=item, call=call)
    return call.excinfo.value if call.excinfo else None


def _collect(session: pytest.Session, monitor: Monitor) -> Iterator[pytest.Item]:
    path = Path(monitor.path).absolute()
    sys.path.insert(0, str(path.parent))
    # Cached bytecode would miss an edit of the same size within one second.
    sys.dont_write_bytecode = True
    if path.with_name(SHARED_FIXTURES).is_file():
        session.config.pluginmanager.register(importlib.import_module("conftest"), "shared-fixtures")
    if monitor.test:
        session.config.pluginmanager.register(_OneTest(monitor.test))
    module = pytest.Module.from_parent(session, path=path)
    items = list(_walk(module))
    sys.dont_write_bytecode = False
    yield from items


def _walk(node: pytest.Item | pytest.Collector) -> Iterator[pytest.Item]:
    if isinstance(node, pytest.Item):
        yield node
    else:
        for child in node.collect():
            yield from _walk(child)


class _OneTest:
    """Collects one test alone, or each of a file's N tests would pay for collecting all N."""

    def __init__(self, test: str) -> None:
        names, _, parameters = test.partition("[")
        self.names, self.parameters = names.split("::"), parameters[:-1]

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, name: str) -> list[pytest.Item] | None:
        return None if name in self.names else []

    @pytest.hookimpl(trylast=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        metafunc._calls[:] = [call for call in metafunc._calls if call.id == self.parameters]


def _test_name(item: pytest.Item) -> str:
    return item.nodeid.partition("::")[2]


def _options(item: pytest.Item) -> dict[str, str]:
    """A test's options. Its own marks come last, so they win over the file's."""
    marks = reversed(list(item.iter_markers("monitor")))
    given = [{**mark.kwargs, **dict.fromkeys(map(str, mark.args), "")} for mark in marks]
    return {key: str(value) for options in given for key, value in options.items()}


def _verdict(monitor: Monitor, error: BaseException | None) -> Reply:
    verdict: Reply = {"state": OK, "secrets": fixtures.secrets_read}
    if isinstance(error, pytest.Collector.CollectError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, (pytest.skip.Exception, pytest.xfail.Exception)):
        verdict |= {"state": UNKNOWN, "reason": error.msg or "it was skipped"}
    elif error:
        # An answer that fails an assertion has arrived, unless another program went for it.
        is_judged = isinstance(error, (AssertionError, pytest.fail.Exception))
        may_be_offline = not is_judged or any(name in monitor.source for name in ("subprocess", "os.system"))
        verdict |= {"state": ALERT, "reason": _reason(monitor, error), "may_be_offline": may_be_offline}
    return verdict


def _reason(monitor: Monitor, error: BaseException) -> str:
    """Why it failed, in one line. Never a traceback, whose values could hold a secret."""
    if isinstance(error, pytest.FixtureLookupError):
        return f"there is no fixture called {error.argname}"
    if isinstance(error, pytest.PytestReturnNotNoneWarning):
        return "it returns a value, which checks nothing; use assert"
    message = str(error).strip().partition("\n")[0][:REASON_CHARACTERS]
    if not isinstance(error, (AssertionError, HubError, pytest.fail.Exception)):
        message = f"{type(error).__name__}: {message}"
    message = message or "it failed"
    path = os.path.abspath(monitor.path)
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    return f"{message} (line {lines[-1]})" if lines else message
