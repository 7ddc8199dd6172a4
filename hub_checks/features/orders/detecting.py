"""Telling from a checkout's files how its people run the tests."""

import json
import os
import re
import shutil
from collections.abc import Iterator

from hub_checks.base import files, git
from hub_checks.model.notes.code_commands import Commands

from . import libraries, venvs

PYTHON_TEST = re.compile(r"(.*/)?(test[^/]*|[^/]*_test)\.py")
# The first whose file is at the top decides.
BY_FILE = {
    "go.mod": "go test ./...",
    "Cargo.toml": "cargo test",
    "gradlew": "./gradlew test",
    "mvnw": "./mvnw -B test",
    "pom.xml": "mvn -B test",
    "build.gradle": "gradle test",
    "build.gradle.kts": "gradle test",
}


def commands(checkout: str) -> Commands:
    """The test command is empty if nothing tells of one."""
    test = next(_candidates(checkout), "")
    return Commands(
        test, "poetry install" if test.startswith("poetry ") else libraries.install_command(checkout)
    )


def _candidates(top: str) -> Iterator[str]:
    """Test commands, the likeliest first."""
    tracked, names = git.paths(top, "ls-files"), set(files.list_names(top))
    if "CMakeLists.txt" in names and re.search(r"enable_testing|CTest", _text(top, "CMakeLists.txt"), re.I):
        yield "cmake -B build && cmake --build build && ctest --test-dir build"
    makefile = "".join(
        _text(top, name) for name in ("GNUmakefile", "Makefile", "makefile") if name in tracked
    )
    if re.search(r"^test *:(?!=)", makefile, re.MULTILINE):
        yield "make test"
    if "Cargo.toml" in names and re.search(r"^\[workspace\]", _text(top, "Cargo.toml"), re.MULTILINE):
        yield "cargo test --workspace"
    yield from (command for name, command in BY_FILE.items() if name in names)
    has_python_tests = any(map(PYTHON_TEST.fullmatch, tracked))
    if has_python_tests and names & {"pyproject.toml", "setup.py", "manage.py", "tox.ini"}:
        yield _python(top, names)
    if ".rspec" in names or any(path.endswith("_spec.rb") for path in tracked):
        yield "bundle exec rspec" if "Gemfile" in names else "rspec"
    if names & {"phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml"}:
        yield "vendor/bin/phpunit" if "composer.json" in names else "phpunit"
    if _has_test_script(top):
        manager = libraries.install_command(top).partition(" ")[0]
        yield {"pnpm": "pnpm test", "yarn": "yarn test", "bun": "bun run test"}.get(manager, "npm test")
    if has_python_tests:
        yield _python(top, names)
    if any(re.fullmatch(r"t/.*\.t", path) for path in tracked):
        yield "prove -lr t"
    if any(name.endswith(".tf") for name in names):
        yield "terraform init -backend=false && terraform validate"


def _python(top: str, names: set[str]) -> str:
    settings = "".join(_text(top, name) for name in ("pyproject.toml", "setup.cfg", "tox.ini"))
    tools = {tool for venv in venvs.NAMES for tool in files.list_names(f"{top}/{venv}/bin")}
    if "pytest" in tools:
        return "pytest"
    if "manage.py" in names and "pytest" not in settings:
        return "python manage.py test"
    if "uv.lock" in names and "pytest" in settings and shutil.which("uv"):
        return "uv run pytest"
    if "poetry.lock" in names and "pytest" in settings and shutil.which("poetry"):
        return "poetry run pytest"
    if names & {"tox.ini", "tox.toml"} or "[tool.tox" in settings:
        return "tox -e py"
    search = ("grep", "--quiet", "-E", r"^(import|from) unittest( |$)", "--", "*test*.py")
    has_unittest = not git.attempt(top, *search, env={"GIT_LITERAL_PATHSPECS": "0"}).returncode
    if not has_unittest or "pytest" in settings or names & {"pytest.ini", "conftest.py"}:
        return "pytest"
    # unittest looks only into packages.
    is_plain_folder = "tests" in names and not os.path.exists(f"{top}/tests/__init__.py")
    return "python3 -m unittest discover -s tests" if is_plain_folder else "python3 -m unittest"


def _has_test_script(top: str) -> bool:
    try:
        return "no test specified" not in json.loads(_text(top, "package.json"))["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def _text(top: str, name: str) -> str:
    try:
        return files.read_text(f"{top}/{name}")
    except (FileNotFoundError, files.Unreadable):
        return ""
