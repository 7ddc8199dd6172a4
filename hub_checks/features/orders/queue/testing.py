"""Running the checks of several orders at one commit. A command that they share runs once."""

import contextlib
import dataclasses
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from hub_checks.base import config
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub

from .. import clean_copy, libraries, repos
from ..events import FAIL, PASS, UNKNOWN
from ..order import Order
from ..runners.results import BAD, Outcome, Test
from ..verdict import failures, logs
from ..verdict.baseline import Baseline, Cache
from ..verdict.case import Case, case_of
from ..verdict.checking import Checker, Round
from ..verdict.findings import Report, listed


class Tested(NamedTuple):
    case: Case
    report: Report
    # The commands that did not pass.
    commands: list[str]
    # Whether tests fail that did not at the base. Only those have had a second try.
    has_failed_tests: bool = False

    @property
    def is_green(self) -> bool:
        return self.report.checks == PASS


def check(
    hub: Hub,
    repo: str,
    orders: Sequence[Order],
    base: str,
    commit: str,
    only: Collection[str] = (),
    log: str = "",
) -> Tested:
    """Run the orders' checks and the repo's full check, or `only` some, until one set of them does not pass.

    Tests that fail at `base` are tolerated as in a verification. The output goes to the last order's log.
    """
    log = log or logs.start(hub, orders[-1].id)
    full_check = repos.setting(config.require(hub).orders.full_check, orders[-1].repo)
    # Those that prepare their copy alike, and are judged alike, share a run.
    alike = defaultdict(list)
    for order in orders:
        alike[
            order.prepare, tuple(order.bring), bool(order.proof), bool(order.proof or order.has_tests)
        ].append(order)
    found = []
    for group in alike.values():
        commands = [command for order in group for command in order.checks]
        commands += [full_check] if orders[-1] in group else []
        if commands := [
            command for command in dict.fromkeys(commands) if command and command in (only or commands)
        ]:
            found.append(_run(_case(hub, repo, group, commands, base, commit, log), group, is_whole=not only))
            if not found[-1].is_green:
                break
    return found[-1]


def _case(
    hub: Hub, repo: str, orders: list[Order], commands: list[str], base: str, commit: str, log: str
) -> Case:
    case = case_of(hub, orders[-1], repo, base, commit, log)
    terms = case.terms.copy()
    terms["checks"], terms["changes"] = commands, [test for order in orders for test in order.changes]
    return dataclasses.replace(case, terms=terms, about="\n".join(order.about for order in orders))


def _run(case: Case, orders: list[Order], is_whole: bool) -> Tested:
    commands, cache = case.terms["checks"], Cache(case)
    try:
        with clean_copy.of(case.repo, case.commit, case.setup) as copy:
            checker = Checker(copy, commands, case.log)
            baseline = Baseline(checker, cache, case.base)
            now, report = failures.run_at_commit(case, checker, baseline)
            report.evidence += copy.remarks
            old = _failing_before(case, now, baseline)
    except UnknownError as error:
        return Tested(case, Report(UNKNOWN, str(error)), commands)
    had_tests = is_whole and any(order.verdict.get("passed") for order in orders)
    if report.checks == PASS and had_tests and not now.tests(Outcome.PASSED):
        report.checks, report.detail = FAIL, "no test ran"
    # A test that failed before may now keep others from running, and only the owner can accept that.
    waived = {finding.rpartition("-")[0] for order in orders for finding in order.waived}
    if report.checks == PASS and (doubts := [doubt for doubt in report.findings if doubt.kind not in waived]):
        report.checks, report.detail = UNKNOWN, f"{doubts[0].text}: {listed(doubts[0].subjects, 3)}"
    if report.checks == PASS and not now.tests(*BAD):
        # Once it has landed, this commit is the base of what comes next.
        cache.write(case.commit, now)
    report.conceal(libraries.values_in(case.repo, case.terms["bring"]))
    troubled = [
        run.command
        for run in now.runs
        if ({*run.tests(*BAD)} - old if run.tests(*BAD) else run.code != 0 or run.doubt)
    ]
    return Tested(case, report, troubled or commands, bool({*now.tests(*BAD)} - old))


def _failing_before(case: Case, now: Round, baseline: Baseline) -> set[Test]:
    """The tests that fail at the base. It is asked only where the run has asked it already."""
    if case.terms["proof"] and now.tests(*BAD):
        with contextlib.suppress(UnknownError):
            return {*baseline.round.tests(*BAD)}
    return set()
