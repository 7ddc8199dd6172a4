"""Reading JUnit XML, which nearly every test runner can write."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree import ElementTree

from hub_checks.base.errors import UnknownError

MAX_BYTES, MAX_DEPTH = 50_000_000, 100
PASSED, FAILED, ERROR, SKIPPED, EXPECTED_FAILURE = "passed", "failed", "error", "skipped", "xfailed"
# Not a test, but a file of tests that could not be loaded.
UNLOADED = "unloaded"
BAD, NOT_RUN = (FAILED, ERROR, UNLOADED), (SKIPPED, EXPECTED_FAILURE)
# What runners write in a test's `status` or `result`. Any other word means that it did not run.
WORDS = {
    **dict.fromkeys(("", "run", "completed", "pass", "passed", "success", "ok"), PASSED),
    **dict.fromkeys(("fail", "failed", "failure", "xpass"), FAILED),
    **dict.fromkeys(("error", "errored", "interrupted", "aborted", "panicked", "timedout"), ERROR),
}
SUITE = re.compile(rb"<(\w+:)?testsuite")
OPENING_BYTES = 65_536


class DamagedReport(UnknownError):
    pass


@dataclass(frozen=True)
class Test:
    # Its file, classes or suites.
    place: str
    name: str
    # Some runners allow one name twice.
    repeat: int = 0

    @property
    def function(self) -> tuple[str, str]:
        return self.place, self.name.partition("[")[0]

    def __str__(self) -> str:
        name = "::".join(filter(None, [self.place, self.name]))
        return f"{name} #{self.repeat + 1}" if self.repeat else name


Outcomes = dict[Test, str]


def read(path: str, scratch: str) -> Outcomes | None:
    """The outcomes in a JUnit report.

    None for any other file. `scratch` is cut from names, since it differs from run to run.
    """
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            # Without the NULs, UTF-16 is found too.
            if not SUITE.search(file.read(OPENING_BYTES).replace(b"\0", b"")):
                return None
        if os.path.getsize(path) > MAX_BYTES:
            raise UnknownError(
                f"{os.path.basename(path)} is over {MAX_BYTES // 1_000_000} MB; log less in it"
            )
        root = ElementTree.parse(path).getroot()
    # The last two are for an encoding that Python or expat does not know.
    except (OSError, ElementTree.ParseError, LookupError, ValueError):
        raise DamagedReport(f"its report {os.path.basename(path)} is cut off or damaged") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    rows = []
    for suites, case in _cases(root, ()):
        # pytest names its one suite after itself, and Node calls every class "test".
        parts = dict.fromkeys([*suites, case.get("classname", "")])
        place = "/".join(part for part in parts if part not in ("", "pytest", "test"))
        place, name = (each.replace(f"{scratch}/", "") for each in (place, case.get("name", "")))
        rows.append((place, name, _outcome(case)))
    return _numbered(rows)


def counts(outcomes: Outcomes) -> dict[str, int]:
    tally = Counter(outcomes.values())
    return {
        "passed": tally[PASSED],
        "failed": sum(tally[each] for each in BAD),
        "skipped": sum(tally[each] for each in NOT_RUN),
    }


def merged(runs: list[Outcomes]) -> Outcomes:
    """A test that ran twice has the worse outcome, except that a skip counts only if it never ran."""
    rank = {SKIPPED: 0, EXPECTED_FAILURE: 1, PASSED: 2}
    found: Outcomes = {}
    for test, outcome in (each for run in runs for each in run.items()):
        if test not in found or rank.get(outcome, 3) > rank.get(found[test], 3):
            found[test] = outcome
    return found


def stacked(reports: list[Outcomes]) -> Outcomes:
    """Each time that a test ran counts apart, since two packages of one repo may use the same ids."""
    return _numbered((test.place, test.name, outcome) for each in reports for test, outcome in each.items())


def without_ids(outcomes: Outcomes, functions: set[tuple[str, str]]) -> Outcomes:
    """The cases of these functions are told apart by number alone."""
    rows = [(*test.function, each) for test, each in outcomes.items() if test.function in functions]
    others = {test: each for test, each in outcomes.items() if test.function not in functions}
    return others | _numbered(sorted(rows))


def _numbered(rows: Iterable[tuple[str, str, str]]) -> Outcomes:
    found: Outcomes = {}
    seen = Counter[tuple[str, str]]()
    for place, name, outcome in rows:
        found[Test(place, name, seen[place, name])] = outcome
        seen[place, name] += 1
    return found


def _cases(
    element: ElementTree.Element, suites: tuple[str, ...]
) -> list[tuple[tuple[str, ...], ElementTree.Element]]:
    if len(suites) >= MAX_DEPTH:
        raise UnknownError(f"a test report's suites are nested over {MAX_DEPTH} deep; flatten them")
    inside = (*suites, element.get("name", "")[:1000] if element.tag == "testsuite" else "")
    found = []
    for child in element:
        if child.tag == "testcase":
            found.append((inside, child))
        elif child.tag in ("testsuite", "testsuites"):
            found += _cases(child, inside)
    if _has_failed_by_itself(element, [case for _, case in found]):
        found.append((inside, ElementTree.Element("testcase", name="(the suite itself)", status="error")))
    return found


def _has_failed_by_itself(suite: ElementTree.Element, cases: list[ElementTree.Element]) -> bool:
    """Whether it reports a failure that none of its tests accounts for, as when its set-up fails."""
    if any(child.tag in ("failure", "error") for child in suite):
        return True
    if not any(suite.get(count, "").strip("0") for count in ("failures", "errors")):
        return False
    # Some runners count a failure that was expected, or that passed on a second try.
    has_trace = any(child.tag.lower().endswith(("failure", "error")) for case in cases for child in case)
    return not has_trace and not any(_outcome(case) in BAD for case in cases)


def _outcome(case: ElementTree.Element) -> str:
    skipped, error = case.find("skipped"), case.find("error")
    # Node writes a failure for a failing test that is marked todo, too.
    if (
        skipped is not None
        and (skipped.get("type") == "todo" or case.find("failure") is None)
        and error is None
    ):
        return EXPECTED_FAILURE if skipped.get("type") in ("pytest.xfail", "todo") else SKIPPED
    if case.find("failure") is not None:
        return FAILED
    if error is not None:
        return UNLOADED if error.get("message") == "collection failure" else ERROR
    said = {WORDS.get(case.get(name, "").lower(), SKIPPED) for name in ("status", "result")}
    if case.find("ignored") is not None:
        said.add(SKIPPED)
    return next(outcome for outcome in (FAILED, ERROR, SKIPPED, PASSED) if outcome in said)
