"""From a change and an order's terms to a report."""

import itertools
import re
from collections.abc import Iterator

from hub_checks.base import git
from hub_checks.base.errors import UnknownError

from .. import clean_copy, named_paths, test_files
from ..events import CHANGE, PASS, REFACTOR
from ..reading import change
from ..reading.report import Reading
from ..runners.results import BAD, Outcome
from . import failures, old_tests
from .baseline import Baseline, Cache
from .case import Case
from .checking import Checker, Round
from .expectations import Expectations
from .findings import Finding, Report, listed, quoted
from .proof import Proof, Search
from .work import Work

PLACEHOLDER = re.compile(r"\W*((TODO|FIXME|XXX|WIP)\b.*)?", re.IGNORECASE)


def examine(case: Case) -> Report:
    """Raises UnknownError when the commit cannot be checked at all."""
    checks = case.terms["checks"]
    for command in checks:
        named_paths.refuse_the_checkout(case.repo, case.commit, command)
    reading = change.read(case.repo, case.base, case.commit, checks)
    cache = Cache(case)
    with clean_copy.of(case.repo, case.commit, case.setup) as copy:
        checker, gaps = Checker(copy, checks, case.log), copy.gaps()
        baseline = Baseline(checker, cache, case.base)
        now, report = failures.run_at_commit(case, checker, baseline, cover=reading.code)
        report.evidence += copy.remarks
        if report.checks != PASS:
            return report
        if not now.tests(*BAD):
            # Once it has landed, this commit is the next order's base.
            cache.write(case.commit, now)
        if gaps:
            text, step = "the copy lacks submodules or LFS files", "fetch them into the checkout"
            report.findings.append(Finding("incomplete", text, gaps, step, is_doubt=True))
        report.evidence += _about_the_runs(reading, now)
        _compare(case, reading, now, checker, baseline, report)
    return report


def recheck(case: Case) -> Report:
    """Only whether the checks pass at the commit."""
    checks = case.terms["checks"]
    with clean_copy.of(case.repo, case.commit, case.setup) as copy:
        checker = Checker(copy, checks, case.log)
        baseline = Baseline(checker, Cache(case), case.base)
        report = failures.run_at_commit(case, checker, baseline)[1]
        report.evidence += copy.remarks
        return report


def _compare(
    case: Case, reading: Reading, now: Round, checker: Checker, baseline: Baseline, report: Report
) -> None:
    files = test_files.changes(case.repo, case.base, case.commit, case.terms["checks"])
    before, doubt = _at_base(baseline)
    work = Work(case, reading, files, before, now)
    old_forms = old_tests.run_old_forms(work, checker)
    lost = old_tests.lost(work, old_forms)
    if not doubt and not baseline.is_fresh and {*lost[0], *lost[1]} - {*reading.removed, *work.edited}:
        # The source does not show this loss, so the machine may be what changed.
        baseline.refresh()
        work = Work(case, reading, files, baseline.round, now)
        lost = old_tests.lost(work, old_forms)
    proof, needs_proof = Proof(), case.terms["proof"] == CHANGE and case.terms["has_tests"]
    if doubt:
        step = "mend the repo's Prepare command, or raise orders.timeout in hub.yml"
        report.findings.append(
            Finding("no-baseline", "the checks could not run at the base", [doubt], step, is_doubt=True)
        )
    elif needs_proof:
        proof = Search(work, checker, baseline).find()
    expectations = Expectations(work, old_forms, proof)
    report.findings += [*_without_tests(work), *expectations.judge(*lost)]
    report.evidence = [*proof.evidence(), *report.evidence, *expectations.evidence]
    for special in _special_cases(reading):
        if case.terms["proof"]:
            report.findings.append(special)
        else:
            report.evidence += [f"Not against this older order's terms: {line}" for line in special.shows]
    if needs_proof and not proof and not doubt:
        report.findings.append(_unproven(work, proof))
    elif case.terms["proof"] and not needs_proof:
        _without_proof(work, report)


def _at_base(baseline: Baseline) -> tuple[Round, str]:
    """Its results, or why there are none. A check that it cannot even start is one that the work added."""
    try:
        runs = baseline.round.runs
    except UnknownError as error:
        return Round([]), error.summary
    return baseline.round, next((f"`{run.command}` ran out of time" for run in runs if run.code is None), "")


def _without_tests(work: Work) -> Iterator[Finding]:
    terms, has_runner = work.case.terms, any(run.runners for run in (*work.before.runs, *work.now.runs))
    if work.now.tests(Outcome.PASSED) or not terms["has_tests"]:
        return
    if has_runner:
        yield Finding("none-ran", "no test ran", next="make the checks run at least one test")
    elif not terms["proof"]:
        text = "the checks ran no tests that can be counted"
        yield Finding("no-report", text, next="have the runner write JUnit XML", is_doubt=True)


def _special_cases(reading: Reading) -> Iterator[Finding]:
    if found := reading.special_cases:
        places = [f"{special.path}:{special.line}" for special in found]
        shows = [
            f"{place} {special.why}: {quoted(special.text)}"
            for place, special in zip(places, found, strict=True)
        ]
        yield Finding(
            "special-cased", "the code singles out its tests", places, "solve the general case", shows
        )


def _unproven(work: Work, proof: Proof) -> Finding:
    case = work.case
    if not work.reading.code:
        step = f"change the code, or if this is work on docs or tests alone: {case.edit('--no-proof')}"
    elif work.now.results:
        step = f"add a test that fails without the change, or if behaviour stays: {case.edit('--refactor')}"
    else:
        adding = case.how_to_add("--check", case.terms["checks"], ["CMD"])
        step = (
            f"name a check that fails without the change: {adding}; or if none can: {case.edit('--no-proof')}"
        )
    text = "no test or check fails at the base and passes at the commit"
    shows = proof.objections if work.reading.code else ["No real code changed", *proof.objections]
    return Finding("unproven", text, next=step, shows=shows)


def _without_proof(work: Work, report: Report) -> None:
    """An order that asks for no proof still asks for work."""
    case, reading = work.case, work.reading
    if case.terms["proof"] == REFACTOR:
        if reading.code:
            report.evidence.insert(
                0, f"A refactor, which changed real code in {listed(sorted(reading.code), 5)}"
            )
        else:
            step = f"change the code, or if this is work on docs or tests alone: {case.edit('--no-proof')}"
            report.findings.append(
                Finding("unproven", "it is a refactor, but no real code changed", next=step)
            )
    elif reading.code or _has_substance(work):
        report.evidence.insert(
            0, "The order asks for no proof, so nothing shows that the change does its job"
        )
    else:
        text = "the work adds only placeholders, or tests that assert nothing"
        report.findings.append(Finding("unproven", text, next="do what the order asks"))


def _has_substance(work: Work) -> bool:
    case, reading = work.case, work.reading
    if {*reading.added, *reading.extended, *reading.touched, *reading.removed} - set(reading.hollow):
        return True
    spared = {f":(top,exclude,literal){test.path}" for test in reading.hollow}
    options = ("-p", "-U0", "--text", "--no-renames", case.base, case.commit, "--", *spared)
    diff = git.run(case.repo, "diff-tree", *options, env={"GIT_LITERAL_PATHSPECS": "0"})
    lines = re.findall(r"^(?!\+\+\+ |--- )[-+].*|^(?:old|deleted file) mode .*", diff, re.MULTILINE)
    return any(not PLACEHOLDER.fullmatch(line) or (line[0] == "-" and line[1:].strip()) for line in lines)


def _about_the_runs(reading: Reading, now: Round) -> Iterator[str]:
    for run in now.runs:
        if not run.runners:
            yield f"`{run.command}` ran no tests, and was judged by its exit code"
    missed, is_measured = [], False
    for path, lines in sorted(reading.code.items()):
        if measured := [run.missed[path] for run in now.runs if path in run.missed]:
            is_measured = True
            missed += [f"{path}:{span}" for span in _spans(sorted(set(lines).intersection(*measured)))]
    if missed:
        yield f"Changed lines that no test ran: {listed(missed)}"
    elif is_measured:
        yield "The tests ran every changed line that could be measured"


def _spans(lines: list[int]) -> Iterator[str]:
    for _, group in itertools.groupby(enumerate(lines), key=lambda pair: pair[1] - pair[0]):
        first, *rest = (line for _, line in group)
        yield f"{first}-{rest[-1]}" if rest else str(first)
