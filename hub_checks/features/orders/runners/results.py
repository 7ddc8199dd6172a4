"""What one run of a check found, whichever runner it used."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from hub_checks.scanner.display import one_line

NOT_STARTED = (126, 127)
NO_PROGRAM = re.compile(
    r"^\S*python[\d.]*: No module named \S+$|^make(\[\d+\])?: \*\*\* .* Error 12[67]$", re.MULTILINE
)
SAYS_NOTHING = re.compile(
    r"\s*|make(\[\d+\])?: (\*\*\* \[.*\] Error \d+|Leaving directory .*)| ELIFECYCLE .*"
    r"|npm (error|ERR!)( *| +(A complete log|To see a list|npm run$|/\S+\.log).*)"
)


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"
    SKIPPED = "skipped"
    EXPECTED_FAILURE = "xfailed"
    # Not a test, but a file or package that could not be imported or compiled.
    UNLOADED = "unloaded"


BAD = (Outcome.FAILED, Outcome.ERROR, Outcome.UNLOADED)
NOT_RUN = (Outcome.SKIPPED, Outcome.EXPECTED_FAILURE)


class Test(NamedTuple):
    """A test's id, which is the same in every copy of the repo."""

    # From the repo's top. Empty where the runner does not tell.
    file: str
    # The classes, modules or suites around it, joined by "::".
    place: str
    # Empty when the entry stands for a whole file or package.
    name: str
    # Some runners allow one name twice.
    repeat: int = 0

    @property
    def function(self) -> "Test":
        """The test without its parameters, or the one that it is a subtest of."""
        ending = r"/" if self.file.endswith(".go") else r"\[| with data set "
        return Test(self.file, self.place, re.split(ending, self.name)[0] or self.name)

    def __str__(self) -> str:
        text = "::".join(filter(None, [self.file, self.place, self.name]))
        return f"{text} #{self.repeat + 1}" if self.repeat else text


class Result(NamedTuple):
    outcome: Outcome
    # Why it failed.
    message: str = ""
    # It failed, and passed when the runner itself tried again.
    is_flaky: bool = False


Results = dict[Test, Result]


class Report(NamedTuple):
    """What one start of a runner found."""

    runner: str
    results: Results
    # Why the results may not be whole.
    doubt: str = ""


class Counts(NamedTuple):
    passed: int
    failed: int
    skipped: int


@dataclass
class Run:
    command: str
    # None when the time limit ended it.
    code: int | None
    seconds: float = 0
    # The end of its output.
    tail: str = ""
    # Empty for a check with no tests, such as a linter, which is judged by its exit code.
    runners: list[str] = field(default_factory=list)
    results: Results = field(default_factory=dict)
    # Why a pass would prove nothing.
    doubt: str = ""
    # The lines that no test ran, for each file that was asked about and that the runner could measure.
    missed: dict[str, set[int]] = field(default_factory=dict)
    # Where its output is kept, if anywhere.
    log: str = ""
    # How many times a runner started.
    starts: int = 0

    @property
    def has_failed(self) -> bool:
        """Whether it is known to have failed. A failed test outweighs an exit code of 0."""
        return not self.unknown_cause and bool(self.code or self.tests(*BAD))

    @property
    def could_not_run(self) -> bool:
        if self.results or not self.code:
            return False
        return self.code in NOT_STARTED or bool(NO_PROGRAM.search(self.tail))

    @property
    def unknown_cause(self) -> str:
        """Why the run is neither a pass nor a failure, in a few words; empty if it is one of them."""
        if self.code is None:
            return "it ran out of time"
        if self.could_not_run:
            return "it could not run"
        return "" if self.code or self.tests(*BAD) else self.doubt

    @property
    def why_unknown(self) -> str:
        """The cause, with the last output and the next step where there is one."""
        if self.could_not_run:
            remedy = "install it in the checkout or on PATH, or fill in Prepare in the repo's Code row"
            return f"{self.unknown_cause} ({self.last_line}); {remedy}"
        return self.unknown_cause

    @property
    def last_line(self) -> str:
        """The end of its output, without what make and npm add after a failure."""
        lines = self.tail.strip().split("\n")
        own = next((line for line in reversed(lines) if not SAYS_NOTHING.fullmatch(line)), lines[-1])
        return one_line(own, 200) or f"exit code {self.code}"

    def tests(self, *wanted: Outcome) -> list[Test]:
        return [test for test, result in self.results.items() if result.outcome in wanted]


def counts(results: Results) -> Counts:
    tally = Counter(result.outcome for result in results.values())
    failed, skipped = (sum(tally[outcome] for outcome in kinds) for kinds in (BAD, NOT_RUN))
    return Counts(tally[Outcome.PASSED], failed, skipped)


def merged(parts: Iterable[Results]) -> Results:
    """Join results. A test that ran twice has the worse outcome, but a skip counts only if it never ran."""
    rank = {Outcome.SKIPPED: 0, Outcome.EXPECTED_FAILURE: 1, Outcome.PASSED: 2}
    found: Results = {}
    for part in parts:
        for test, result in part.items():
            if test not in found or rank.get(result.outcome, 3) > rank.get(found[test].outcome, 3):
                found[test] = result
    return found


def broke_off(file: str, message: str) -> Results:
    """The entry for a runner that failed or ended outside any test."""
    return {Test(file, "", "(the run itself)"): Result(Outcome.ERROR, message)}


def numbered(rows: Iterable[tuple[Test, Result]]) -> Results:
    """Give each row an entry of its own, by counting the repeats of an id."""
    found: Results = {}
    seen = Counter[Test]()
    for test, result in rows:
        first = test._replace(repeat=0)
        found[test._replace(repeat=seen[first])] = result
        seen[first] += 1
    return found
