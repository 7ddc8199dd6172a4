"""Reading JUnit XML, which nearly every test runner can write."""

import os
import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from hub_checks.base import files
from hub_checks.base.errors import UnknownError

from .request import MAX_BYTES, Request
from .results import BAD, Outcome, Report, Result, Results, Test, numbered

MAX_DEPTH = 100
# What runners write in a test's `status` or `result`. Any other word means that it did not run.
WORDS = {
    **dict.fromkeys(("", "run", "completed", "pass", "passed", "success", "ok"), Outcome.PASSED),
    **dict.fromkeys(("fail", "failed", "failure", "xpass"), Outcome.FAILED),
    **dict.fromkeys(("error", "errored", "interrupted", "aborted", "panicked", "timedout"), Outcome.ERROR),
}
SUITE = re.compile(rb"<(\w+:)?testsuite")
OPENING_BYTES = 65_536
UNSEARCHED = {".git", "node_modules", ".venv", "venv", ".tox", ".nox"}
# A part of a report's path that tells who wrote it.
WRITERS = {
    "/surefire-reports/": "maven",
    "/failsafe-reports/": "maven",
    "/build/test-results/": "gradle",
    "/phpunit.": "phpunit",
}


def xml_files(top: str) -> dict[str, int]:
    """Each one's signature, by its path."""
    found: dict[str, int] = {}
    for parent, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if name not in UNSEARCHED)
        paths = (os.path.join(parent, name) for name in sorted(names) if name.endswith(".xml"))
        found |= {path: files.signature(path) for path in paths if os.path.isfile(path)}
    return found


def reports(request: Request, before: dict[str, int], known: list[Report]) -> Iterator[Report]:
    """The reports that the run wrote, but for those that repeat what is known from the runner itself."""
    written = [path for path, mark in xml_files(request.top).items() if before.get(path) != mark]
    rows: dict[str, list[tuple[Test, Result]]] = {}
    for path in [*xml_files(request.reports), *written]:
        runner = next((name for part, name in WRITERS.items() if part in path), "junit")
        try:
            results = results_in(request, path)
        except UnknownError as error:
            yield Report(runner, {}, str(error))
            continue
        if results is not None and (runner != "junit" or not _is_known(results, known)):
            rows.setdefault(runner, []).extend(results.items())
        if runner == "gradle":
            # While it is there, Gradle takes the tests for up to date and does not run them.
            files.remove(path)
    # Two packages of one repo may use the same ids.
    yield from (Report(runner, numbered(found)) for runner, found in rows.items())


def results_in(request: Request, path: str) -> Results | None:
    """The results in a JUnit report, and None for any other file. Raises UnknownError if it is damaged."""
    if (root := _parse(path)) is None:
        return None
    rows, sources = [], _Sources(request)
    for suites, case in _cases(root, ()):
        owner = case.get("classname", "")
        file = sources.find(case.get("file", ""), owner)
        # pytest names its one suite after itself, and Node calls every class "test".
        parts = dict.fromkeys([owner] if file and owner else [*suites, owner])
        place = "::".join(part for part in parts if part not in ("", "pytest", "test", file))
        test = Test(file, request.plain(place), request.plain(case.get("name", "")))
        rows.append((test, _result(request, case)))
    return numbered(rows)


class _Sources:
    """Finds the file of a test."""

    def __init__(self, request: Request) -> None:
        self.request, self.by_class = request, dict[str, str]()

    def find(self, said: str, owner: str) -> str:
        for path in map(self.request.relative, (said, owner)):
            if os.path.isfile(f"{self.request.top}/{path}"):
                return path
        if owner and owner not in self.by_class:
            stem = owner.partition("$")[0].replace(".", "/")
            endings = tuple(f"/{stem}.{language}" for language in ("java", "kt", "scala", "groovy"))
            found = [path for path in self.request.tracked if path.endswith(endings)]
            self.by_class[owner] = found[0] if len(found) == 1 else ""
        return self.by_class.get(owner, "")


def _is_known(results: Results, known: list[Report]) -> bool:
    """Runners name a test otherwise in JUnit XML, but its last word stays."""
    endings = {test.name.rpartition(" ")[2] for report in known for test in report.results}
    matches = sum(test.name.rpartition(" ")[2].rpartition("::")[2] in endings for test in results)
    has_failure = any(result.outcome in BAD for report in known for result in report.results.values())
    # A failure that only this report tells of is never dropped.
    return matches * 2 > len(results) and (
        has_failure or all(one.outcome not in BAD for one in results.values())
    )


def _parse(path: str) -> Element | None:
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            # Without the NULs, UTF-16 is found too.
            if not SUITE.search(file.read(OPENING_BYTES).replace(b"\0", b"")):
                return None
        if os.path.getsize(path) > MAX_BYTES:
            raise UnknownError(
                f"{os.path.basename(path)} is over {MAX_BYTES // 1_000_000} MB", next_step="log less in it"
            )
        root = ElementTree.parse(path).getroot()
    # The last two are for an encoding that Python or expat does not know.
    except (OSError, ElementTree.ParseError, LookupError, ValueError):
        raise UnknownError(f"its report {os.path.basename(path)} is cut off or damaged") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def _cases(element: Element, suites: tuple[str, ...]) -> list[tuple[tuple[str, ...], Element]]:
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
        found.append((inside, Element("testcase", name="(the suite itself)", status="error")))
    return found


def _has_failed_by_itself(suite: Element, cases: list[Element]) -> bool:
    """Whether it reports a failure that none of its tests accounts for, as when its set-up fails."""
    if any(child.tag in ("failure", "error") for child in suite):
        return True
    if not any(suite.get(count, "").strip("0") for count in ("failures", "errors")):
        return False
    # Some runners count a failure that was expected, or that passed on a second try.
    has_trace = any(child.tag.lower().endswith(("failure", "error")) for case in cases for child in case)
    return not has_trace and not any(_outcome(case) in BAD for case in cases)


def _result(request: Request, case: Element) -> Result:
    if (outcome := _outcome(case)) not in BAD:
        return Result(outcome, "", any(child.tag in ("flakyFailure", "flakyError") for child in case))
    said = (child.get("message") or child.text or "" for child in case if child.tag in ("failure", "error"))
    return Result(outcome, request.plain(next(said, "")[:2000]).strip())


def _outcome(case: Element) -> Outcome:
    skipped, failure, error = map(case.find, ("skipped", "failure", "error"))
    # Node writes a failure for a failing test that is marked todo, too.
    if skipped is not None and error is None and (skipped.get("type") == "todo" or failure is None):
        return (
            Outcome.EXPECTED_FAILURE if skipped.get("type") in ("pytest.xfail", "todo") else Outcome.SKIPPED
        )
    if failure is not None:
        return Outcome.FAILED
    if error is not None:
        return Outcome.UNLOADED if error.get("message") == "collection failure" else Outcome.ERROR
    said = {WORDS.get(case.get(name, "").lower(), Outcome.SKIPPED) for name in ("status", "result")}
    if case.find("ignored") is not None:
        said.add(Outcome.SKIPPED)
    return next(
        one for one in (Outcome.FAILED, Outcome.ERROR, Outcome.SKIPPED, Outcome.PASSED) if one in said
    )
