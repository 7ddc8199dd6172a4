"""Findings and evidence about what the work did to the tests that were there."""

from collections.abc import Iterable, Iterator

from ..reading.report import Edit, How, SourceTest
from ..runners.results import NOT_RUN, Test
from .findings import Finding, contrast, listed, quoted
from .old_tests import Name, OldForms
from .proof import FAILS, Proof
from .work import Work

MOST_FILES = 30
TEXTS = {
    "removed": "tests were removed or deselected",
    "skipped": "tests are newly skipped, or expected to fail",
    "weakened": "tests were weakened",
    "doctests": "doctests were changed or removed",
    "old-tests": "with the base's tests and settings, the new code fails",
    "changed": "expectations were changed in tests that could not be run in their old form",
}
KINDS = {
    **dict.fromkeys(How, "weakened"),
    How.SKIPPED: "skipped",
    How.FEWER_CASES: "removed",
    How.DESELECTED: "removed",
    How.CHANGED: "changed",
}
# An order of 253e8f7 forbids none of these, unless a test is left with nothing to fail on.
NEWER_KINDS = ("weakened", "changed")
# These leave a test that only looks like one, which is no change of expectation.
NEVER_DECLARED = (How.MUTED, How.BYPASSED)


class Expectations:
    """Sorts each change to an older test into a finding, or into the evidence if the order allows it."""

    def __init__(self, work: Work, old_forms: OldForms, proof: Proof) -> None:
        self.work, self.old_forms = work, old_forms
        self.proving = {work.new_sources.of(test) for test in proof.tests if proof.how == FAILS}
        self.proving |= {old for old, new in work.reading.moved.items() if new in self.proving}
        self.passing = {work.old_sources.of(test) for test in old_forms.passed}
        self.subjects: dict[str, dict[Name | str, list[str]]] = {kind: {} for kind in TEXTS}
        self.can_be_declared = dict.fromkeys(TEXTS, True)
        self.evidence: list[str] = []
        self.harmless: list[SourceTest] = []

    def judge(self, removed: list[Name], skipped: list[Name]) -> list[Finding]:
        """`removed` and `skipped` are what the runs show, beside what the source does."""
        for edit in self.work.edits:
            self._judge_edit(edit)
        for test in dict.fromkeys([*self.work.reading.removed, *removed]):
            self._judge_loss("removed", test, "was removed, or lost cases")
        for test in skipped:
            self._judge_loss("skipped", test, How.SKIPPED)
        self._judge_new_skips()
        self._judge_old_forms()
        if self.harmless:
            self.evidence.append(f"Edited, and still passing in the old form: {listed(self.harmless, 5)}")
        self.evidence = list(dict.fromkeys(self.evidence))
        return [*filter(None, map(self._finding, TEXTS)), *self._of_checks()]

    def _judge_edit(self, edit: Edit) -> None:
        work, tests = self.work, {edit.test, *edit.used_by}
        line = _before_and_after(edit)
        is_declarable = edit.how not in NEVER_DECLARED and (
            edit.how != How.LOOSENED or not self.proving.isdisjoint(tests)
        )
        if is_declarable and work.is_edit_declared(edit):
            self.evidence.append(f"Declared: {line}")
        elif edit in work.reading.rewritten:
            # Its old form decides, and a failure there is a finding of its own.
            if not self.passing.isdisjoint(tests) and tests.isdisjoint(self.old_forms.failing):
                self.harmless.append(edit.test)
        else:
            is_in_a_test_file = edit.test.path in {*work.files.restored, *work.reading.old_tests_in_new_code}
            kind = KINDS[edit.how] if is_in_a_test_file else "doctests"
            if not work.case.terms["proof"] and kind in NEWER_KINDS and edit.how != How.MUTED:
                self.evidence.append(f"Not against this older order's terms: {line}")
                return
            self._add(kind, edit.test, line)
            self.can_be_declared[kind] &= is_declarable

    def _judge_loss(self, kind: str, test: Name, what: str) -> None:
        work = self.work
        if any(
            edit.test == test and KINDS[edit.how] == kind
            for edit in (*work.reading.weakened, *work.reading.changed)
        ):
            return
        line = f"{test} {what}"
        if isinstance(test, SourceTest) and test in work.reading.removed:
            line = f"{test} was removed. Before: {quoted(test.text)}"
        cases = (case for case in work.before.results if case.function == test)
        if test in work.declared or (isinstance(test, Test) and any(map(work.is_declared, cases))):
            self.evidence.append(f"Declared: {line}")
        else:
            self._add(kind, test, line)

    def _judge_new_skips(self) -> None:
        """A new test for another system is honest, and proves nothing. An order of 253e8f7 allows none."""
        work = self.work
        known = {test.function for test in work.before.results}
        moved = set(work.reading.moved.values())
        new = [test.function for test in work.now.tests(*NOT_RUN) if test.function not in known]
        new = [test for test in new if work.new_sources.of(test) not in moved]
        if not work.case.terms["proof"]:
            for test in new:
                self._add("skipped", test, f"{test} is new, and does not run")
        elif new:
            self.evidence.append(f"New, but skipped or expected to fail: {listed(new, 5)}")

    def _judge_old_forms(self) -> None:
        for name, why in self.old_forms.failing.items():
            lines = list(map(_before_and_after, self._edits_of(name))) or self._changed_files([name])
            self._add("old-tests", name, *lines, *([f"{name} in its old form: {why}"] if why else []))
        unexplained = [name for name in self.old_forms.declared if not self._edits_of(name)]
        unexplained = [name for name in unexplained if name not in self.work.reading.removed]
        if unexplained:
            self.evidence.append(f"Declared, and fails in its old form: {listed(unexplained, 5)}")
            self.evidence += self._changed_files(unexplained)
        files, explained = self.work.files, {source.path for source in self.work.old_sources.all}
        kept = [path for path in (*files.restored, *files.removed) if self.work.case.declares(path)]
        self.evidence += [f"Declared: {line}" for line in self._diffs(set(kept) - explained)]

    def _of_checks(self) -> Iterator[Finding]:
        case, files = self.work.case, self.work.files
        if failed := self.old_forms.failed_checks:
            paths = files.settings or files.restored
            step = f"put those files back, or declare them: {case.how_to_declare(paths)}"
            text = "with the base's tests and settings, a check fails"
            yield Finding("old-tests", text, [run.command for run in failed], step, self._diffs(paths))
        if unknown := self.old_forms.unknown_checks:
            text = "with the base's tests and settings, a check ran out of time"
            yield Finding("old-tests", text, [run.command for run in unknown], is_doubt=True)

    def _add(self, kind: str, subject: Name | str, *lines: str) -> None:
        self.subjects[kind].setdefault(subject, []).extend(lines)

    def _finding(self, kind: str) -> Finding | None:
        if not (subjects := self.subjects[kind]):
            return None
        step = "put them back as they were"
        if kind == "old-tests":
            step = "make the code pass them"
        if self.can_be_declared[kind]:
            everything = (
                name for other in TEXTS if self.can_be_declared[other] for name in self.subjects[other]
            )
            step += f", or if the change is meant: {self.work.case.how_to_declare(everything)}"
        shows = list(dict.fromkeys(line for lines in subjects.values() for line in lines))
        return Finding(kind, TEXTS[kind], list(map(str, subjects)), step, shows)

    def _edits_of(self, name: Name | str) -> list[Edit]:
        return [edit for edit in self.work.edits if name in (edit.test, edit.test.path, *edit.used_by)]

    def _changed_files(self, names: Iterable[Name | str]) -> list[str]:
        """What changed in the files of these tests, or else in the files that all tests share."""
        work = self.work
        own = {name if isinstance(name, str) else str(name).partition("::")[0] for name in names}
        changed = {*work.files.restored, *work.files.removed}
        return self._diffs(own & changed or {*work.reading.shared, *work.files.settings})

    def _diffs(self, paths: Iterable[str]) -> list[str]:
        return [self.work.contrast_of(path) for path in sorted(paths)[:MOST_FILES]]


def _before_and_after(edit: Edit) -> str:
    return f"{edit.test} {edit.how}. {contrast(edit.before, edit.after)}"
