"""Whether the checks pass at the commit, given that some tests are flaky or failed before the work."""

import os
import re
from collections.abc import Collection, Mapping

from hub_checks.base.errors import UnknownError

from .. import clean_copy
from ..events import FAIL, UNKNOWN
from ..runners import results
from ..runners.results import BAD, Outcome, Run, Test
from . import steps
from .baseline import Baseline, gist
from .case import Case
from .checking import NOTHING_TO_RUN, Checker, Round, Tree
from .findings import Finding, Report, listed

LOW_COVERAGE = re.compile(
    r"Coverage failure: |Required test coverage of .* not reached|Coverage for .* threshold"
)
ENDS_THE_RUN = re.compile(r"^panic: |ended before it had run all its tests", re.MULTILINE)
# A command that is the runner and nothing else, so its exit code says no more than its tests do.
RUNNER_ALONE = re.compile(
    r"(\S*/)?(python\S* -m )?(pytest|unittest|go test|cargo test|node --test)\b[^;&|\n]*"
)


def run_at_commit(
    case: Case, checker: Checker, baseline: Baseline, cover: Mapping[str, Collection[int]] | None = None
) -> tuple[Round, Report]:
    """Run the checks at the commit, and report whether they pass."""
    tree = Tree(case.commit[:9], case.commit)
    now = checker.run(tree, cover=cover)
    red = _already_red(now, baseline) if case.terms["proof"] else set()
    asked_for = {test for test in red if case.is_about(test)}
    now = checker.retry(tree, now, set(now.tests(*BAD)) - red)
    tolerated = red - asked_for if now.tests(Outcome.PASSED) else set()
    report = Report(counts=results.counts(now.results))
    failed = [run for run in now.runs if _has_failed(run, tolerated)]
    if tolerated and not failed:
        failed = _failures_behind(case, checker, tree, now, report)
    report.findings += _ending_their_run(case, now, tolerated)
    unknown = [run for run in now.runs if run.unknown_cause or (run.doubt and run not in failed)]
    details = [f"`{run.command}` failed: {_what_failed(run, tolerated)}" for run in failed]
    details += [f"`{run.command}` is unknown: {run.why_unknown or run.doubt}" for run in unknown]
    if asked_for:
        details.append(f"the order names {listed(sorted(asked_for), 3)}, so failing at the base is no excuse")
    if tolerated:
        report.evidence.append(f"Already failing at the base, and tolerated: {listed(sorted(tolerated))}")
    if now.flaky:
        report.evidence.append(f"Flaky, since it failed and then passed: {listed(sorted(now.flaky))}")
    if (failed or unknown or tolerated) and (hint := missing_files(case, now)):
        (details if failed or unknown else report.evidence).append(hint)
    if failed or unknown:
        report.checks, report.detail = FAIL if failed else UNKNOWN, "; ".join(details)
    return now, report


def missing_files(case: Case, found: Round) -> str:
    """Say which files of the checkout a failure may come from, since the clean copy lacks them."""
    said = [run.tail for run in found.runs if run.code or run.tests(*BAD)]
    text = "\n".join([*said, *(result.message for result in found.results.values())])
    left = clean_copy.left_behind(case.repo, case.setup)
    named = [path for path in left if _is_named(path, text)]
    # A library loads these, and a failure names only the variable.
    if likely := named or [path for path in left if os.path.basename(path).startswith(".env")]:
        return (
            f"This may come from the clean copy, which lacks what the checkout has ignored or not committed: "
            f"{listed(likely, 5)}. Commit it if it is code, or else run: "
            f"{case.how_to_add('--bring', case.terms['bring'], likely[:5])}. "
            f"For later orders, {clean_copy.HOW_TO_BRING}"
        )
    return ""


def _is_named(path: str, text: str) -> bool:
    """By its file's name, or by a module's name in quotes."""
    name = os.path.basename(path)
    stem = re.escape(os.path.splitext(name)[0])
    as_file = rf"(?<![\w.-]){re.escape(name)}" + (r"(?![\w-])" if "." in name else "/")
    return re.search(rf"""{as_file}|['"]([\w./]*[./])?{stem}['"]""", text) is not None


def _already_red(now: Round, baseline: Baseline) -> set[Test]:
    if not (failing := now.tests(*BAD)):
        return set()
    try:
        before = baseline.round.results
        same = {test for test in failing if test in before and before[test].outcome in BAD}
        same = {test for test in same if gist(before[test]) == gist(now.results[test]) != ""}
        baseline.confirm(set(failing) - same)
    except UnknownError:
        return set()
    return {test for test in failing if baseline.round.outcome(test) in BAD}


def _has_failed(run: Run, tolerated: Collection[Test]) -> bool:
    if bad := run.tests(*BAD):
        return run.has_failed and any(test not in tolerated for test in bad)
    return run.has_failed


def _failures_behind(case: Case, checker: Checker, tree: Tree, now: Round, report: Report) -> list[Run]:
    """The checks that fail for more than their tolerated tests, as `pytest && mypy` may.

    They are run again with one test that passes.
    """
    stopped = [run for run in now.runs if run.tests(*BAD) and not RUNNER_ALONE.fullmatch(run.command)]
    if not stopped:
        return []
    red = {test.function for test in now.tests(*BAD)}
    red_files = {test.file for test in red}
    green = [test for run in stopped for test in run.tests(Outcome.PASSED) if test.function not in red]
    chosen = sorted(green, key=lambda test: test.file in red_files)[:1]
    starts = {run.command: run.starts for run in stopped}
    again = (
        [run for run in checker.run(tree, only=chosen).runs if run.command in starts] if chosen else stopped
    )
    cut_short = [
        run.command
        for run in again
        if run.starts > starts[run.command]
        or (run.tests(*BAD) and steps.goes_on_after_its_tests(case, run.command))
    ]
    report.findings += _losing_their_steps(case, cut_short)
    return [run for run in again if run.command not in cut_short and fails_apart_from_its_tests(run)]


def foreseen(case: Case, at_base: Round, tolerated: Collection[Test]) -> list[Finding]:
    """What will be in doubt for as long as these tests fail."""
    stopped = [
        run.command
        for run in at_base.runs
        if any(test in tolerated for test in run.tests(*BAD))
        and run.starts == 1
        and steps.tests_in_several_steps(case, run.command)
    ]
    return _ending_their_run(case, at_base, tolerated) + _losing_their_steps(case, stopped)


def _ending_their_run(case: Case, found: Round, tolerated: Collection[Test]) -> list[Finding]:
    ending = [str(test) for test in tolerated if ENDS_THE_RUN.search(found.results[test].message)]
    text = "a test that already failed ends its run, so later tests never ran"
    step = f"mend it, or leave it out of the check: {case.edit('--check CMD')}"
    return [Finding("cut-short", text, ending, step, is_doubt=True)] if ending else []


def _losing_their_steps(case: Case, commands: list[str]) -> list[Finding]:
    text = "a test that already failed may have kept the rest of a check from running"
    step = f"give each part as a check of its own: {case.edit('--check PART --check PART')}"
    return [Finding("cut-short", text, commands, step, is_doubt=True)] if commands else []


def fails_apart_from_its_tests(run: Run) -> bool:
    """Whether a run of some of the tests failed, and neither a test nor the choice of tests explains it."""
    is_explained = run.tests(*BAD) or LOW_COVERAGE.search(run.tail)
    return (
        run.has_failed and not is_explained and not ("pytest" in run.runners and run.code in NOTHING_TO_RUN)
    )


def _what_failed(run: Run, tolerated: Collection[Test]) -> str:
    return listed(test for test in run.tests(*BAD) if test not in tolerated) or run.last_line
