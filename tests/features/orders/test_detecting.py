import pytest
from support.shell import commit, new_repo

from hub_checks.features.orders import detecting

SCRIPT = '{"scripts": {"test": "vitest"}}'
PYTEST = {"pyproject.toml": "[tool.pytest.ini_options]", "tests/test_a.py": ""}
PROJECTS = {
    "go test ./...": {"go.mod": "", "package.json": SCRIPT, "Makefile": "test := 1\n"},
    "cargo test --workspace": {"Cargo.toml": "[workspace]"},
    "make test": {"Makefile": "test: build\n", **PYTEST},
    "npm test": {"package.json": SCRIPT, "scripts/test_data.py": ""},
    "pnpm test": {"package.json": SCRIPT, "pnpm-lock.yaml": "", "pyproject.toml": ""},
    "pytest": {**PYTEST, "uv.lock": "", ".venv/bin/pytest": ""},
    "uv run pytest": {**PYTEST, "uv.lock": ""},
    "tox -e py": {**PYTEST, "tox.ini": ""},
    "python3 -m unittest discover -s tests": {"tests/test_a.py": "import unittest\n"},
    "bundle exec rspec": {"Gemfile": "", "spec/a_spec.rb": ""},
    "": {"package.json": '{"scripts": {"test": "echo no test specified"}}'},
}


@pytest.mark.parametrize("command", PROJECTS)
def test_the_test_command_is_told_from_the_files(tmp_path, command):
    commit(repo := new_repo(tmp_path / "code"), files=PROJECTS[command])
    found = detecting.commands(str(repo))
    assert found.test == command
    assert found.prepare == ("pnpm install --frozen-lockfile" if command == "pnpm test" else "")
