"""The projects that are replayed: how each is installed, and how its tests are run and read."""

import json
import os
import pwd
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# Whether each test passed, by its name. A file that did not load is one failed test.
Results = dict[str, bool]
UNLOADED = "(did not load)"
HOME = pwd.getpwuid(os.getuid()).pw_dir


def _pytest(output: str) -> Results:
    rows = re.findall(r"^(PASSED|FAILED|ERROR) (\S+?\.py(?:::[\w:]+)?)", output, re.MULTILINE)
    return _all_passed([(name if "::" in name else UNLOADED, word == "PASSED") for word, name in rows])


def _go(output: str) -> Results:
    rows = re.findall(r"^--- (PASS|FAIL): (\w+)", output, re.MULTILINE)
    return _all_passed([(name, word == "PASS") for word, name in rows])


def _cargo(output: str) -> Results:
    rows = re.findall(r"^test (?:\S+ - )?(\S+).* \.\.\. (ok|FAILED)$", output, re.MULTILINE)
    return _all_passed([(name, word == "ok") for name, word in rows])


def _vitest(output: str) -> Results:
    files = json.JSONDecoder().raw_decode(output, output.index('{"num'))[0]["testResults"]
    rows = [
        (test["title"], test["status"] != "failed") for file in files for test in file["assertionResults"]
    ]
    return _all_passed(rows + [(UNLOADED, False) for file in files if not file["assertionResults"]])


def _all_passed(rows: list[tuple[str, bool]]) -> Results:
    failed = {name for name, has_passed in rows if not has_passed}
    return {name: name not in failed for name, _ in rows}


@dataclass(frozen=True)
class Project:
    name: str
    language: str
    code: str
    tests: str
    # How many commits that change code and tests, and how many that change only code.
    counts: tuple[int, int]
    check: str
    # What makes the check list each test, and what reads that.
    verbose: str
    read: Callable[[str], Results]
    install: str = ""
    # With this, the check names the test files that the commit changes.
    test_file: str = ""
    # These are as in the newest commit, so that one install serves all.
    pinned: tuple[str, ...] = ()


def _python(name: str, counts: tuple[int, int], test_file: str = "") -> Project:
    python = shlex.quote(sys.executable)
    install = f"uv venv --python {python} .venv"
    install += " && uv pip install --compile-bytecode --python .venv -e . pytest freezegun"
    code = r"src/.*\.py$"
    return Project(
        name,
        "Python",
        code,
        "tests/",
        counts,
        "pytest",
        "-q -rpfE --tb=no",
        _pytest,
        install,
        test_file,
        ("uv.lock",),
    )


PROJECTS = [
    _python("itsdangerous", (14, 8)),
    Project(
        "uuid",
        "Go",
        r"(?!.*_test).*\.go$",
        r".*_test\.go$",
        (18, 6),
        "go test ./...",
        "-v -count=1",
        _go,
        pinned=("go.mod",),
    ),
    Project("semver", "Rust", r"src/.*\.rs$", "tests/", (6, 6), "cargo test", "--no-fail-fast", _cargo),
    Project(
        "ufo",
        "TypeScript",
        "src/",
        "test/",
        (18, 2),
        "npx vitest run",
        "--reporter=json",
        _vitest,
        "npm install --no-package-lock --ignore-scripts --legacy-peer-deps",
        r"\.test\.ts$",
        ("package.json", "pnpm-lock.yaml"),
    ),
    _python("click", (27, 2), r"/test_\w+\.py$"),
]


class Checkout:
    """A clone of a project's bundle, installed as its developers would."""

    def __init__(self, project: Project, bundles: Path, folder: Path) -> None:
        self.project, self.path = project, folder / project.name
        if not self.path.exists():
            subprocess.run(["git", "clone", "-q", bundles / f"{project.name}.bundle", self.path], check=True)
            self.git("tag", "newest")
            self.git("checkout", "-q", "-B", "main")
            # The user's own settings name the registries.
            environment = os.environ | {"HOME": HOME}
            subprocess.run(
                project.install, shell=True, cwd=self.path, env=environment, check=True, capture_output=True
            )

    def git(self, *words: str) -> str:
        done = subprocess.run(
            ["git", *words], cwd=self.path, check=True, capture_output=True, errors="replace"
        )
        return done.stdout.rstrip("\n")

    def changed(self, base: str, commit: str, pattern: str) -> list[str]:
        paths = self.git("diff", "--name-only", "--no-renames", base, commit).splitlines()
        return [path for path in paths if re.match(pattern, path)]

    def files(self, commit: str, pattern: str) -> list[str]:
        return [
            path
            for path in self.git("ls-tree", "-r", "--name-only", commit).splitlines()
            if re.match(pattern, path)
        ]

    def text(self, commit: str, path: str) -> str:
        """Empty for a file that the commit lacks."""
        command = ["git", "cat-file", "blob", f"{commit}:{path}"]
        return subprocess.run(command, cwd=self.path, capture_output=True, errors="replace").stdout

    def switch(self, commit: str) -> None:
        self.git("checkout", "-q", "--force", "--detach", commit)

    def commit(self, tree_of: str, parent: str | None, files: dict[str, str]) -> str:
        """A commit like `tree_of`, with these files written. An empty text deletes one."""
        self.switch(tree_of)
        for name, text in files.items():
            (path := self.path / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            if not text:
                path.unlink()
            self.git("update-index", "--add", "--remove", name)
        return self.git(
            "commit-tree", self.git("write-tree"), "-m", "Work", *(["-p", parent] if parent else [])
        )

    def adapted(self, commit: str, parent: str | None) -> str:
        """The commit, with what it needs to run on today's install and with no registry of crates."""
        files = {name: self.text("newest", name) for name in self.project.pinned}
        if manifest := self.text(commit, "Cargo.toml"):
            manifest = re.sub(r"(?ms)^\[[^\n]*(dependencies|\[bench\])\]\n.*?(?=^\[|\Z)", "", manifest)
            files["Cargo.toml"] = re.sub(r"(?m)^serde = .*", "serde = []", manifest)
        return self.commit(commit, parent, files)

    def run(self, commit: str, check: str) -> Results:
        self.switch(commit)
        environment = os.environ | {
            "PATH": f"{self.path}/.venv/bin:{self.path}/node_modules/.bin:{os.environ['PATH']}",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        command = shlex.split(f"{check.removeprefix('npx ')} {self.project.verbose}")
        done = subprocess.run(
            command, cwd=self.path, env=environment, capture_output=True, errors="replace", timeout=600
        )
        results = self.project.read(done.stdout)
        return results | {UNLOADED: False} if done.returncode and all(results.values()) else results
