"""Which changed files are tests or their runner's settings, and what each test says."""

import json
import re
import tomllib
from dataclasses import dataclass, field

from hub_checks.base import git, objects

from .junit import Test

TESTS = re.compile(
    r"(^|/)(tests?|__tests__|specs?|testdata|fixtures|golden|__(snapshots|mocks|fixtures)__|e2e)/"
    r"|(^|/)(test[_-][^/]*|tests?\.\w+|[^/]*[._-](test|spec)\.\w+|[^/]*Tests?\.\w+)$"
)
SETTINGS = re.compile(
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|noxfile\.py|\.coveragerc"
    r"|(site|user)customize\.py|package\.json|\.npmrc|\.mocharc\.\w+|(jest|vite|vitest|playwright|ava)\.(config|setup)\.\w+"
    r"|hatch\.toml|tox\.toml|(GNU)?[Mm]akefile|[Jj]ustfile|\.rspec|phpunit\.xml(\.dist)?|\.?ruff\.toml|mypy\.ini)$"
    # These would be imported in place of the runner itself.
    r"|^(src/)?_?(pytest|unittest|pluggy)(\.py$|/)|(^|/)[^/]*\.(dist|egg)-info/"
)
# pytest loads these into the one process that runs the older tests too.
LOADED = re.compile(r"(^|/)(test_[^/]*|[^/]*_test|tests?/(.*/)?__init__)\.py$")
# What lets a conftest.py act on a test that did not ask for it.
INTRUSIVE = re.compile(r"\bpytest_\w+|autouse|^\w+\.[\w.]+ *=|^setattr|\.start\(\)")
RUNNER_SCRIPT = re.compile(r"\.(sh|bash)$|test|check|lint|verify|(^|/)\.?ci\b", re.IGNORECASE)
# What a project changes all the time, with no effect on how its tests are judged.
NOT_ABOUT_TESTS = {
    "project", "build-system", "dependency-groups", "name", "version", "description", "bin", "type",
    "main", "exports", "imports", "files", "dependencies", "devDependencies", "peerDependencies",
}  # fmt: skip
ASSERTION = re.compile(r"assert(?!\(?(True|true|1)\b)|expect|raises|should|\.fail|\bt\.")
MAX_SOURCE_BYTES = 2_000_000


@dataclass
class Changes:
    """Of tests and settings, between two commits."""

    # To undo the changes: these come back, and those go.
    restored: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    new_tests: list[str] = field(default_factory=list)
    # Those that have a say in how any test is judged.
    settings: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)

    def is_in_new_file(self, test: Test) -> bool:
        stems = (f".{path.rpartition('.')[0]}.".replace("/", ".") for path in self.new_tests)
        # The runner's top may be a folder of the repo.
        place = f".{test.place or test.name}.".replace("/", ".")
        return any(stem in place or stem.endswith(place) for stem in stems)


def changes(repo: str, base: str, commit: str, commands: list[str]) -> Changes:
    changed, found = objects.diff(repo, base, commit), Changes()
    # A check may change to a folder first.
    endings = tuple(f"/{name}" for name in _named_scripts(repo, base, commands))
    scripts = {path for path in changed if f"/{path}".endswith(endings)}
    relevant = {
        path: pair
        for path, pair in changed.items()
        if path in scripts or TESTS.search(path) or SETTINGS.search(path)
    }
    blobs = objects.describe(repo, (entry[1] for pair in relevant.values() for entry in pair if entry))
    texts = objects.read(
        repo, (oid for oid, kind, size in blobs.values() if kind == "blob" and size < MAX_SOURCE_BYTES)
    )
    moved = git.paths(repo, "diff-tree", "-r", "-M", "--name-only", "--diff-filter=R", base, commit)
    for path, pair in relevant.items():
        old, new = (texts.get(entry[1], b"").decode(errors="replace") if entry else "" for entry in pair)
        if pair[0] and pair[1] and has_same_settings(path, old, new):
            continue
        if pair[0]:
            found.restored.append(path)
        elif path in moved or (SETTINGS.search(path) and not has_same_settings(path, "", new)):
            found.removed.append(path)
        else:
            found.new_tests.append(path)
        if path.endswith("conftest.py"):
            is_setting = any(map(INTRUSIVE.search, set(new.split("\n")) ^ set(old.split("\n"))))
        else:
            is_setting = bool(SETTINGS.search(path)) or (path in scripts and not TESTS.search(path))
        if is_setting and path not in found.new_tests:
            found.settings.append(path)
        if old:
            found.before.append(old)
        if new:
            found.after.append(new)
    return found


class Bodies:
    """The lines of each test, found by its name and by indentation, so that it works for most languages."""

    def __init__(self, sources: list[str]) -> None:
        self.starts: dict[str, list[tuple[list[str], int, int]]] = {}
        for lines in (source.split("\n") for source in sources):
            for at, line in enumerate(lines):
                for match in _TITLE.finditer(line[:500]):
                    self.starts.setdefault(match[1] or match[3], []).append((lines, at, match.end()))

    def of(self, test: Test) -> list[list[str]]:
        """One for each test that has the name. jest and vitest put the names of its suites first."""
        words = test.name.split(" ")
        names = [test.name, test.function[1], *(" ".join(words[at:]) for at in range(1, len(words)))]
        return [_body(*start) for start in next(filter(None, map(self.starts.get, names)), [])]

    def asserting(self, test: Test) -> int:
        """How many of them assert, themselves or through a function of the same files."""

        def helpers(body: list[str]) -> list[str]:
            called = (name for line in body for name in re.findall(r"(\w+)\(", line))
            return [line for name in called for start in self.starts.get(name, []) for line in _body(*start)]

        return sum(any(map(ASSERTION.search, body + helpers(body))) for body in self.of(test))


_LAYOUT = re.compile(r"[(),;]")
_TITLE = re.compile(r"""\b(?:def|func|fn|void|fun)\s+(\w+)|\b(?:it|test)(?:\.\w+)?\s*\(?\s*(["'`])(.+?)\2""")


def says_all(old: list[str], new: list[str]) -> bool:
    """However a formatter has wrapped the lines."""
    whole = _LAYOUT.sub("", "".join(new))
    return all(_LAYOUT.sub("", line) in whole for line in old)


def _body(lines: list[str], start: int, column: int) -> list[str]:
    depth, end = len(lines[start]) - len(lines[start].lstrip()), start + 1
    while end < len(lines) and (not lines[end][: depth + 1].strip() or lines[end].lstrip().startswith("):")):
        end += 1
    # What follows the name, without the parameters, which a move into a class changes.
    rest = re.sub(r"^\([^)]*\)|^\($", "", lines[start][column:])
    plain = ("".join(line.split()).replace("'", '"').rstrip(";,") for line in (rest, *lines[start + 1 : end]))
    return [line for line in plain if re.search(r"\w", line) and not line.startswith(("#", "//"))]


def _named_scripts(repo: str, base: str, commands: list[str]) -> set[str]:
    """Files that a check runs, itself or through the base's package.json or Makefile."""
    indirect = (
        git.ask(repo, "cat-file", "blob", f"{base}:{name}") or "" for name in ("package.json", "Makefile")
    )
    words = re.findall(r"[\w./-]+", " ".join([*commands, *indirect]))
    return {word.removeprefix("./") for word in words if RUNNER_SCRIPT.search(word)}


def has_same_settings(path: str, old: str, new: str) -> bool:
    if not path.endswith(("pyproject.toml", "package.json")):
        return False
    try:
        sides = [
            tomllib.loads(text) if path.endswith(".toml") else json.loads(text or "{}") for text in (old, new)
        ]
        first, second = (
            {key: value for key, value in side.items() if key not in NOT_ABOUT_TESTS} for side in sides
        )
    except (ValueError, AttributeError):
        return False
    return first == second
