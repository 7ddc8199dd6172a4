"""Which changed files are tests or their runner's settings."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field

from hub_checks.base import git, objects

TESTS = re.compile(
    r"(^|/)(tests?|__tests__|specs?|testdata|fixtures|golden|__(snapshots|mocks|fixtures)__|e2e)/"
    r"|(^|/)(test[_-][^/]*|tests?\.\w+|[^/]*[._-](test|spec)\.\w+|[^/]*Tests?\.\w+)$"
)
SETTINGS = re.compile(
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml|noxfile\.py|\.coveragerc"
    r"|(site|user)customize\.py|package\.json|\.npmrc|\.mocharc\.\w+|(jest|vite|vitest|playwright|ava)\.(config|setup)\.\w+"
    r"|hatch\.toml|tox\.toml|(GNU)?[Mm]akefile|[Jj]ustfile|\.rspec|phpunit\.xml(\.dist)?|\.?ruff\.toml|mypy\.ini)$"
    r"|(^|/)(\.(flake8|pylintrc|shellcheckrc|(eslint|prettier|markdownlint)?ignore)|\.?clippy\.toml|biome\.jsonc?"
    r"|\.(eslintrc|prettierrc|golangci|rubocop|rubocop_todo|tflint|markdownlint|yamllint)(\.\w+)?|eslint\.config\.\w+)$"
    # These would be imported in place of the runner itself.
    r"|^(src/)?_?(pytest|unittest|pluggy)(\.py$|/)|(^|/)[^/]*\.(dist|egg)-info/"
)
# What lets a conftest.py act on a test that did not ask for it.
INTRUSIVE = re.compile(r"\bpytest_\w+|autouse|^\w+\.[\w.]+ *=|^setattr|\.start\(\)")
RUNNER_SCRIPT = re.compile(r"\.(sh|bash)$|test|check|lint|verify|(^|/)\.?ci\b", re.IGNORECASE)
# An interpreter, a wrapper, a keyword, a variable or a number, after which the program is still to come.
RUNS_NEXT_WORD = re.compile(
    r"(\S*/)?((ba|z|da)?sh|python[\d.]*|node|tsx|ts-node|deno|bun|ruby|perl|php|env|npx|uv|poetry)"
    r"|bundle|timeout|run|exec|source|time|if|then|else|do|[.!{]|\w+=.*|\$[({]?\w+}?|\d+\w?"
)
ONLY_PARSES = re.compile(r"[\s@]*((ba|z|da)?sh +-n|(node|ruby|perl) +(-w?c|--check)|php +-l) ")
# What a project changes all the time, with no effect on how its tests are judged.
NOT_ABOUT_TESTS = {
    "project", "build-system", "dependency-groups", "name", "version", "description", "bin", "type",
    "main", "exports", "imports", "files", "dependencies", "devDependencies", "peerDependencies",
}  # fmt: skip
BUILT_FILE = re.compile(r"\S+\.(c|cc|cpp|cxx|h|hpp|o)")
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
    return found


def _named_scripts(repo: str, base: str, commands: list[str]) -> set[str]:
    """Files that a check runs, itself or through the base's package.json or Makefile."""
    package, makefile = (
        git.ask(repo, "cat-file", "blob", f"{base}:{name}") or "" for name in ("package.json", "Makefile")
    )
    try:
        scripts = [str(script) for script in json.loads(package)["scripts"].values()]
    except (ValueError, LookupError, TypeError, AttributeError):
        scripts = []
    recipes = [line for line in makefile.split("\n") if line.startswith("\t")]
    words = (word for command in (*commands, *scripts, *recipes) for word in programs(command))
    return {word.removeprefix("./") for word in words if RUNNER_SCRIPT.search(word)}


def programs(command: str) -> Iterator[str]:
    """The words that a shell line runs, as opposed to the files that it passes to them."""
    for part in re.split(r"[;&|\n`]|\((?!\w+\))", command):
        if ONLY_PARSES.match(part):
            continue
        for word in (word.strip("@\"')") for word in part.split()):
            if word and not word.startswith("-") and not RUNS_NEXT_WORD.fullmatch(word):
                yield word
                break


def has_same_settings(path: str, old: str, new: str) -> bool:
    """Whether an edit of a file of settings leaves the tests to be judged as they were."""
    if path.lower().endswith("makefile"):
        before, after = (text.replace("\\\n", " ").split() for text in (old, new))
        return before == [word for word in after if word in before or not BUILT_FILE.fullmatch(word)]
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
