"""A clean copy of one commit, and running commands in it. The client's files and refs are only read."""

import contextlib
import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

from hub_checks.base import files, git, watchdog
from hub_checks.base.errors import UnknownError
from hub_checks.scanner.display import one_line

from . import junit, python_tools
from .copying import Copy
from .junit import Outcomes
from .python_tools import VENVS

STARTUP = os.path.join(os.path.dirname(__file__), "startup")
PREFIX = "hub-check-"
NOT_INHERITED = (
    "PYTEST_",
    "PYTHONPATH",
    "PYTHONHOME",
    "NODE_PATH",
    "VIRTUAL_ENV",
    "npm_package_",
    "OLDPWD",
    "HUB_KEEP_GOING",
)
INSTALLS = {
    "pnpm-lock.yaml": "pnpm install --frozen-lockfile",
    "yarn.lock": "yarn install --frozen-lockfile",
    "package-lock.json": "npm ci",
}
NOT_RUN = (126, 127)
NO_RUNNER = re.compile(r"^\S*python[\d.]*: No module named \S+$", re.MULTILINE)
UNSEARCHED = {".git", "node_modules", *VENVS, ".tox", ".nox"}
TAIL_BYTES = 20_000
# pytest's report has this name only where startup/ was not loaded.
UNGUARDED_REPORT = "pytest.xml"


@dataclass
class Run:
    command: str
    # None when the time limit ended it.
    code: int | None
    tail: str
    reports: list[Outcomes]
    # Why a pass would prove nothing.
    doubt: str = ""

    @property
    def outcomes(self) -> Outcomes | None:
        return junit.merged(self.reports) if self.reports else None

    @property
    def could_not_run(self) -> bool:
        if self.outcomes is not None or not self.code:
            return False
        return self.code in NOT_RUN or bool(NO_RUNNER.search(self.tail))

    @property
    def unknown_cause(self) -> str:
        """Why the run is neither a pass nor a failure, in a few words; empty if it is one of them."""
        if self.code is None:
            return "it ran out of time"
        if self.could_not_run:
            return "it could not run"
        return "" if self.code or self.tests(*junit.BAD) else self.doubt

    @property
    def why_unknown(self) -> str:
        """The cause, with the last output and the next step where there is one."""
        if self.could_not_run:
            remedy = "install it in the checkout's .venv or on PATH, or set orders.prepare in hub.yml"
            return f"{self.unknown_cause} ({self.last_line}); {remedy}"
        return self.unknown_cause

    @property
    def last_line(self) -> str:
        return one_line(self.tail.strip().rpartition("\n")[2], 200) or f"exit code {self.code}"

    def tests(self, *wanted: str) -> list[junit.Test]:
        return [test for test, outcome in (self.outcomes or {}).items() if outcome in wanted]


class Scratch(Copy):
    def __init__(self, repo: str, commit: str, guard: watchdog.Watchdog, seconds: int) -> None:
        self.guard, self.home, self.runs = guard, guard.directory, 0
        path = os.path.join(self.home, os.path.basename(repo))
        super().__init__(repo, commit, path, {watchdog.MARK: self.home}, seconds)
        self.first_commit = self.git("rev-list", "--max-parents=0", commit).split()[-1]
        self.startup = os.path.join(self.home, ".startup")
        shutil.copytree(STARTUP, self.startup, ignore=shutil.ignore_patterns("__*"))

    def prepare(self, command: str) -> None:
        """Install what the checks need.

        With no command, a lock file says how to install, and Python's tools are the checkout's.
        """
        if not command:
            python_tools.lend_venvs(self.repo, self.path)
        installs = (line for name, line in INSTALLS.items() if os.path.exists(os.path.join(self.path, name)))
        if command := command or next(installs, ""):
            run = self.run(command)
            if run.code != 0:
                raise UnknownError(
                    f"`{command}` did not prepare {self.commit[:9]}", run.why_unknown or run.last_line
                )

    def run(self, command: str, keep_going: bool = False) -> Run:
        self.runs += 1
        reports, log = os.path.join(self.home, f".reports-{self.runs}"), os.path.join(self.home, ".output")
        os.mkdir(reports)
        before = self._xml_files(self.path)
        python_tools.load_in_venvs(self.path, self.startup)
        # People try a check in bash or zsh. Debian's sh lacks `source` and `[[`.
        argv = [shutil.which("bash") or "/bin/sh", "-c", command]
        env = self._environment(command, reports, keep_going)
        run = Run(command, self.guard.run(argv, self.path, env, log, self.seconds), _tail(log), [])
        written = [path for path, mark in self._xml_files(self.path).items() if before.get(path) != mark]
        for path in sorted([*self._xml_files(reports), *written], key=os.path.getmtime):
            try:
                if (outcomes := junit.read(path, self.path)) is not None:
                    run.reports.append(outcomes)
            except junit.DamagedReport as error:
                run.doubt = str(error)
        is_unguarded = os.path.exists(os.path.join(reports, UNGUARDED_REPORT))
        if is_unguarded and python_tools.names_an_install_of(self.repo, command):
            run.doubt = (
                "it may have tested another checkout's code; name its tool as .venv/bin/pytest or pytest"
            )
        return run

    def _environment(self, command: str, reports: str, keep_going: bool) -> dict[str, str]:
        env = {
            name: value
            for name, value in git.clean_environment().items()
            if not name.startswith(NOT_INHERITED)
        }
        options = [f"--junitxml={reports}/{UNGUARDED_REPORT}"]
        if keep_going:
            options += ["--continue-on-collection-errors", "--maxfail=0"]
            env["HUB_KEEP_GOING"] = "1"
        env |= {
            "PATH": self._search_path(command),
            "BASH_ENV": python_tools.wrap_full_paths(command, self.startup),
            "PWD": self.path,
            # `uv venv` would otherwise stop at the venv that the copy was lent.
            "UV_VENV_CLEAR": "1",
            "PIP_REQUIRE_VIRTUALENV": "1",
            # Files are swapped between runs, faster than Python's cache would notice.
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONPATH": self.startup,
            "PYTEST_ADDOPTS": shlex.join(options),
            "TOX_OVERRIDE": "testenv.pass_env+=PYTEST_ADDOPTS,PYTHONPATH,PYTHONDONTWRITEBYTECODE,HUB_*",
            "HUB_SCRATCH": self.path,
            "HUB_FIRST_COMMIT": self.first_commit,
            "HUB_JUNIT_DIR": reports,
        }
        scripts = files.read_record(os.path.join(self.path, "package.json")).get("scripts", "")
        if (
            re.search(r"\bnode\b[^&|;'\"]* --test(?![\w-])", text := f"{command} {scripts}")
            and "--test-reporter" not in text
        ):
            pairs = (("spec", "stdout"), ("junit", f"{reports}/node.xml"))
            added = (f'--test-reporter={name} --test-reporter-destination="{place}"' for name, place in pairs)
            env["NODE_OPTIONS"] = " ".join([env.get("NODE_OPTIONS", ""), *added])
        return env

    def _search_path(self, command: str) -> str:
        own = [f"{self.path}/{name}/bin" for name in VENVS]
        others = (place for place in os.get_exec_path() if not f"{place}/".startswith(f"{self.repo}/"))
        rest = os.pathsep.join([f"{self.path}/node_modules/.bin", *others])
        return os.pathsep.join([*own, python_tools.wrap(command, rest, self.startup), rest])

    def _xml_files(self, top: str) -> dict[str, int]:
        found: dict[str, int] = {}
        for parent, directories, names in os.walk(top):
            directories[:] = [name for name in directories if name not in UNSEARCHED]
            paths = (os.path.join(parent, name) for name in sorted(names) if name.endswith(".xml"))
            found |= {path: files.signature(path) for path in paths if os.path.isfile(path)}
        return found


@contextlib.contextmanager
def copy_of(repo: str, commit: str, seconds: int) -> Iterator[Scratch]:
    """Outside the hub and the checkout, whose conftest.py and node_modules would otherwise be found."""
    _remove_abandoned()
    with watchdog.guarded_directory(PREFIX) as guard, files.Lock(f"{guard.directory}/.lock"):
        files.touch(f"{guard.directory}/.in-use")
        yield Scratch(repo, commit, guard, seconds)


def _tail(log: str) -> str:
    return files.read_bytes(log, max(os.path.getsize(log) - TAIL_BYTES, 0)).decode(errors="replace")


def _remove_abandoned() -> None:
    """What a power cut has left."""
    for name in files.list_names(tempfile.gettempdir()):
        home = os.path.join(tempfile.gettempdir(), name)
        if name.startswith(PREFIX) and os.path.exists(f"{home}/.in-use"):
            with contextlib.suppress(OSError), files.Lock(f"{home}/.lock", wait=False):
                watchdog.remove_tree(home)
