"""Has unittest, and the runners built on it, report each test. It may be any Python, so it stands alone."""

from __future__ import annotations

import os
import sys
from typing import Any

import hub_events  # type: ignore[import-not-found]

# The lists of a result, each with its outcome. A later one is worse.
LISTS = (
    ("skipped", "skipped"),
    ("expectedFailures", "xfailed"),
    ("unexpectedSuccesses", "failed"),
    ("failures", "failed"),
    ("errors", "error"),
)


def install(unittest: Any) -> None:
    run, start = unittest.TextTestRunner.run, unittest.TestResult.startTest

    def start_and_note(result: Any, test: Any) -> None:
        vars(result).setdefault("hub_started", []).append(_parts(test))
        start(result, test)

    def run_and_report(runner: Any, test: Any) -> Any:
        if hub_events.is_inside_a_test():
            return run(runner, test)
        events, runner.failfast = hub_events.Events("unittest"), False
        os.environ[hub_events.INSIDE] = "1"
        try:
            result = run(runner, test)
        finally:
            os.environ.pop(hub_events.INSIDE, None)
        for parts, (outcome, reason) in _outcomes(result).items():
            events.add(*parts, outcome, reason)
        events.end()
        return result

    unittest.TextTestRunner.run, unittest.TestResult.startTest = run_and_report, start_and_note


def _outcomes(result: Any) -> dict[tuple[str, str, str], tuple[str, str]]:
    found = dict.fromkeys(getattr(result, "hub_started", []), ("passed", ""))
    for name, outcome in LISTS:
        for entry in getattr(result, name):
            test, trace = entry if isinstance(entry, tuple) else (entry, "it was expected to fail")
            # A subtest counts for its test, unless it was only skipped.
            if name != "skipped" or not hasattr(test, "test_case"):
                parts = _parts(getattr(test, "test_case", test))
                is_unloaded = outcome == "error" and not parts[2]
                found[parts] = ("unloaded" if is_unloaded else outcome, _reason(str(trace)))
    return found


def _parts(test: Any) -> tuple[str, str, str]:
    """A test's file, place and name."""
    kind = type(test)
    if kind.__module__ == "unittest.loader":
        # It stands for a module that could not be imported, or that skipped itself.
        stem = test._testMethodName.replace(".", os.sep)
        paths = (os.path.join(top, stem + end) for top in sys.path for end in (".py", "/__init__.py"))
        path = next(filter(os.path.isfile, paths), "")
        return (os.path.abspath(path), "", "") if path else ("", test._testMethodName, "")
    place, _, name = test.id().rpartition(".")
    if not place.startswith(f"{kind.__module__}."):
        return "", place, name
    path = getattr(sys.modules.get(kind.__module__), "__file__", "")
    return (os.path.abspath(path), place[len(kind.__module__) + 1 :], name) if path else ("", place, name)


def _reason(trace: str) -> str:
    """What follows the last frame of a traceback."""
    lines = trace.rpartition('\n  File "')[2].splitlines()[1:]
    return "\n".join(line for line in lines if not line.startswith("    "))[:2000] or trace
