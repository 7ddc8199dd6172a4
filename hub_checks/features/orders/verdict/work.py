"""The change as it was read, beside the results of its tests before and after."""

from dataclasses import dataclass
from functools import cached_property

from hub_checks.base import git

from ..reading.report import Edit, Reading, SourceTest
from ..runners.results import Test
from ..test_files import Changes
from .case import Case
from .checking import Round
from .findings import contrast
from .names import Sources

LONGEST_DIFF = 20_000


@dataclass
class Work:
    case: Case
    reading: Reading
    files: Changes
    before: Round
    now: Round

    @cached_property
    def edits(self) -> list[Edit]:
        return [*self.reading.weakened, *self.reading.changed, *self.reading.rewritten]

    @cached_property
    def edited(self) -> list[SourceTest]:
        return [test for edit in self.edits for test in (edit.test, *edit.used_by)]

    @cached_property
    def old_sources(self) -> Sources:
        """The base's tests that the work touched."""
        reading = self.reading
        return Sources([*reading.touched, *reading.removed, *reading.moved, *reading.extended, *self.edited])

    @cached_property
    def new_sources(self) -> Sources:
        """The commit's tests that the work added or touched."""
        reading = self.reading
        return Sources(
            [*reading.added, *reading.moved.values(), *reading.extended, *self.edited, *reading.touched]
        )

    @cached_property
    def declared(self) -> set[SourceTest]:
        """The tests in the source that `--changes` names, under any of their names."""
        if not self.case.terms["changes"]:
            return set()
        found: set[SourceTest] = set()
        for sources, ran in ((self.old_sources, self.before), (self.new_sources, self.now)):
            found.update(filter(self.case.declares, sources.all))
            found.update(
                source for test in ran.results if (source := sources.of(test)) and self.case.declares(test)
            )
        return found | {
            test for pair in self.reading.moved.items() if found.intersection(pair) for test in pair
        }

    @cached_property
    def asserting(self) -> set[SourceTest]:
        """The commit's tests that assert something new."""
        reading = self.reading
        changed = (
            test for edit in (*reading.changed, *reading.rewritten) for test in (edit.test, *edit.used_by)
        )
        renamed = (reading.moved.get(test, test) for test in changed)
        return {*reading.added, *reading.extended, *renamed} - set(reading.hollow)

    def is_declared(self, test: Test) -> bool:
        return self.case.declares(test) or self.old_sources.of(test) in self.declared

    def is_edit_declared(self, edit: Edit) -> bool:
        return not self.declared.isdisjoint([edit.test, *edit.used_by])

    def name_of(self, test: Test) -> Test | SourceTest:
        """One name for all the cases of a test of the base."""
        return self.old_sources.of(test) or test.function

    def contrast_of(self, path: str) -> str:
        """The lines of a file that the work took out, and those that it put in."""
        case = self.case
        diff = git.run(
            case.repo, "diff-tree", "-p", "-U0", "--no-renames", case.base, case.commit, "--", path
        )
        lines = diff[:LONGEST_DIFF].partition("\n@@")[2].split("\n")
        before, after = (" ".join(line[1:] for line in lines if line.startswith(sign)) for sign in "-+")
        return f"{path} changed. {contrast(before, after)}" if before or after else f"{path} changed"
