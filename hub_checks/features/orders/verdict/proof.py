"""Finding a test or a check that fails at the base and passes at the commit."""

import os
import re
import shlex
from dataclasses import dataclass, field

from ..runners.results import BAD, Outcome, Run, Test
from . import silencing
from .baseline import Baseline
from .checking import NOTHING_TO_RUN, Checker, Round, Tree
from .findings import listed, quoted
from .work import Work

# How a language that compiles nothing says that a name is not there yet.
MISSING_NAME = re.compile(
    r"ImportError|ModuleNotFound|NameError|ReferenceError|NoMethodError|uninitialized constant|cannot import"
    r"|(?<!'NoneType' object )has no attribute|TypeError.* argument|wrong number of arguments|unknown keyword"
    r"|is not (a function|a constructor|defined)|undefined (method|function)|[Cc]annot find|not found|^$"
)
RUNS_ITS_ARGUMENT = re.compile(
    r"(ba|z|da)?sh|python[\d.]*|node|tsx|ts-node|deno|bun|ruby|perl|php|run|source|\."
)
# With no change to real code, chance is the likelier cause of a failure at the base.
REPEATS, REPEATS_WITHOUT_CODE = 1, 4
TRIED_AGAIN = 3
# A test of a hang is given up on at the base after this long, plus so many times the commit's run.
HANG_SECONDS, HANG_FACTOR = 120, 10
FAILS, UNLOADED, HANGS = "fails", "cannot be imported or compiled", "does not end"
MENDED = "fails in its old form"


@dataclass
class Proof:
    # Each fails at the base and passes at the commit.
    tests: list[Test] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    # Why other tests prove nothing.
    objections: list[str] = field(default_factory=list)
    # What the tests do at the base.
    how: str = FAILS
    # New lines that tell a linter not to look.
    silenced: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.tests or self.checks)

    def evidence(self) -> list[str]:
        lines = []
        if self.tests:
            named = listed((test.function for test in self.tests), 5)
            lines.append(f"Proof, which {self.how} at the base and passes at the commit: {named}")
        lines += [f"Proof by exit code: `{check}` fails at the base and passes now" for check in self.checks]
        if self.silenced:
            lines.append(f"New lines that turn a check off: {listed(map(quoted, self.silenced), 5)}")
        return lines


class Search:
    def __init__(self, work: Work, checker: Checker, baseline: Baseline) -> None:
        self.work, self.checker, self.baseline = work, checker, baseline
        case, files, spliced = work.case, work.files, work.reading.new_tests_in_old_code
        changed = {*files.restored, *files.removed, *files.new_tests} - set(spliced)
        # A manifest is no test, and the base's is the one that fits the base's code.
        paths = sorted(path for path in changed if path not in files.settings or path.endswith("conftest.py"))
        limit = HANG_SECONDS + int(HANG_FACTOR * sum(run.seconds for run in work.now.runs))
        self.tree = Tree("the new tests on the base's code", case.base, case.commit, paths, spliced, limit)
        self.proving = [run.command not in case.terms["added_checks"] for run in work.now.runs]
        passed = (test for run in self._proving(work.now) for test in run.tests(Outcome.PASSED))
        self.passed = [test for test in dict.fromkeys(passed) if test not in work.now.flaky]
        self.proof = Proof()

    def find(self) -> Proof:
        """Try the likely tests first, and everything before giving up."""
        work = self.work
        likely = [
            test
            for test in self.passed
            if work.before.outcome(test) != Outcome.PASSED or work.new_sources.of(test)
        ]
        if likely:
            self._by_tests(self.checker.run(self.tree, only=likely), likely, is_whole=False)
        if not self.proof:
            self._by_mended_tests()
        is_settled = self.baseline.is_fresh and not (
            likely or self.tree.laid or any(run.code for run in work.before.runs)
        )
        if not self.proof and not is_settled:
            laid = self.checker.run(self.tree)
            self._by_tests(laid, self.passed, is_whole=True)
            if not self.proof:
                self._by_exit_code(laid)
        if self.proof.checks and (silenced := silencing.of(work.case)).lines:
            self.proof.silenced = silenced.lines
            if silenced.is_all:
                self.proof.checks = []
                self.proof.objections.append("The work only turns the check off, and mends nothing")
        return self.proof

    def _proving(self, found: Round) -> list[Run]:
        return [run for run, counts in zip(found.runs, self.proving, strict=True) if counts]

    def _by_tests(self, laid: Round, tests: list[Test], is_whole: bool) -> None:
        failed = [test for test in tests if laid.outcome(test) in BAD and test not in self.work.before.flaky]
        # A test that the base's build does not even list is as good as one that it cannot compile.
        ran = {test.function for test in laid.results}
        absent = (
            [test for test in tests if test.function not in ran] if is_whole or _could_not_load(laid) else []
        )
        unloaded = [test for test in failed if _lacks_a_name(laid, test)] + absent
        really = [test for test in failed if not _lacks_a_name(laid, test)]
        reading, source_of = self.work.reading, self.work.new_sources.of
        reasons = ((really, reading.idle), (unloaded, reading.idle | reading.idle_unless_run))
        idle = {
            test: why[source] for some, why in reasons for test in some if (source := source_of(test)) in why
        }
        really, unloaded = ([test for test in some if test not in idle] for some in (really, unloaded))
        asserting = [test for test in unloaded if self._asserts(test)]
        # The base's own run has shown that these fail each time.
        red = [test for test in really if self.work.before.outcome(test) in BAD]
        steady = really if red and self.work.reading.code else self._steady(self.tree, really)
        self.proof.tests = steady or (asserting if self.work.reading.code else [])
        self.proof.how = FAILS
        if not steady:
            self.proof.how = HANGS if any(run.code is None for run in laid.runs) else UNLOADED
        new = [test for test in tests if self.work.new_sources.of(test)]
        objections = {
            "Passes at the base too": [test for test in new if laid.outcome(test) == Outcome.PASSED],
            "Fails at the base only some of the time": really,
            "Is flaky": sorted(self.work.now.flaky | self.work.before.flaky),
            "Cannot be imported or compiled at the base, and asserts nothing": [
                test for test in unloaded if test in new and test not in asserting
            ],
        }
        for test, why in idle.items():
            objections.setdefault(why, []).append(test.function)
        self.proof.objections = [f"{why}: {listed(named, 5)}" for why, named in objections.items() if named]

    def _steady(self, tree: Tree, failed: list[Test]) -> list[Test]:
        """`failed` without the flaky ones, as far as trying a few of them again shows. Empty if all were."""
        tried = sorted(failed, key=lambda test: self.work.new_sources.of(test) is None)[:TRIED_AGAIN]
        steady = tried
        for _ in range(REPEATS if self.work.reading.code else REPEATS_WITHOUT_CODE):
            if steady:
                again = self.checker.run(tree, only=steady)
                steady = [test for test in steady if again.outcome(test) in BAD]
        return steady + [test for test in failed if test not in tried] if steady else []

    def _asserts(self, test: Test) -> bool:
        """Whether the work gave this test something to assert."""
        reading, sources = self.work.reading, self.work.new_sources
        if self.work.before.outcome(test) in BAD and not sources.of(test):
            return True
        if source := sources.of(test):
            return source in self.work.asserting
        if test in self.work.before.results:
            return False
        if test.file not in self.tree.paths and self._is_base_broken():
            return True
        # Its name is made at run time, or no grammar reads it.
        is_unread = any(test.file in ("", path) for path in reading.unread)
        return is_unread or not self.work.asserting.isdisjoint(sources.near(test))

    def _is_base_broken(self) -> bool:
        """Whether it cannot load its own tests, as opposed to lacking a file that a check names."""
        words = re.findall(r"[\w-]+", " ".join(self.work.case.terms["checks"]))
        stems = {os.path.basename(path).partition(".")[0] for path in self.work.files.new_tests}
        return _could_not_load(self.work.before) and stems.isdisjoint(words)

    def _by_mended_tests(self) -> None:
        """An order may be to mend a test, which then fails only in its old form."""
        work = self.work
        mended = [test for test in self.passed if work.before.outcome(test) in BAD and work.is_declared(test)]
        self.proof.tests, self.proof.how = self._steady(self.baseline.tree, mended), MENDED

    def _by_exit_code(self, laid: Round) -> None:
        """A check that fails at the base for another reason than a test that the hub can name."""
        are_all_hollow = bool(self.work.reading.hollow) and not self.work.asserting
        plain = []
        rows = zip(self.proving, self.work.before.runs, laid.runs, self.work.now.runs, strict=True)
        for at, (counts, before, with_tests, now) in enumerate(rows):
            if not counts or now.code:
                continue
            if _fails_by_itself(with_tests, now) and (before.code or not are_all_hollow):
                second = before if before.code else self.checker.run(self.tree).runs[at]
                if second.code:
                    self.proof.checks.append(now.command)
            elif self.tree.laid and _fails_by_itself(before, now) and not self._runs_a_new_file(now.command):
                plain.append((at, now))
        if plain and not self.proof.checks:
            again = self.checker.run(self.baseline.tree).runs
            self.proof.checks = [now.command for at, now in plain if _fails_by_itself(again[at], now)]

    def _runs_a_new_file(self, command: str) -> bool:
        """Whether the work wrote the check's own script, as opposed to files that a linter reads."""
        try:
            words = list(shlex.shlex(command, posix=True, punctuation_chars=True))
        except ValueError:
            words = command.split()
        words = [word for word in words if not word.startswith("-")]
        return any(
            f"/{path}".endswith(f"/{os.path.normpath(word)}")
            for previous, word in zip(["", *words], words, strict=False)
            if not previous.strip("&|;(") or RUNS_ITS_ARGUMENT.fullmatch(os.path.basename(previous))
            for path in self.tree.laid
        )


def _could_not_load(laid: Round) -> bool:
    return any(
        run.tests(Outcome.UNLOADED)
        or run.code is None
        or (run.code and run.runners and not run.results and run.code != NOTHING_TO_RUN[1])
        for run in laid.runs
    )


def _lacks_a_name(laid: Round, test: Test) -> bool:
    return MISSING_NAME.search(laid.results[test].message) is not None


def _fails_by_itself(at_base: Run, now: Run) -> bool:
    """Where a check has tests, they must have run and passed, or its failure is theirs to explain."""
    if not at_base.code or at_base.tests(*BAD):
        return False
    return bool(at_base.results) or not now.results
