"""Real test runners, and small projects to run them on in a clean copy."""

import os
import shutil
import sys
import textwrap

import pytest

from hub_checks.base.files import Lock
from hub_checks.features.orders import clean_copy
from hub_checks.features.orders.runners.request import Request

from .shell import PROJECT, commit, new_repo, run, script, write

# Read before the tests' own environment hides them.
PATH, RUSTUP = os.environ["PATH"], os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
NODE_PACKAGES = ("vitest@3.2.4", "jest@29.7.0", "mocha@10.8.2")
TOX = "tox==4.30.3"


class Project:
    def __init__(self, folder, on_path, monkeypatch):
        self.repo, self.on_path, self.patch = new_repo(folder / "the code"), on_path, monkeypatch
        self.cache = str(folder / "cache")

    def needs(self, *programs):
        """Put programs of this machine on PATH, or skip the test."""
        self.patch.setenv("RUSTUP_HOME", RUSTUP)
        self.patch.setenv("GOCACHE", str(PROJECT / ".cache/go"))
        self.on_path.mkdir(exist_ok=True)
        for program in programs:
            if not (found := shutil.which(program, path=PATH)):
                pytest.skip(f"{program} is not installed")
            (self.on_path / program).symlink_to(found)

    def needs_pytest(self):
        script(
            self.on_path / "pytest", f'PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 exec {sys.executable} -m pytest "$@"'
        )

    def needs_node_packages(self):
        self.needs("npm")
        prefix = _installed("js-runners-1", "npm", "install", "--ignore-scripts", *NODE_PACKAGES, "--prefix")
        self.patch.setenv("PATH", f"{os.environ['PATH']}:{prefix}/node_modules/.bin")

    def needs_tox(self):
        prefix = _installed(TOX, "uv", "pip", "install", "-p", sys.executable, TOX, "--target")
        self.patch.setenv("VIRTUALENV_NO_SEED", "1")
        start = f"import site; site.addsitedir({str(prefix)!r}); import tox.run; tox.run.run()"
        script(self.on_path / "tox", f'exec {sys.executable} -S -c "{start}" "$@"')

    def commit(self, files):
        texts = {name: textwrap.dedent(text).lstrip("\n") for name, text in files.items()}
        self.head = commit(self.repo, "Work", texts)
        return self.head

    def copy(self, **setup):
        return clean_copy.of(str(self.repo), self.head, clean_copy.Setup(cache=self.cache, **setup))

    def run(self, command, **options):
        with self.copy() as copy:
            return copy.run(command, **options)


def _installed(name, *argv):
    prefix = PROJECT / ".cache" / name
    with Lock(f"{prefix}.lock"):
        if not (prefix / "done").exists():
            run(*argv, prefix)
            write(prefix / "done", "")
    return prefix


def request_in(folder):
    """A run whose copy and reports are this folder, which is no repo."""
    request = Request("true", str(folder), str(folder), "", str(folder), {}, (), {})
    request.tracked = []
    return request


def outcomes(check):
    """Each test's outcome, by its id."""
    assert not check.why_unknown, check.tail
    return {str(test): result.outcome.value for test, result in check.results.items()}


def message(check, test_id):
    return next(result.message for test, result in check.results.items() if str(test) == test_id)
