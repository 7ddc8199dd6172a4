import json
from types import SimpleNamespace

from support.shell import commit, new_repo

from hub_checks.features.orders.runners.results import Run
from hub_checks.features.orders.verdict.steps import goes_on_after_its_tests

SCRIPTS = {"test": "tsc && node --test", "all": "npm test && eslint ."}
MAKEFILE = "check: test\n\tmypy\ntest: build\n\t@python -m unittest\n\t@echo done\nbuild:\n\tcc a.c\n"
COMMANDS = {
    "cd a && python -m unittest": False,
    "cmake -B b && ctest": False,
    "npm test": False,
    "make test": False,
    "./run && ./other": True,
    "python -m unittest && mypy": True,
    "npm run all": True,
    "make check": True,
}


def test_steps_after_the_tests_are_seen_behind_npm_and_make(tmp_path):
    repo = new_repo(tmp_path / "repo")
    files = {"package.json": json.dumps({"scripts": SCRIPTS}), "Makefile": MAKEFILE}
    case = SimpleNamespace(repo=str(repo), commit=commit(repo, "Start", files))
    assert {command: goes_on_after_its_tests(case, command) for command in COMMANDS} == COMMANDS


def test_a_failure_is_told_in_its_own_words_and_not_in_those_of_make():
    assert Run("make", 2, tail="a.c:1: bad\nmake: *** [Makefile:2: test] Error 1\n").last_line == "a.c:1: bad"
