"""Has unittest, and the runners built on it, write JUnit XML. It may be any Python, so it stands alone."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RUNNING = "HUB_UNITTEST_RUNS"
# The lists of a result, each with its element. A later one is worse.
ELEMENTS: tuple[tuple[str, str, dict[str, str]], ...] = (
    ("skipped", "skipped", {}),
    ("expectedFailures", "skipped", {"type": "todo"}),
    ("unexpectedSuccesses", "failure", {}),
    ("failures", "failure", {}),
    ("errors", "error", {}),
)


def install(unittest: Any, directory: str) -> None:
    run, start = unittest.TextTestRunner.run, unittest.TestResult.startTest

    def start_and_note(result: Any, test: Any) -> None:
        vars(result).setdefault("hub_started", []).append(test.id())
        start(result, test)

    def run_and_report(runner: Any, test: Any) -> Any:
        # A run that a test starts is that test's own business.
        if RUNNING in os.environ or "PYTEST_CURRENT_TEST" in os.environ:
            return run(runner, test)
        os.environ[RUNNING] = "1"
        try:
            result = run(runner, test)
        finally:
            os.environ.pop(RUNNING, None)
        _write(result, os.path.join(directory, f"unittest-{os.urandom(4).hex()}.xml"))
        return result

    unittest.TextTestRunner.run, unittest.TestResult.startTest = run_and_report, start_and_note


def _write(result: Any, path: str) -> None:
    from xml.etree import ElementTree

    outcomes: dict[str, Any] = dict.fromkeys(getattr(result, "hub_started", []))
    for name, tag, attributes in ELEMENTS:
        for entry in getattr(result, name):
            test: Any = entry[0] if isinstance(entry, tuple) else entry
            # A subtest counts for its test, unless it was only skipped.
            if name != "skipped" or not hasattr(test, "test_case"):
                is_unloaded = tag == "error" and type(test).__name__ == "_FailedTest"
                said = {"message": "collection failure"} if is_unloaded else attributes
                outcomes[getattr(test, "test_case", test).id()] = ElementTree.Element(tag, said)
    suite = ElementTree.Element("testsuite")
    for test_id, outcome in outcomes.items():
        place, _, name = test_id.rpartition(".")
        case = ElementTree.SubElement(suite, "testcase", classname=place, name=name)
        case.extend([] if outcome is None else [outcome])
    ElementTree.ElementTree(suite).write(path, encoding="utf-8")
