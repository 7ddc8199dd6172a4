"""Has pytest report each test, go on after a failure and run only chosen tests. It may be any pytest."""

from __future__ import annotations

import os
import shlex
from typing import Any

import hub_events  # type: ignore[import-not-found]

RANK = ("passed", "skipped", "xfailed", "error", "failed")
NO_TESTS = 5


def install(module: Any) -> None:
    if module.__name__ == "_pytest.main":
        _join_sessions(module)
    else:
        _drop_the_spare_report()
        _report_broken_conftests(module.ConftestImportFailure)


def _drop_the_spare_report() -> None:
    """The JUnit report is only for a pytest that does not load this module."""
    words = shlex.split(os.environ.get("PYTEST_ADDOPTS", ""))
    kept = (word for word in words if hub_events.FOLDER not in word)
    os.environ["PYTEST_ADDOPTS"] = " ".join(map(shlex.quote, kept))


def _report_broken_conftests(failure: Any) -> None:
    """One at the top ends pytest before any plugin hears of it."""
    make = failure.__init__

    def make_and_report(error: Any, path: Any, *args: Any, **options: Any) -> None:
        make(error, path, *args, **options)
        if not hub_events.is_inside_a_test():
            events = hub_events.Events("pytest")
            events.add(str(path), "", "", "unloaded", str(error))
            events.end()

    failure.__init__ = make_and_report


def _join_sessions(main: Any) -> None:
    start = main.wrap_session

    def start_with_plugins(config: Any, work: Any) -> Any:
        is_worker = hasattr(config, "workerinput")
        if hub_events.is_inside_a_test() and not is_worker:
            return start(config, work)
        config.option.maxfail, config.option.continue_on_collection_errors = 0, True
        if chosen := hub_events.chosen():
            config.pluginmanager.register(Chooser(config, chosen))
        if is_worker:
            return start(config, work)
        reporter = Reporter(config)
        config.pluginmanager.register(reporter)
        os.environ[hub_events.INSIDE] = "1"
        try:
            code = start(config, work)
            # The chosen tests may all be for a later step of the check.
            return 0 if chosen and code == NO_TESTS else code
        finally:
            os.environ.pop(hub_events.INSIDE, None)
            reporter.events.end()

    main.wrap_session = start_with_plugins


def _parts(config: Any, node_id: str) -> tuple[str, str, str]:
    """A node's full path, place and name."""
    path, _, rest = node_id.partition("::")
    function, bracket, parameters = rest.partition("[")
    place, _, name = function.rpartition("::")
    root = getattr(config, "rootpath", None) or config.rootdir
    return os.path.normpath(os.path.join(str(root), path)), place, name + bracket + parameters


class Chooser:
    def __init__(self, config: Any, chosen: list[tuple[str, str, str]]) -> None:
        self.config, self.chosen, self.files = config, set(chosen), {test[0] for test in chosen}

    def pytest_collectstart(self, collector: Any) -> None:
        """Spare the import of other files, by having each collect nothing."""
        path = _parts(self.config, collector.nodeid)[0]
        if path not in self.files and os.path.isfile(path) and os.path.basename(path) != "__init__.py":
            collector.collect = list

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if self._is_chosen(*_parts(self.config, item.nodeid))]

    def _is_chosen(self, path: str, place: str, name: str) -> bool:
        return (path, "", "") in self.chosen or (path, place, name.partition("[")[0]) in self.chosen


class Reporter:
    def __init__(self, config: Any) -> None:
        self.config, self.events = config, hub_events.Events("pytest")
        # The worst outcome so far of each test that is running, with its reason.
        self.running: dict[str, tuple[str, str]] = {}
        self.retried: set[str] = set()
        self.called: set[str] = set()

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            outcome = "unloaded" if report.failed else "skipped"
            self.events.add(_parts(self.config, report.nodeid)[0], "", "", outcome, _reason(report))

    def pytest_runtest_logreport(self, report: Any) -> None:
        test = report.nodeid
        if report.outcome == "rerun":
            self.retried.add(test)
            return
        if report.when == "call":
            self.called.add(test)
        # A subtest counts for its test only if it fails.
        if report.failed or not hasattr(report, "context"):
            found = [self.running.get(test, ("passed", "")), (_outcome(report), _reason(report))]
            self.running[test] = max(found, key=lambda pair: RANK.index(pair[0]))
        # xdist tells of a worker's crash in no phase at all.
        if report.when not in ("setup", "call"):
            outcome, reason = self.running.pop(test)
            if outcome != "passed" or test in self.called:
                is_flaky = outcome == "passed" and test in self.retried
                self.events.add(*_parts(self.config, test), outcome, reason, is_flaky)

    def pytest_sessionfinish(self) -> None:
        for test in self.running:
            self.events.add(*_parts(self.config, test), "error", "pytest was ended during this test")


def _outcome(report: Any) -> str:
    if report.failed:
        return "failed" if report.when == "call" else "error"
    if report.skipped:
        return "xfailed" if hasattr(report, "wasxfail") else "skipped"
    return "passed"


def _reason(report: Any) -> str:
    if not report.failed:
        return ""
    crash = getattr(report.longrepr, "reprcrash", None)
    text = str(getattr(crash, "message", report.longrepr))
    marked = [line[1:].strip() for line in text.splitlines() if line.startswith("E  ")]
    return "\n".join(marked) or text[:2000]
