"""Whether the base's tests still run, and still pass in the form that they had."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ..reading.report import SourceTest
from ..runners import results
from ..runners.results import BAD, NOT_RUN, Outcome, Results, Run, Test
from .baseline import gist
from .checking import Checker, Round, Tree
from .failures import fails_apart_from_its_tests
from .work import Work

Name = Test | SourceTest
NO_SUCH_SCRIPT = re.compile(r"Missing script|no test specified|No rule to make target|Command \S+ not found")


@dataclass
class OldForms:
    """What the base's tests and settings make of the new code."""

    passed: set[Test] = field(default_factory=set)
    # Each test that fails, or file that the new code needs changed, with why.
    failing: dict[Name | str, str] = field(default_factory=dict)
    declared: dict[Name | str, str] = field(default_factory=dict)
    failed_checks: list[Run] = field(default_factory=list)
    unknown_checks: list[Run] = field(default_factory=list)


def run_old_forms(work: Work, checker: Checker) -> OldForms:
    """Run the tests that the work could have reached, with its changes to tests and settings undone."""
    tree, found = _old_tree(work), OldForms()
    is_whole = not tree.laid.isdisjoint([*work.reading.shared, *work.files.settings, *work.reading.unread])
    chosen = [
        test for test in work.before.results if work.old_sources.of(test) or test not in work.now.results
    ]
    # A touched test may be among those of a check that names no tests at the base.
    unnamed = set(work.old_sources.all) - {work.old_sources.of(test) for test in chosen}
    is_whole |= bool(unnamed) and not all(run.results for run in work.before.runs)
    if not tree.laid or not (is_whole or chosen):
        return found
    old = checker.run(tree, only=() if is_whole else chosen)
    if not is_whole and any(test.name and not work.is_declared(test) for test in _newly_failing(work, old)):
        # A test may depend on those before it.
        old = checker.run(tree)
    failing = _newly_failing(work, old)
    old = checker.retry(tree, old, [test for test in failing if not work.is_declared(test)])
    found.passed = set(old.tests(Outcome.PASSED))
    for test in failing:
        if test not in old.flaky:
            for name, is_declared in _blamed(work, tree, old, test):
                (found.declared if is_declared else found.failing)[name] = gist(old.results[test])
    found.unknown_checks = [run for run in old.runs if run.code is None]
    if (
        is_whole
        and not found.declared
        and not tree.laid.isdisjoint([*work.files.restored, *work.files.settings])
    ):
        found.failed_checks = [
            run
            for run, now in zip(old.runs, work.now.runs, strict=True)
            if not now.code and (fails_apart_from_its_tests(run) or run.could_not_run)
            if not _has_its_first_tests(work, now)
        ]
    if not found.failing:
        found.failing = _failing_under_old_settings(work, checker)
    return found


def lost(work: Work, old_forms: OldForms) -> tuple[list[Name], list[Name]]:
    """The tests that have fewer cases than at the base, and those of which fewer run.

    Cases are counted and not compared by id, since ids shift when one is added.
    """
    before, now = _each_result(work.before), _each_result(work.now)
    # A file that is skipped whole, or cannot be loaded, is one entry with no name.
    gone = [test for test in before if test not in now and test.name]
    successors = _successors(work, gone, [test for test in now if test not in before], old_forms)
    had, ran, has, runs = (Counter[Test]() for _ in range(4))
    for test, result in before.items():
        if test.name:
            function = successors.get(test.function, test.function)
            had[function] += 1
            ran[function] += result.outcome not in NOT_RUN
    for test, result in now.items():
        has[test.function] += 1
        runs[test.function] += result.outcome not in NOT_RUN
    skipped_files = {test.file for test, result in now.items() if not test.name and result.outcome in NOT_RUN}
    removed, skipped = [], []
    for function in dict.fromkeys(test.function for test in before if test.name):
        successor, name = successors.get(function, function), work.name_of(function)
        # Tests that were merged into one, or split, say all that they said in another number of cases.
        is_regrouped = name in work.reading.moved and runs[successor] > 0
        if is_regrouped:
            continue
        if has[successor] < had[successor] and function.file not in skipped_files:
            removed.append(name)
        elif runs[successor] < ran[successor]:
            skipped.append(name)
    return removed, skipped


def _has_its_first_tests(work: Work, now: Run) -> bool:
    """Whether the work is what set up a check's runner, so that the base's settings cannot start it."""
    before = [run for run in work.before.runs if run.command == now.command]
    is_missing = any(run.could_not_run or NO_SUCH_SCRIPT.search(run.tail) for run in before)
    return is_missing and bool(now.tests(Outcome.PASSED))


def _old_tree(work: Work) -> Tree:
    case, files, spliced = work.case, work.files, work.reading.old_tests_in_new_code
    with_tests = {source.path for source in work.old_sources.all if source.name}
    # A declared helper, setting or file of expected output stays as the work has it.
    kept = {path for path in (*files.restored, *files.removed) if case.declares(path)} - with_tests
    commands = " ".join(case.terms["checks"])
    new = [
        path
        for path in files.new_tests
        if path.rpartition("/")[2] not in commands and not case.declares(path)
    ]
    paths = {*files.restored, *files.removed, *(new if work.before.results else [])} - kept - set(spliced)
    return Tree("the base's tests on the new code", case.commit, case.base, sorted(paths), spliced)


def _newly_failing(work: Work, old: Round) -> list[Test]:
    """Without those that fail in both forms, and the work's own in a file that a check names."""
    return [
        test
        for test in old.tests(*BAD)
        if work.now.outcome(test) not in BAD
        and (test in work.before.results or test.file not in work.files.new_tests)
    ]


def _blamed(work: Work, tree: Tree, old: Round, test: Test) -> Iterator[tuple[Name | str, bool]]:
    """What a failure in the old form is put down to, and whether that is declared.

    When a whole file or package cannot be loaded, the tests that the work had to edit in it stand for it.
    """
    if test.name:
        yield work.name_of(test), work.is_declared(test)
        return
    unrun = {work.old_sources.of(known) for known in work.before.results if known not in old.results}
    edited = [source for source in work.edited if source in unrun]
    yield from ((source, source in work.declared) for source in edited)
    is_one_file = test.file in tree.laid
    if not any(source.path == test.file or not is_one_file for source in edited):
        paths = [test.file] if is_one_file else sorted(tree.laid - set(work.files.new_tests))
        inside = (known for known in work.before.results if known.file.startswith(test.file))
        is_declared = any(map(work.is_declared, inside))
        yield from ((path, is_declared or work.case.declares(path)) for path in paths)


def _failing_under_old_settings(work: Work, checker: Checker) -> dict[Name | str, str]:
    """The new tests that pass only under the work's own settings, such as a hook that hides failures."""
    case = work.case
    settings = [path for path in work.files.settings if not case.declares(path)]
    new = [
        test
        for test in work.now.tests(Outcome.PASSED)
        if test not in work.before.results or work.new_sources.of(test)
    ]
    if not (settings and new):
        return {}
    tree = Tree("the new tests under the base's settings", case.commit, case.base, settings)
    judged = checker.run(tree, only=new)
    # An error is a fixture or a plugin that they lack.
    judged = checker.retry(tree, judged, set(new).intersection(judged.tests(Outcome.FAILED)))
    failed = set(new).intersection(judged.tests(Outcome.FAILED))
    return dict.fromkeys(settings, f"without it, {min(failed)} fails") if failed else {}


def _each_result(found: Round) -> Results:
    """Each time that a test ran counts apart, since two packages of one repo may use the same ids."""
    return results.numbered(row for run in found.runs for row in run.results.items())


def _successors(work: Work, gone: list[Test], added: list[Test], old_forms: OldForms) -> dict[Test, Test]:
    """For each function that no longer runs under its name, the one that does its job now."""
    running = dict.fromkeys(test.function for test in work.now.results)
    known = {test.function for test in work.before.results}
    free = [function for function in dict.fromkeys(test.function for test in added) if function not in known]
    by_source = {work.new_sources.of(function): function for function in (*running, *reversed(free))}
    found = {}
    for test in {test.function: test for test in gone if test.function not in running}.values():
        source = work.old_sources.of(test)
        if source in work.reading.moved and (successor := by_source.get(work.reading.moved[source])):
            found[test.function] = successor
        elif source not in work.reading.removed:
            # Its suite or file has another name, or its own name is made at run time and its old form passes.
            alike = [other for other in free if other.name == test.function.name]
            if test in old_forms.passed or work.is_declared(test):
                alike += [other for other in free if (other.file, other.place) == (test.file, test.place)]
            if alike:
                found[test.function] = alike[0]
                free.remove(alike[0])
    return found
