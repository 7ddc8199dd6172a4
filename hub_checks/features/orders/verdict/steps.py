"""Whether a check has more to do after its tests, which a failing test would keep it from."""

import json
import re
from collections.abc import Iterator

from hub_checks.base import git

from .case import Case

RUNS_TESTS = re.compile(r"(?<![\w.-])(--|py|unit|c|vi)?test\b|\b(jest|mocha|rspec|phpunit|prove|tox|nox)\b")
RUNS_A_SCRIPT = re.compile(r"(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]+)")
MAKES = re.compile(r"(?:make|\$\(MAKE\))(?: -\S+)* ([\w-]+)")
DEEPEST = 3


def goes_on_after_its_tests(case: Case, command: str) -> bool:
    """If no step looks like a runner, any but the last may be one."""
    steps = list(_steps(case, command, DEEPEST))
    first = next((at for at, step in enumerate(steps) if RUNS_TESTS.search(step)), 0)
    return first < len(steps) - 1


def tests_in_several_steps(case: Case, command: str) -> bool:
    return sum(bool(RUNS_TESTS.search(step)) for step in _steps(case, command, DEEPEST)) > 1


def _steps(case: Case, command: str, depth: int) -> Iterator[str]:
    for step in filter(None, (part.strip(" \t@") for part in re.split(r"&&|(?<!\\)\n", command))):
        inner = _spelt_out(case, step) if depth else ""
        yield from _steps(case, inner, depth - 1) if inner else [step]


def _spelt_out(case: Case, step: str) -> str:
    """What a script of package.json or a target of the Makefile runs."""
    if script := RUNS_A_SCRIPT.match(step):
        try:
            return str(json.loads(_text(case, "package.json"))["scripts"][script[1]])
        except (ValueError, LookupError, TypeError):
            return ""
    if target := MAKES.match(step):
        makefile = f"{_text(case, 'Makefile')}\n"
        if rule := re.search(rf"^{target[1]} *:(?!=)([^#\n]*).*\n((?:\t.*\n)*)", makefile, re.MULTILINE):
            lines = (line for line in rule[2].split("\n") if not re.match(r"\t@?(#|echo |rm )", line))
            return "\n".join([*(f"make {first}" for first in rule[1].split()), *lines])
    return ""


def _text(case: Case, path: str) -> str:
    return git.ask(case.repo, "cat-file", "blob", f"{case.commit}:{path}") or ""
