"""Running an order's checks in one clean copy, and telling flaky tests from failing ones."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from hub_checks.base.errors import UnknownError

from ..clean_copy import CleanCopy
from ..runners import results
from ..runners.results import BAD, Outcome, Results, Run, Test
from . import logs

RETRIES = 2
# pytest's codes for a test that is not there, and for none at all.
NOTHING_TO_RUN = (4, 5)


@dataclass(frozen=True)
class Tree:
    """A commit, perhaps with some files of another laid over it."""

    label: str
    commit: str
    other: str = ""
    paths: Sequence[str] = ()
    # Files that neither commit has in this form.
    spliced: Mapping[str, bytes] = field(default_factory=dict)
    # A shorter time limit than the usual one.
    seconds: int = 0

    @property
    def laid(self) -> set[str]:
        return {*self.paths, *self.spliced}


@dataclass
class Round:
    """One run of each check."""

    runs: list[Run]
    # These failed, and passed on another try. Their results say passed.
    flaky: set[Test] = field(default_factory=set)

    @cached_property
    def results(self) -> Results:
        return results.merged(run.results for run in self.runs)

    def tests(self, *wanted: Outcome) -> list[Test]:
        return [test for test, result in self.results.items() if result.outcome in wanted]

    def outcome(self, test: Test) -> Outcome | None:
        return self.results[test].outcome if test in self.results else None

    def with_flaky(self, tests: Collection[Test]) -> Self:
        for run in self.runs:
            for test in run.results.keys() & tests:
                run.results[test] = results.Result(Outcome.PASSED, is_flaky=True)
        return type(self)(self.runs, self.flaky | set(tests))


class Checker:
    def __init__(self, copy: CleanCopy, commands: list[str], log: str) -> None:
        self.copy, self.commands, self.log = copy, commands, log
        self.seconds = copy.seconds
        self.tree: Tree | None = None
        # How many of the commands it takes to reach the last one with tests.
        self.testing = 0

    def run(
        self, tree: Tree, only: Sequence[Test] = (), cover: Mapping[str, Collection[int]] | None = None
    ) -> Round:
        """Run the checks. A runner may run more tests than `only`."""
        if tree != self.tree:
            self._check_out(tree)
        try:
            self.copy.prepare()
        except UnknownError as error:
            if not tree.laid:
                raise
            # Preparing may compile the tests, and these are another commit's.
            logs.note(self.log, f"== {tree.label}: {error}")
            unloaded = {Test("", "", ""): results.Result(Outcome.UNLOADED, str(error))}
            return Round([Run(command, 1, results=dict(unloaded)) for command in self.commands])
        self.copy.seconds = min(tree.seconds or self.seconds, self.seconds)
        # A check before the tests may build what they need, but one after them has no part in a few tests.
        wanted = self.commands[: self.testing or None] if only else self.commands
        runs = [self.copy.run(command, only=only, cover=cover, label=tree.label) for command in wanted]
        self.copy.seconds = self.seconds
        self.testing = max([self.testing, *(at + 1 for at, run in enumerate(runs) if run.runners)])
        for run in runs:
            scope = f", for {len(only)} chosen test(s)" if only else ""
            logs.note(self.log, f"== {tree.label}{scope}: {run.command} (exit code {run.code})\n{run.tail}")
        runs += [Run(command, 0) for command in self.commands[len(runs) :]]
        return Round(runs, {test for run in runs for test, result in run.results.items() if result.is_flaky})

    def retry(self, tree: Tree, first: Round, failing: Collection[Test]) -> Round:
        """`first`, with those of its failing tests that pass on another try marked as flaky.

        Passing alone is not enough, since another test may be what breaks it.
        """
        suspects = {test for test in failing if first.outcome(test) != Outcome.UNLOADED}
        if any(run.code is None for run in first.runs):
            return first
        is_whole = False
        for _ in range(RETRIES):
            if not suspects or is_whole:
                return first
            again = self.run(tree, only=sorted(suspects))
            is_whole = again.results.keys() >= first.results.keys()
            if suspects.intersection(again.tests(Outcome.PASSED)):
                break
        else:
            return first
        passed = suspects.intersection(again.tests(Outcome.PASSED)) if is_whole else set()
        for _ in range(RETRIES):
            if passed != suspects:
                again = self.run(tree)
                passed |= suspects.intersection(again.tests(Outcome.PASSED))
        for run, last in zip(first.runs, again.runs, strict=True):
            if passed.intersection(run.tests(*BAD)) and last.code is not None:
                # What follows the tests in a command ran only once they passed.
                run.results, run.code = last.results | run.results, 0 if last.tests(*BAD) else last.code
                passed |= set(last.tests(*BAD)).intersection(first.tests(Outcome.PASSED))
        return first.with_flaky(passed)

    def _check_out(self, tree: Tree) -> None:
        if self.tree is not None or tree.commit != self.copy.commit:
            self.copy.switch(tree.commit)
        self.tree = tree
        if tree.paths:
            self.copy.lay(tree.other, list(tree.paths))
        if tree.spliced:
            self.copy.write(dict(tree.spliced))
