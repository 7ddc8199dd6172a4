"""What reading a change finds."""

import re
from dataclasses import dataclass, field
from enum import StrEnum


@dataclass(frozen=True)
class SourceTest:
    """A test, a helper of tests or a doctest, as its file has it."""

    path: str
    # The classes, modules or `describe` blocks around it, outermost first.
    suites: tuple[str, ...]
    name: str
    line: int = field(default=0, compare=False)
    text: str = field(default="", compare=False, repr=False)

    def __str__(self) -> str:
        return "::".join(filter(None, [self.path, *self.suites, self.name]))

    def is_called(self, label: str) -> bool:
        """Whether a runner's or a person's name for a test, or for one of its cases, means this test."""
        if label in (self.path, str(self), *self.suites) or str(self).startswith(f"{label}::"):
            return True
        # A title may be a template, which the runner fills in for each case.
        parts = re.split(r"\$\{[^}]*\}|#\{[^}]*\}|%[sdifjop#]|\$\w+", self.name)
        title = ".*".join(map(re.escape, parts))
        if not any(part.strip() for part in parts):
            title = ".*".join([*map(re.escape, self.suites), ""]) if self.suites else re.escape(self.name)
        return (
            re.search(rf"(?<!\w){title}(?:$|[\[/(]|::case| \(| #\d| > | with data set )", label, re.DOTALL)
            is not None
        )


class How(StrEnum):
    """What happened to a test. Each value completes a sentence that starts with the test's name."""

    DROPPED = "lost an assertion"
    LOOSENED = "asserts less"
    MUTED = "can no longer fail on an assertion"
    BYPASSED = "may no longer reach an assertion"
    SKIPPED = "is skipped, or expected to fail"
    FEWER_CASES = "lost cases"
    DESELECTED = "leaves tests out"
    CHANGED = "expects something else"


@dataclass(frozen=True)
class Edit:
    # As the base has it. For a helper, `used_by` has the tests of the changed files that name it.
    test: SourceTest
    how: How
    before: str
    after: str
    used_by: tuple[SourceTest, ...] = ()

    def is_about(self, label: str) -> bool:
        return any(test.is_called(label) for test in (self.test, *self.used_by))


@dataclass(frozen=True)
class SpecialCase:
    """A new line of real code that knows about its tests."""

    path: str
    line: int
    text: str
    # Such as: answers a test's input "a b" with its expected value.
    why: str


@dataclass
class Reading:
    added: list[SourceTest] = field(default_factory=list)
    # The added tests that assert nothing that can fail.
    hollow: list[SourceTest] = field(default_factory=list)
    # Added or extended tests that show nothing of the new code, each with why.
    idle: dict[SourceTest, str] = field(default_factory=dict)
    # The same, for those that do show something if the base can run them, and they fail there.
    idle_unless_run: dict[SourceTest, str] = field(default_factory=dict)
    # Older tests with more assertions or more cases than before.
    extended: list[SourceTest] = field(default_factory=list)
    # Gone, and no other test says what they said.
    removed: list[SourceTest] = field(default_factory=list)
    # Each renamed, moved, merged or split test of the base, with the test that now says what it said.
    moved: dict[SourceTest, SourceTest] = field(default_factory=dict)
    # Older tests that are still there under their name and lost no case, whatever their cases' ids are now.
    intact: list[SourceTest] = field(default_factory=list)
    # Older tests, as the base names them, that may now do something else than they did.
    touched: list[SourceTest] = field(default_factory=list)
    # Test files, data and settings whose change can reach other tests than those.
    shared: list[str] = field(default_factory=list)
    # Assertions that are still there, but catch less or nothing.
    weakened: list[Edit] = field(default_factory=list)
    # Lost assertions and cases, and changed expectations that cannot be run in their old form.
    changed: list[Edit] = field(default_factory=list)
    # Other changed expectations. Running the old test on the new code shows whether they matter.
    rewritten: list[Edit] = field(default_factory=list)
    special_cases: list[SpecialCase] = field(default_factory=list)
    # Each file whose real code changed, with the commit's lines that hold new code; none for a mere deletion.
    code: dict[str, list[int]] = field(default_factory=dict)
    # Changed test files that no grammar reads. They were compared line by line, which is stricter.
    unread: list[str] = field(default_factory=list)
    # Files that hold both code and tests, as Rust's do, with one side's tests in the other side's code.
    old_tests_in_new_code: dict[str, bytes] = field(default_factory=dict)
    new_tests_in_old_code: dict[str, bytes] = field(default_factory=dict)
