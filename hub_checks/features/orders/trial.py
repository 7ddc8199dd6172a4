"""Trying a new order's checks at its base, to say what will not work before the work starts."""

import contextlib
import subprocess
from collections.abc import Iterator

from hub_checks.base import git, processes
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import one_line

from . import clean_copy, named_paths, repos, trial_results
from .events import CHANGE
from .ledger import Ledger
from .order import Order
from .runners import results
from .runners.results import BAD, Outcome, Run
from .verdict import failures, logs, names
from .verdict.baseline import Baseline, Cache
from .verdict.case import Case, case_of
from .verdict.checking import Checker, Round
from .verdict.findings import listed

WAIT_SECONDS = 10


def start(hub: Hub, order: Order) -> list[str]:
    """Try the checks, and return what there is to say. Slow ones go on in the background."""
    try:
        case = _case(hub, order)
        cache = Cache(case)
        if known := cache.read(order.base):
            _keep(hub, order, list(_remarks(case, known)))
        else:
            trial_results.stored(hub, order).remove()
            process = processes.detach(processes.python_call(run, hub.root, order.id), hub.root)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0 if cache.is_being_filled(order.base) else WAIT_SECONDS)
    except HubError as error:
        _keep(hub, order, [f"Will not work: {error}"])
    later = (
        f"The checks are still being tried at the base; bin/hub order show {order.id} will have the result."
    )
    return trial_results.lines(hub, order) or [later]


def run(root: str, order_id: str) -> None:
    """What the background process does."""
    hub = Hub(root)
    order = Ledger.read(hub).order(order_id)
    try:
        case = _case(hub, order, logs.start(hub, order.id))
        with clean_copy.of(case.repo, order.base, case.setup) as copy:
            found = Baseline(Checker(copy, order.checks, case.log), Cache(case), order.base).round
            said = [*_remarks(case, found), *copy.remarks]
            if gaps := copy.gaps():
                said.append(f"Will not work: the copy lacks {listed(gaps, 5)}; fetch them into the checkout")
    except HubError as error:
        said = [f"Will not work: {error}"]
    _keep(hub, order, said)


def _case(hub: Hub, order: Order, log: str = "") -> Case:
    repo = repos.locate(hub, order)
    for command in order.checks:
        named_paths.refuse_the_checkout(repo, order.base, command)
    return case_of(hub, order, repo, order.base, order.base, log)


def _remarks(case: Case, found: Round) -> Iterator[str]:
    for check in found.runs:
        yield _about(case, check)
    red = found.tests(*BAD)
    if asked_for := [test for test in red if case.is_about(test)]:
        yield f"Failing now, and must pass since the order names them: {listed(asked_for, 5)}"
    if tolerated := [test for test in red if test not in asked_for]:
        yield f"Failing now, and tolerated if they still do: {listed(tolerated, 5)}"
    for doubt in failures.foreseen(case, found, tolerated):
        yield f"Will not work, since {doubt.text}: {listed(doubt.subjects, 5)}; {doubt.next}"
    if found.flaky:
        yield f"Flaky: {listed(sorted(found.flaky), 5)}"
    if any(check.code or check.tests(*BAD) for check in found.runs) and (
        hint := failures.missing_files(case, found)
    ):
        yield hint
    if found.results and (unknown := _naming_nothing(case, found)):
        yield f"--changes names no test that the checks run, and no file: {listed(unknown, 5)}"
    needs_proof = case.terms["proof"] == CHANGE and case.terms["has_tests"]
    if needs_proof and not any(check.code != 0 or check.runners for check in found.runs):
        yield (
            "Will not work: the checks have no tests and pass already, so they cannot prove the change. "
            f"Name one that fails now, with: {case.how_to_add('--check', case.terms['checks'], ['CMD'])}; "
            "if none can, use --refactor or --no-proof"
        )


def _about(case: Case, check: Run) -> str:
    opening = f"At the base, `{check.command}`"
    if check.code is None:
        return f"Will not work: `{check.command}` ran out of time; raise orders.timeout in hub.yml"
    if check.could_not_run:
        return f"Will not work, unless the work adds what it lacks: `{check.command}`: {check.why_unknown}"
    if check.unknown_cause:
        return f"Will not work: `{check.command}`: {check.why_unknown}"
    if check.results:
        counts = "{} passed, {} failed and {} skipped".format(*results.counts(check.results))
        if check.code and not check.tests(*BAD):
            return f"{opening} has {counts}, but fails, so the work must mend: {check.last_line}"
        if check.tests(Outcome.PASSED) or check.tests(*BAD):
            return f"{opening} has {counts}."
    if check.code:
        return f"{opening} fails, so the work must make it pass: {check.last_line}"
    return (
        f"{opening} runs no test yet."
        if check.runners
        else f"{opening} passes. It is judged by its exit code."
    )


def _naming_nothing(case: Case, found: Round) -> list[str]:
    unknown = [
        typed
        for typed in case.terms["changes"]
        if not any(names.means(typed, test) for test in found.results)
    ]
    paths = git.paths(case.repo, "ls-tree", "-r", "--name-only", case.base) if unknown else []
    return [typed for typed in unknown if not any(names.means(typed, path) for path in paths)]


def _keep(hub: Hub, order: Order, said: list[str]) -> None:
    trial_results.stored(hub, order).write(
        trial_results.Trial(order.revision, [one_line(line, 600) for line in said])
    )
