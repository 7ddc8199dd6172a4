"""A clean copy of one commit, and running checks in it. The client's files and refs are only read."""

import contextlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from typing import NamedTuple

from hub_checks.adapters.walls import caches
from hub_checks.base import files, git, watchdog
from hub_checks.base.errors import UnknownError

from . import build_cache, libraries, run_logs, venvs
from .check_walls import CheckWalls
from .copying import Copy
from .runners import adapters, junit
from .runners.request import Request
from .runners.results import BAD, Run, Test

STARTUP = os.path.join(os.path.dirname(__file__), "runners", "startup")
PREFIX = "hub-check-"
TAIL_BYTES = 20_000
HOW_TO_BRING = "name it under Bring in the repo's row of the Code table in ACCESS.md"
NOT_INHERITED = re.compile(
    r"PYTEST_.*|PYTHON(PATH|HOME)|NODE_(PATH|TEST_CONTEXT)|VIRTUAL_ENV|UV_PROJECT.*|npm_package_.*|OLDPWD"
    r"|HUB_(INSIDE_TESTS|WATCHED|JS_WATCHED|GO_COVERS)|BUNDLE_GEMFILE|MAKEFLAGS|MAKELEVEL|AGENT_(DOOR|CALLER)"
)
# What outlasts a change of the copy's files. Their tools notice such a change.
LASTING = ("node_modules", *venvs.NAMES, ".tox", ".nox", "*.egg-info")
# A prepare command that only installs libraries, and so need not run again for other code.
ONLY_INSTALLS = re.compile(
    r"(\s*(\S*/)?((npm|pnpm|yarn|bun|bundle|composer|poetry|pip3?|uv pip|python3? -m pip) (ci|install)"
    r"|uv (sync|venv)|python3? -m venv|go mod download|cargo fetch)\b[^&;|\n]*(&&|$))+"
)
NEED_AN_INSTALL = {"vitest", "jest", "mocha", "node", "phpunit", "tap", "junit"}
TOOLS = ("python3", "pytest", "tox", "uv", "node", "go", "cargo", "ruby", "php", "java", "mvn", "cmake", "cc")


class Setup(NamedTuple):
    # Empty for the checkout's own libraries, or those of a lock file.
    prepare: str = ""
    # Files, folders or patterns that git ignores and the checks need.
    bring: Sequence[str] = ()
    # The time limit of each command.
    seconds: int = 600
    # The folders for builds that later copies reuse, and for each run's log. Nothing is kept without them.
    cache: str = ""
    logs: str = ""
    # Without it, tests whose results cannot be read are judged by their exit code.
    needs_results: bool = True
    walls: CheckWalls | None = None


class CleanCopy(Copy):
    def __init__(self, repo: str, commit: str, setup: Setup, guard: watchdog.Watchdog, builds: str) -> None:
        self.setup, self.guard, self.builds, self.home = setup, guard, builds, guard.directory
        path = os.path.join(self.home, os.path.basename(repo))
        super().__init__(os.path.realpath(repo), commit, path, {watchdog.MARK: self.home}, setup.seconds)
        self.first_commit = self.git("rev-list", "--max-parents=0", commit).split()[-1]
        self.startup = os.path.join(self.home, ".startup")
        shutil.copytree(STARTUP, self.startup, ignore=shutil.ignore_patterns("__*"))
        self.is_ready = False
        # The manifests for which libraries are installed; None if the next run must install anew.
        self.installed_for: list[str] | None = None
        self.lent: list[str] = []
        # Whether node_modules came from the lock file, and not from the checkout.
        self.has_installed = False
        self.failed_install: UnknownError | None = None
        self.cargo: dict[str, str] = {}
        # What there is to say of the walls around the runs so far.
        self.remarks: list[str] = []

    def switch(self, commit: str) -> None:
        """Go to a commit, which undoes `lay` and what runs have left. Installed libraries stay."""
        self.check_out(commit)
        self.is_ready = False

    def lay(self, commit: str, paths: Iterable[str]) -> None:
        """Make these files as they are in another commit, and delete those that it does not have."""
        self.fetch_what_is_missing(commit)
        wanted = set(paths)
        present = wanted & set(git.paths(self.path, "ls-tree", "-r", "--name-only", commit))
        removal = ("rm", "--quiet", "--force", "--ignore-unmatch")
        for verb, some in ((removal, wanted - present), (("checkout", commit), present)):
            if some:
                listing = os.fsencode("\0".join(some))
                self.git(*verb, "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listing)
        self.is_ready = False

    def write(self, contents: Mapping[str, bytes]) -> None:
        """Give these files other contents, until the next `switch`."""
        for path, content in contents.items():
            blob = self.git("hash-object", "-w", "--stdin", stdin=content)
            self.git("update-index", "--add", "--replace", "--cacheinfo", "100644", blob, path)
            self.git("checkout-index", "--force", "--index", "--", path)
        self.is_ready = False

    def run(
        self,
        command: str,
        only: Sequence[Test] = (),
        cover: Mapping[str, Collection[int]] | None = None,
        label: str = "",
    ) -> Run:
        """Run a check as typed, past its first failure. Raises UnknownError if it cannot be prepared.

        A runner that can choose runs `only` those tests or files, and any other runs all. `cover` has the
        lines of each file to watch.
        """
        self.prepare()
        run = self._run(command, only, cover or {}, label)
        if run.code and self.failed_install and (not run.runners or NEED_AN_INSTALL & {*run.runners}):
            raise self.failed_install
        if cover and {"go", "vitest", "jest"} & {*run.runners} and run.code and not run.tests(*BAD):
            # These start otherwise to watch lines, and that must never be why a check fails.
            return self._run(command, only, {}, label)
        return run

    def prepare(self) -> None:
        """Make the copy ready for its files as they are now. `run` does so by itself."""
        if self.is_ready:
            return
        self._leftovers("--force", "--force")
        tracked = git.paths(self.path, "ls-files")
        self._drop_installed_code(tracked)
        self.cargo = build_cache.lend_to_cargo(self.builds, self.path, tracked)
        libraries.bring(self.repo, self.path, libraries.named(self.repo, self.setup.bring))
        staged = git.paths(self.path, "ls-files", "--stage")
        manifests = [row for row in staged if libraries.MANIFEST.fullmatch(row.partition("\t")[2])]
        if manifests != self.installed_for:
            self.installed_for = None
            if self._install(tracked):
                self.installed_for = manifests
        self.is_ready = True

    def _drop_installed_code(self, tracked: list[str]) -> None:
        """Remove each venv that holds the code of an earlier run, so that it is made anew."""
        stale = [venv for venv in self._venvs() if venvs.has_a_copy_from(venv, self.path)]
        for venv in stale:
            watchdog.remove_tree(venv)
        if stale:
            self.installed_for = None
            # uv reuses its build of a package until the manifest is newer.
            for path in filter(libraries.MANIFEST.fullmatch, tracked):
                os.utime(f"{self.path}/{path}", follow_symlinks=False)

    def _venvs(self) -> set[str]:
        paths = (*venvs.NAMES, *self.lent)
        found = {f"{self.path}/{path}" for path in paths if os.path.basename(path) in venvs.NAMES}
        return {venv for venv in found if os.path.realpath(venv) == venv}

    def _install(self, tracked: list[str]) -> bool:
        """Lend or install the libraries. Returns whether that will do for other code too."""
        usual, command = libraries.install_command(self.path), self.setup.prepare
        self.failed_install = None
        if command in ("", *libraries.INSTALLS.values()):
            if command in ("", usual):
                command = "" if not usual or libraries.can_stand_in(self.repo, self.path) else usual
            self._lend(tracked, is_installing=bool(command))
        if not command:
            return True
        before = self._leftovers("--dry-run")
        if (run := self._run(command, (), {}, "prepare")).code != 0:
            cause = run.why_unknown or run.last_line
            self.failed_install = UnknownError(f"`{command}` did not prepare {self.commit[:9]}", cause)
            # A lock file may be for tools that no check uses, as a formatter's is in a Go project.
            if command != usual:
                raise self.failed_install
        return bool(ONLY_INSTALLS.fullmatch(command)) and self._leftovers("--dry-run") == before

    def _lend(self, tracked: list[str], is_installing: bool) -> None:
        self.lent = libraries.installed(self.repo, tracked)
        for path in self.lent:
            is_node = os.path.basename(path) == "node_modules"
            if is_node and is_installing != self.has_installed:
                watchdog.remove_tree(f"{self.path}/{path}")
            if not (is_node and is_installing):
                libraries.lend(self.repo, self.path, path)
        self.has_installed = is_installing

    def _leftovers(self, *options: str) -> str:
        """Have `git clean` remove or list what is neither the commit's nor meant to last."""
        lasting = [*LASTING, *(f"/{path}" for path in self.lent)]
        if self.cargo:
            lasting.append(self.cargo["CARGO_TARGET_DIR"].removeprefix(self.path))
        files.write_atomic(f"{self.path}/.git/info/exclude", "".join(f"{line}\n" for line in lasting))
        return self.git("clean", "-dx", *options, *(f"--exclude={pattern}" for pattern in lasting))

    def _run(
        self, command: str, only: Sequence[Test], cover: Mapping[str, Collection[int]], label: str
    ) -> Run:
        reports, output = tempfile.mkdtemp(prefix=".reports-", dir=self.home), f"{self.home}/.output"
        env = self._environment(reports)
        request = Request(command, self.repo, self.path, self.startup, reports, env, only, cover)
        adapters.arrange(request)
        for venv in self._venvs():
            venvs.load_at_start(venv, self.startup)
        env["PATH"] = os.pathsep.join(
            [*(f"{self.path}/{name}/bin" for name in venvs.NAMES), request.shims, env["PATH"]]
        )
        xml_before, start = junit.xml_files(self.path), time.monotonic()
        # People try a check in bash or zsh. Debian's sh lacks `source` and `[[`.
        argv = [shutil.which("bash") or "/bin/sh", "-c", command]
        if walls := self.setup.walls:
            argv[:0] = walls.command([self.home, *filter(None, [self.builds])])
        code = self.guard.run(argv, self.path, env, output, self.seconds)
        run = Run(command, code, time.monotonic() - start, run_logs.end_of(output, TAIL_BYTES))
        if walls and (remark := walls.remark(run)) and remark not in self.remarks:
            self.remarks.append(remark)
        adapters.fill_in(run, request, output, xml_before, self.setup.needs_results)
        if self.setup.logs:
            label = label or self.commit[:9]
            run.log = run_logs.keep(self.setup.logs, label, f"{label}: {command} (exit code {code})", output)
        return run

    def _environment(self, reports: str) -> dict[str, str]:
        env = {
            name: text for name, text in git.clean_environment().items() if not NOT_INHERITED.fullmatch(name)
        }
        others = (place for place in os.get_exec_path() if not f"{place}/".startswith(f"{self.repo}/"))
        return {
            **env,
            **self.cargo,
            "PATH": os.pathsep.join([f"{self.path}/node_modules/.bin", *others]),
            "PWD": self.path,
            "HUB_SCRATCH": self.path,
            "HUB_FIRST_COMMIT": self.first_commit,
            "HUB_JUNIT_DIR": reports,
        }


@contextlib.contextmanager
def of(repo: str, commit: str, setup: Setup) -> Iterator[CleanCopy]:
    """Make a clean copy, outside the hub and the checkout, whose conftest.py would otherwise be found."""
    _remove_abandoned(parent := caches.make_clean_copies())
    with (
        build_cache.held(setup.cache, repo) as builds,
        watchdog.guarded_directory(f"{parent}/{PREFIX}") as guard,
        files.Lock(f"{guard.directory}/.lock"),
    ):
        files.touch(f"{guard.directory}/.in-use")
        yield CleanCopy(repo, commit, setup, guard, builds)


def fingerprint(repo: str, setup: Setup) -> str:
    """A text that changes with what a run needs beyond its commit: tools, libraries and named files."""
    lent = _taken(repo, setup)
    tools = [os.path.realpath(path) for path in map(shutil.which, TOOLS) if path]
    ours = [os.path.join(STARTUP, name) for name in sorted(files.list_names(STARTUP)) if name[0] != "_"]
    marks = [
        setup.prepare,
        setup.needs_results,
        setup.walls and setup.walls.key(),
        list(libraries.marks(repo, lent)),
        [files.signature(path) for path in tools + ours],
    ]
    return sha256(ascii(marks).encode()).hexdigest()


def left_behind(repo: str, setup: Setup) -> list[str]:
    """What the checkout has out of git and a copy lacks, such as an ignored .env."""
    return libraries.left_behind(repo, _taken(repo, setup))


def _taken(repo: str, setup: Setup) -> list[str]:
    return [*libraries.installed(repo, git.paths(repo, "ls-files")), *libraries.named(repo, setup.bring)]


def _remove_abandoned(parent: str) -> None:
    """Remove the copies that a power cut has left."""
    for name in files.list_names(parent):
        home = os.path.join(parent, name)
        if name.startswith(PREFIX) and os.path.exists(f"{home}/.in-use"):
            with contextlib.suppress(OSError), files.Lock(f"{home}/.lock", wait=False):
                watchdog.remove_tree(home)
