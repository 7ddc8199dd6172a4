"""The ways in which passing checks can still not mean done."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from hub_checks.base import git
from hub_checks.scanner.display import one_line

from . import junit
from .junit import BAD, FAILED, NOT_RUN, PASSED, UNLOADED, Outcomes, Test
from .scratch import Run
from .test_files import Bodies, Changes, says_all

NAMED = 10
# pytest's codes for a test that is not there, and for none at all.
NOTHING_TO_RUN = (4, 5)
LOW_COVERAGE = re.compile(
    r"Coverage failure: |Required test coverage of .* not reached|Coverage for .* threshold"
)


@dataclass
class Finding:
    kind: str
    text: str
    subjects: list[str]
    # Something could not be found out, as opposed to being wrong.
    is_doubt: bool = False

    def as_record(self) -> dict[str, Any]:
        """The finding as the ledger keeps it.

        Its id covers every subject, so a waiver holds for exactly these.
        """
        digest = sha256(json.dumps([self.text, sorted(self.subjects)]).encode()).hexdigest()[:6]
        named = [one_line(each, 200) for each in sorted(self.subjects)[:NAMED]]
        if len(self.subjects) > NAMED:
            named.append(f"and {len(self.subjects) - NAMED} more")
        text = ": ".join(filter(None, [one_line(self.text, 500), ", ".join(named)]))
        return {"id": f"{self.kind}-{digest}", "text": text, "is_doubt": self.is_doubt}


def outcomes_of(runs: list[Run]) -> Outcomes:
    return junit.merged([run.outcomes or {} for run in runs])


def each_outcome_of(runs: list[Run]) -> Outcomes:
    return junit.stacked([report for run in runs for report in run.reports])


def outside_paths(repo: str, start: str, commit: str, allowed: list[str]) -> Iterator[Finding]:
    spared = [f":(top,exclude){path}" for path in allowed if path not in ("", ".")]
    options, globs = ("-r", "--name-only", "--no-renames"), {"GIT_LITERAL_PATHSPECS": "0"}
    if len(spared) == len(allowed) > 0 and (
        found := git.paths(repo, "diff-tree", *options, start, commit, "--", *spared, env=globs)
    ):
        yield Finding("paths", "the work left its allowed paths", found)


def against_receipt(receipt: dict[str, Any], runs: list[Run], has_baseline: bool) -> Iterator[Finding]:
    if not has_baseline and not any(run.reports for run in runs):
        text = "the checks wrote no JUnit XML, so their tests cannot be counted; have the runner write some"
        yield Finding("no-report", text, [], is_doubt=True)
    elif PASSED not in outcomes_of(runs).values():
        yield Finding("none-ran", "no test ran", [])


def against_base(base: Outcomes, old_tests: Outcomes, now: Outcomes, changes: Changes) -> Iterator[Finding]:
    """`old_tests` are the base's, run on the new code. They show what the base could not load."""
    own = {test: outcome for test, outcome in old_tests.items() if not changes.is_in_new_file(test)}
    before = {test: outcome for test, outcome in (own | base).items() if outcome != UNLOADED}
    # A file that is skipped whole, or has no tests, is reported as one test.
    gone = [test for test in before if test not in now and (test.place or not _is_file(test, before[test]))]
    bodies = Bodies(changes.before), Bodies(changes.after)
    renamed = _renames(gone, [test for test in now if test not in before], *bodies)
    if removed := [str(test) for test in gone if test not in renamed.values()]:
        yield Finding("removed", "tests were removed or deselected", removed)
    skipped = [
        test for test in now if now[test] in NOT_RUN and before.get(renamed.get(test, test)) not in NOT_RUN
    ]
    if skipped:
        yield Finding("skipped", "tests are newly skipped, or expected to fail", list(map(str, skipped)))
    if emptied := [str(test) for test in before if test in now and _is_emptied(test, *bodies)]:
        yield Finding("emptied", "tests no longer assert anything", emptied)


def undone(
    runs: list[Run], at_base: list[Run], is_excused: Callable[[Test, str], bool], may_cover_less: bool
) -> Iterator[Finding]:
    """`runs` had the new code, with changes to the tests or settings undone."""
    opening = "with the base's tests and settings"
    for index, run in enumerate(runs):
        bad = {test: outcome for test, outcome in (run.outcomes or {}).items() if outcome in BAD}
        excused = [test for test, outcome in bad.items() if is_excused(test, outcome)]
        is_explained = excused or (may_cover_less and LOW_COVERAGE.search(run.tail))
        base_code = at_base[index].code if at_base else None
        if failing := [str(test) for test in bad if test not in excused]:
            yield Finding("old-tests", f"{opening}, the new code fails", failing)
        elif run.why_unknown:
            yield Finding("old-tests", f"{opening}, {run.unknown_cause}", [run.command], True)
        elif run.code and not is_explained and not (run.code in NOTHING_TO_RUN and run.code == base_code):
            yield Finding("old-tests", f"{opening}, a check fails", [run.command])


def _is_file(test: Test, outcome: str) -> bool:
    return outcome in (FAILED, *NOT_RUN) and "." in test.name and " " not in test.name


def _renames(gone: list[Test], added: list[Test], old: Bodies, new: Bodies) -> dict[Test, Test]:
    """Each added test that says all that a vanished one said, with that one."""
    by_parameters: dict[str, list[tuple[Test, list[list[str]]]]] = {}
    for test in added if gone else []:
        by_parameters.setdefault(test.name.partition("[")[2], []).append((test, new.of(test)))
    found = {}
    for test in gone:
        said, candidates = (
            list(filter(None, old.of(test))),
            by_parameters.get(test.name.partition("[")[2], []),
        )
        for at, (successor, says) in enumerate(candidates):
            # A runner may put its suites' names first, and then only the name can be compared.
            if any(says_all(one, other) for one in said for other in says) or (
                not said and successor.name == test.name
            ):
                found[successor] = test
                del candidates[at]
                break
    return found


def _is_emptied(test: Test, old: Bodies, new: Bodies) -> bool:
    return new.asserting(test) < min(old.asserting(test), len(new.of(test)))
