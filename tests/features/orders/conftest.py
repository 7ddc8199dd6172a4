import json
import os
import sys
import textwrap

import pytest
from support.hubs import APP
from support.runners import Project
from support.shell import commit, git, script

CALC = "def add(a, b):\n    return a + b\n\n\ndef half(a):\n    return a // 2\n\n\nSIZES = [1, 2, 3]\n"
TESTS = """\
import pytest
from calc import SIZES, add, half


def test_add():
    assert add(1, 2) == 3


def test_half():
    assert half(4) == 2


@pytest.mark.parametrize("size", SIZES)
def test_sizes(size):
    assert size > 0
"""
PYPROJECT = """\
[project]
name = "calc"
version = "1.0"

[tool.pytest.ini_options]
pythonpath = ["src"]
"""
FILES = {
    "src/calc/__init__.py": CALC,
    "tests/test_calc.py": TESTS,
    "pyproject.toml": PYPROJECT,
    ".gitignore": "__pycache__\n.venv\nlocal.env\n*.egg-info\n",
}


class Job:
    """An order on a small Python project, and its worker."""

    def __init__(self, hub, repo):
        self.hub, self.repo, self.id = hub, repo, None

    def order(self, *args, code=0, **options):
        result = self.hub.run("order", *args, "--json", code=code, **options)
        return json.loads(result.stdout) if result.stdout else result.stderr

    def issue(self, *args, check="pytest", title="Add doubling"):
        terms = ["--title", title, "--why", "Clients ask.", "--check", check, "--bounds", "No new libraries."]
        self.id = self.order("new", APP, *terms, *args)["id"]
        return self.id

    def work(self, changes, branch="work"):
        """A text replaces a file, a pair edits it, and None deletes it."""
        git(self.repo, "switch", "-q", branch) if git(self.repo, "branch", "--list", branch) else git(
            self.repo, "switch", "-qc", branch, "main"
        )
        files = {}
        for name, change in changes.items():
            if change is None:
                (self.repo / name).unlink()
            elif isinstance(change, tuple):
                assert change[0] in (self.repo / name).read_text()
                files[name] = (self.repo / name).read_text().replace(*change)
            else:
                files[name] = textwrap.dedent(change)
        self.commit = commit(self.repo, "Work", files)
        git(self.repo, "switch", "-q", "main")
        return self.commit

    def receipt(self, passed=5, failed=0, skipped=0, status="pass", commit=None, code=0, **options):
        counts = ["--passed", passed, "--failed", failed, "--skipped", skipped, "--uncertain", "Nothing."]
        words = ["--status", status, "--commit", commit or self.commit, *counts]
        return self.order("receipt", self.id, *words, code=code, **options)

    def verify(self, code):
        """The kinds of its findings, and what is said of the checks."""
        self.last = self.order("verify", self.id, code=code)
        verdict = self.last["verdict"]
        return {each["id"].rpartition("-")[0] for each in verdict["findings"]}, verdict["detail"]

    def state(self):
        return self.order("show", self.id)["state"]

    def verified(self, name="a", *args, **options):
        self.issue("--refactor", *args, **options)
        self.work({f"src/calc/{name}.py": "X = 1\n"}, branch=name)
        self.receipt()
        self.verify(0)
        return self.id, self.commit


@pytest.fixture
def quick_pytest(tmp_path, on_path, monkeypatch):
    # The libraries beside these tests bring plugins, which take a second to load.
    script(on_path / "pytest", f'PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 exec {sys.executable} -P -m pytest "$@"')
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    os.mkdir(tmp_path / "tmp")


@pytest.fixture
def job(hub, tmp_path, quick_pytest):
    repo = hub.add_repo(APP, tmp_path / "the code")
    commit(repo, "Calc", FILES)
    return Job(hub, repo)


@pytest.fixture
def project(tmp_path, on_path, monkeypatch):
    return Project(tmp_path, on_path, monkeypatch)
