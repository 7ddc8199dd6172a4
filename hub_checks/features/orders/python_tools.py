"""Making every Python that a check starts load startup/, without changing a letter of the check."""

import glob
import os
import re
import shlex
import shutil
import tempfile
from urllib.parse import quote

from hub_checks.base import files, processes
from hub_checks.base.errors import UnknownError

from .named_paths import with_full_paths

VENVS = (".venv", "venv")
USUAL_TOOLS = ("python", "python3", "pytest", "coverage", *(f"python3.{minor}" for minor in range(8, 20)))
# A script's first line, or its second where the interpreter's path is long or has a space.
PYTHON_SCRIPT = re.compile(rb"#![^\n]*python|#!/bin/sh\n'''exec' [^\n]*python")
MAKE_VENV = (
    "import site, sys, venv; venv.create(sys.argv[1], symlinks=True); print(ascii(site.getsitepackages()))"
)


def lend_venvs(repo: str, copy: str) -> None:
    """Give the copy venvs of its own, which see the libraries and tools of the checkout's.

    So `.venv/bin/pytest` works as it does by hand, and whatever a check installs stays in the copy.
    """
    for name in VENVS:
        theirs, ours = f"{repo}/{name}/bin", f"{copy}/{name}/bin"
        if os.path.isdir(theirs) and not os.path.lexists(f"{copy}/{name}"):
            files.append(f"{copy}/.git/info/exclude", f"/{name}/\n")
            if shutil.which("python", path=theirs):
                _make_venv(f"{theirs}/python", f"{copy}/{name}")
            for tool in set(files.list_names(theirs)) - set(files.list_names(ours)):
                real = f"{theirs}/{tool}"
                if shutil.which(real):
                    is_python = _is_python_script(real) and os.path.exists(f"{ours}/python")
                    _write_script(f"{ours}/{tool}", [f"{ours}/python", real] if is_python else [real])


def load_in_venvs(copy: str, startup: str) -> None:
    """A .pth file holds whatever PYTHONPATH says, and under -I too."""
    for site in (site for name in VENVS for site in _sites(f"{copy}/{name}")):
        if os.path.realpath(site).startswith(f"{copy}/"):
            files.write_atomic(f"{site}/hub-startup.pth", f"import sys; sys.path.insert(0, {startup!a})\n")


def wrap(command: str, search_path: str, startup: str) -> str:
    """A folder for the front of PATH, whose tools put `startup` back if a check sets PYTHONPATH."""
    wrappers = tempfile.mkdtemp(prefix=".bin-", dir=os.path.dirname(startup))
    for name in {*USUAL_TOOLS, *re.findall(r"[\w.-]+", command)}:
        if (real := shutil.which(name, path=search_path)) and _starts_python(real):
            _write_script(f"{wrappers}/{name}", [real], _putting_back(startup))
    return wrappers


def wrap_full_paths(command: str, startup: str) -> str:
    """A file for BASH_ENV that does the same for tools named by full path, with functions of those names."""
    tools = filter(_starts_python, re.findall(r"(?<![\w.])/[\w./+@-]+", with_full_paths(command)))
    lines = (f'function {tool} {{ {_putting_back(startup)}command {tool} "$@"; }}\n' for tool in tools)
    files.write_atomic(path := f"{startup}/tools.bash", "".join(lines))
    return path


def names_an_install_of(repo: str, command: str) -> bool:
    """Whether the command gives the full path of a tool beside which the checkout is installed."""
    tools = re.findall(r"""["'](/[^"']*)/bin/|(?<![\w.])(/[^\s"':=]*)/bin/""", with_full_paths(command))
    notes = (
        note
        for prefixes in tools
        for site in _sites("".join(prefixes))
        for note in glob.glob(f"{glob.escape(site)}/*.dist-info/direct_url.json")
    )
    return any(
        f"{files.read_record(note).get('url')}/".startswith(f"file://{quote(repo)}/") for note in notes
    )


def _make_venv(python: str, path: str) -> None:
    result = processes.run([python, "-I", "-c", MAKE_VENV, path])
    if result.returncode:
        raise UnknownError(f"{python} could not make a venv", processes.complaint(result))
    sites = result.stdout.decode(errors="replace").strip().rpartition("\n")[2]
    for site in _sites(path):
        files.write_atomic(f"{site}/hub-lent.pth", f"import site; list(map(site.addsitedir, {sites}))\n")


def _sites(prefix: str) -> list[str]:
    return glob.glob(f"{glob.escape(prefix)}/lib/*/site-packages")


def _putting_back(startup: str) -> str:
    return f"PYTHONPATH={shlex.quote(startup)}${{PYTHONPATH:+:$PYTHONPATH}} "


def _starts_python(path: str) -> bool:
    return bool(shutil.which(path)) and (os.path.basename(path) in USUAL_TOOLS or _is_python_script(path))


def _is_python_script(path: str) -> bool:
    try:
        return bool(PYTHON_SCRIPT.match(files.read_bytes(path, end=2000)))
    except files.Unreadable:
        return False


def _write_script(path: str, argv: list[str], setting: str = "") -> None:
    files.write_atomic(path, f'#!/bin/sh\n{setting}exec {shlex.join(argv)} "$@"\n', mode=0o700)
