"""Reading the change between two commits."""

import itertools
import os
from collections.abc import Iterator

from hub_checks.base import objects

from ..test_files import MAX_SOURCE_BYTES, SETTINGS, TESTS, has_same_settings
from . import code, copied_answers, doctests, functions, idle, languages, plain, reach, special_cases
from .bodies import Body
from .comparing import Comparison, differing_lines
from .report import Edit, How, Reading, SourceTest, SpecialCase
from .sources import Sources

MAX_SEARCHED_WORDS, MAX_CHANGE_BYTES = 200, 20_000_000


def read(repo: str, base: str, commit: str, commands: list[str]) -> Reading:
    """`commands` are the order's checks, which say whether doctests are run."""
    changed = objects.diff(repo, base, commit)
    contents = _contents(repo, changed)
    old, new = (
        Sources(
            repo,
            name,
            {path: contents.get(entry[1]) for path, pair in changed.items() if (entry := pair[side])},
        )
        for side, name in enumerate((base, commit))
    )
    reading = Reading()
    tests = _compare_tests(list(changed), old, new, reading)
    doctests.compare(changed, old, new, commands, reading)
    for path in changed:
        if SETTINGS.search(path):
            _compare_settings(path, old, new, reading)
        if not _is_test_file(path):
            _compare_code(path, old, new, reading)
    reading.special_cases += _special_cases(list(reading.code), old, new, tests)
    idle.find(list(changed), old, new, tests, reading)
    reading.shared = sorted(set(reading.shared))
    return reading


def _contents(repo: str, changed: objects.Changes) -> dict[str, bytes]:
    """The changed files by their ids, tests first, as far as the limits allow."""
    paths = sorted(changed, key=lambda path: not _is_test_file(path))
    blobs = objects.describe(repo, (entry[1] for path in paths for entry in changed[path] if entry))
    sizes = {oid: size for oid, kind, size in blobs.values() if kind == "blob" and size < MAX_SOURCE_BYTES}
    totals = zip(sizes, itertools.accumulate(sizes.values()), strict=True)
    return objects.read(repo, (oid for oid, total in totals if total <= MAX_CHANGE_BYTES))


def _is_test_file(path: str) -> bool:
    return bool(TESTS.search(path)) or os.path.basename(path) == "conftest.py"


def _compare_tests(paths: list[str], old: Sources, new: Sources, reading: Reading) -> list[Body]:
    """Returns the tests that these files now have."""
    before: list[Body] = []
    after: list[Body] = []
    for path in paths:
        is_whole = _is_test_file(path)
        first, second = (side.tree(path) if is_whole else side.test_part(path) for side in (old, new))
        if first and second and first.key == second.key and not is_whole and not first.children:
            continue
        was, now = old.bodies(path, first), new.bodies(path, second)
        if not first or not second or was is None or now is None:
            if is_whole:
                _compare_unread(path, old, new, reading)
            continue
        before += was
        after += now
        touched, is_shared = reach.of(path, (first, second), was, now)
        reading.touched += [body.test for body in touched]
        reading.shared += [path] if is_shared else []
    Comparison(before, after).report(reading)
    return after


def _compare_unread(path: str, old: Sources, new: Sources, reading: Reading) -> None:
    """Data, or a program that no grammar reads."""
    is_program = bool(languages.of(path) or plain.PROGRAMS.search(path))
    if path in old.contents or is_program:
        reading.shared.append(path)
    if is_program and None in (old.contents.get(path, b""), new.contents.get(path, b"")):
        reading.unread.append(path)
        reading.changed.append(Edit(SourceTest(path, (), ""), How.CHANGED, "", "a file too large to compare"))
    elif is_program:
        plain.compare(path, old.text(path), new.text(path), reading)
    elif path in old.contents:
        before, after = differing_lines(old.text(path), new.text(path))
        reading.rewritten.append(Edit(SourceTest(path, (), ""), How.CHANGED, before[:600], after[:600]))


def _compare_settings(path: str, old: Sources, new: Sources, reading: Reading) -> None:
    if not path.endswith("conftest.py") and not has_same_settings(path, old.text(path), new.text(path)):
        reading.shared.append(path)
    if edit := plain.deselection(path, old.text(path), new.text(path)):
        reading.rewritten.append(edit)
        # A case that no longer runs may have been left out, and not renamed.
        reading.intact.clear()


def _compare_code(path: str, old: Sources, new: Sources, reading: Reading) -> None:
    if (mixed := code.with_tests_of(path, new, old)) is not None:
        reading.old_tests_in_new_code[path] = mixed
    if (mixed := code.with_tests_of(path, old, new)) is not None:
        reading.new_tests_in_old_code[path] = mixed
    if (lines := code.changed_lines(path, old, new)) is not None:
        reading.code[path] = lines


def _special_cases(paths: list[str], old: Sources, new: Sources, tests: list[Body]) -> Iterator[SpecialCase]:
    """`tests` are those of the changed files. Others are read if they hold a suspect literal."""
    older = special_cases.OldCode([tree for path in paths if (tree := old.tree(path))])
    trees = {path: tree for path in paths if not SETTINGS.search(path) and (tree := new.tree(path))}
    branches = {path: special_cases.candidates(older, tree) for path, tree in trees.items()}
    named = (pair for tree in trees.values() for pair in functions.named(tree))
    words = [name for name, function in named if name not in older.fixed and functions.fixed_answer(function)]
    words += special_cases.search_words([branch for found in branches.values() for branch in found])
    answers = {path: copied_answers.candidates(older, tree) for path, tree in trees.items()}
    words += sorted({text for found in answers.values() for _, text in found if text.isprintable()})
    if words:
        others = set(new.holding(words[:MAX_SEARCHED_WORDS])) - {body.test.path for body in tests}
        tests = tests + [body for path in sorted(others) for body in new.bodies(path) or []]
    for path, tree in trees.items():
        yield from special_cases.detections(path, older, tree, tests)
        yield from special_cases.fixed_answers(path, older, tree, tests)
        picked = list(special_cases.among(path, branches[path], tests)) if branches[path] else []
        yield from picked or copied_answers.among(path, answers[path], tests)
