"""pytest and unittest: making every Python that a check starts load startup/."""

import ast
import glob
import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterator
from urllib.parse import quote

from hub_checks.base import files

from ..named_paths import with_full_paths
from ..venvs import is_python_script, sites
from . import junit
from .request import Request, text_of
from .results import Report

USUAL_TOOLS = ("python", "python3", "pytest", "coverage", *(f"python3.{minor}" for minor in range(8, 20)))
THROUGH_TOX = ("PYTEST_ADDOPTS", "PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "HUB_*")
# Where tox.ini, tox.toml and pyproject.toml keep the settings of every environment.
TOX_TABLES = ("testenv", "env_run_base", "tool.tox.env_run_base")
# pytest writes this only where startup/ was not loaded.
SPARE_REPORT = "pytest.junit"


def arrange(request: Request) -> None:
    options = [f"--junitxml={request.reports}/{SPARE_REPORT}", "--continue-on-collection-errors"]
    request.env |= {
        "PYTHONPATH": request.startup,
        "PYTEST_ADDOPTS": shlex.join(options),
        "TOX_OVERRIDE": ";".join(f"{table}.pass_env+={name}" for table in TOX_TABLES for name in THROUGH_TOX),
        "TOX_TESTENV_PASSENV": " ".join(THROUGH_TOX),
        # Files are swapped between runs, faster than Python's cache would notice.
        "PYTHONDONTWRITEBYTECODE": "1",
        # `uv venv` would otherwise stop at the venv that the copy was lent.
        "UV_VENV_CLEAR": "1",
        # Whatever a check installs goes with the copy.
        "PIP_REQUIRE_VIRTUALENV": "1",
        "POETRY_VIRTUALENVS_IN_PROJECT": "true",
        "PIPENV_VENV_IN_PROJECT": "1",
    }
    _outlast_a_new_python_path(request)
    watched = _watched(request).items()
    if rows := [f"{first} {last} {request.top}/{path}\n" for path, spans in watched for first, last in spans]:
        files.write_atomic(f"{request.reports}/statements", "".join(rows))
        request.env["HUB_WATCHED"] = "1"


def read(request: Request, output: str) -> Iterator[Report]:
    if (results := junit.results_in(request, f"{request.reports}/{SPARE_REPORT}")) is not None:
        doubt = "it may have tested another checkout's code; name its tool as .venv/bin/pytest or pytest"
        yield Report("pytest", results, doubt if _names_an_install(request) else "")


def missed(request: Request) -> dict[str, set[int]]:
    """The first watched line of each statement that did not run."""
    ran = {line for path in request.written("python.lines") for line in text_of(path).splitlines()}
    has_reported = request.written("pytest.*.events") or request.written("unittest.*.events")
    if not has_reported or request.written(SPARE_REPORT):
        return {}
    return {
        path: {
            min(line for line in request.cover[path] if first <= line <= last)
            for first, last in spans
            if f"{first} {request.top}/{path}" not in ran
        }
        for path, spans in _watched(request).items()
        if f"unmeasured {request.top}/{path}" not in ran
    }


def _outlast_a_new_python_path(request: Request) -> None:
    """Wrap the tools on PATH, and those named by full path, so that they put startup/ back."""
    setting = f"PYTHONPATH={shlex.quote(request.startup)}${{PYTHONPATH:+:$PYTHONPATH}}"
    for name in {*USUAL_TOOLS, *re.findall(r"[\w.-]+", request.command)}:
        if (real := request.which(name)) and _starts_python(real):
            request.shim(name, f'{setting} exec {shlex.quote(real)} "$@"')
    tools = filter(_starts_python, re.findall(r"(?<![\w.])/[\w./+@-]+", with_full_paths(request.command)))
    lines = (f'function {tool} {{ {setting} command {tool} "$@"; }}\n' for tool in tools)
    request.env["BASH_ENV"] = f"{request.reports}/tools.bash"
    files.write_atomic(request.env["BASH_ENV"], "".join(lines))


def _starts_python(path: str) -> bool:
    return bool(shutil.which(path)) and (os.path.basename(path) in USUAL_TOOLS or is_python_script(path))


def _names_an_install(request: Request) -> bool:
    """Whether the command gives the full path of a tool beside which the checkout is installed."""
    command = with_full_paths(request.command)
    tools = re.findall(r"""["'](/[^"']*)/bin/|(?<![\w.])(/[^\s"':=]*)/bin/""", command)
    notes = (
        note
        for prefixes in tools
        for site in sites("".join(prefixes))
        for note in glob.glob(f"{glob.escape(site)}/*.dist-info/direct_url.json")
    )
    return any(
        re.search(f'"file://{re.escape(quote(request.checkout))}["/]', text_of(note)) for note in notes
    )


def _watched(request: Request) -> dict[str, list[tuple[int, int]]]:
    """The first and last line of each statement that has a line to watch. A block's body counts apart."""
    found = {}
    for path, lines in request.cover.items():
        if path.endswith(".py") and path.isprintable():
            try:
                tree = ast.parse(files.read_bytes(f"{request.top}/{path}"))
            except (OSError, SyntaxError, ValueError, RecursionError, files.Unreadable):
                continue
            found[path] = list(_spans(tree, lines))
    return found


def _spans(parent: ast.AST, lines: Collection[int]) -> Iterator[tuple[int, int]]:
    for node in ast.iter_child_nodes(parent):
        if isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test):
            continue
        if isinstance(node, ast.stmt) and _is_executed(node):
            body = node.cases[0].body if isinstance(node, ast.Match) else getattr(node, "body", None)
            last = max(body[0].lineno - 1, node.lineno) if body else node.end_lineno or node.lineno
            if any(line in lines for line in range(node.lineno, last + 1)):
                yield node.lineno, last
        if not isinstance(node, ast.expr):
            yield from _spans(node, lines)


def _is_executed(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr):
        return not isinstance(node.value, ast.Constant)
    if isinstance(node, ast.ImportFrom):
        return node.module != "__future__"
    if isinstance(node, ast.AnnAssign):
        return node.value is not None
    return not isinstance(node, ast.Global | ast.Nonlocal | ast.Try | ast.Pass)
