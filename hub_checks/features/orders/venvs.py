"""Lending a checkout's Python libraries and tools to its clean copy."""

import glob
import os
import re
import shlex
import shutil
from urllib.parse import unquote

from hub_checks.base import files, processes
from hub_checks.base.errors import UnknownError

NAMES = (".venv", "venv")
# A script's first line, or its second where the interpreter's path is long or has a space.
PYTHON_SCRIPT = re.compile(rb"#![^\n]*python|#!/bin/sh\n'''exec' [^\n]*python")
MAKE_VENV = (
    "import site, sys, venv; venv.create(sys.argv[1], symlinks=True); print(ascii(site.getsitepackages()))"
)


def lend(theirs: str, ours: str) -> None:
    """Make a venv that sees the libraries and tools of another.

    So `.venv/bin/pytest` works as it does by hand, and whatever a check installs stays in the copy.
    """
    if shutil.which("python", path=f"{theirs}/bin"):
        _make(f"{theirs}/bin/python", ours)
    python = f"{ours}/bin/python"
    for tool in set(files.list_names(f"{theirs}/bin")) - set(files.list_names(f"{ours}/bin")):
        if shutil.which(real := f"{theirs}/bin/{tool}"):
            argv = [python, real] if is_python_script(real) and os.path.exists(python) else [real]
            files.write_atomic(f"{ours}/bin/{tool}", f'#!/bin/sh\nexec {shlex.join(argv)} "$@"\n', mode=0o700)


def load_at_start(venv: str, startup: str) -> None:
    """Have a venv of the copy load startup/. A .pth file holds whatever PYTHONPATH says, and under -I too."""
    for site in sites(venv):
        if os.path.realpath(site).startswith(f"{venv}/"):
            files.write_atomic(f"{site}/hub-startup.pth", f"import sys; sys.path.insert(0, {startup!a})\n")


def has_a_copy_from(venv: str, top: str) -> bool:
    """Whether a package from this folder is installed in it, and not as a link to its source."""
    notes = (note for site in sites(venv) for note in glob.glob(f"{glob.escape(site)}/*/direct_url.json"))
    texts = (unquote(files.read_text(note)) for note in notes)
    return any(f"file://{top}" in text and not re.search(r'"editable":\s*true', text) for text in texts)


def sites(prefix: str) -> list[str]:
    return glob.glob(f"{glob.escape(prefix)}/lib/*/site-packages")


def is_python_script(path: str) -> bool:
    try:
        return bool(PYTHON_SCRIPT.match(files.read_bytes(path, end=2000)))
    except files.Unreadable:
        return False


def _make(python: str, path: str) -> None:
    result = processes.run([python, "-I", "-c", MAKE_VENV, path])
    if result.returncode:
        raise UnknownError(f"{python} could not make a venv", processes.complaint(result))
    lent = result.stdout.decode(errors="replace").strip().rpartition("\n")[2]
    for site in sites(path):
        files.write_atomic(f"{site}/hub-lent.pth", f"import site; list(map(site.addsitedir, {lent}))\n")
