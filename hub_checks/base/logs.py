"""Logs that rotate, and the log of unexpected failures."""

import os
import sys
import time

from . import files
from .errors import NOT_SET_UP, explain

MAX_BYTES = 1_000_000


def append(path: str, text: str) -> None:
    """A full log becomes PATH.1, in place of the one before."""
    try:
        if os.path.getsize(path) > MAX_BYTES:
            os.replace(path, f"{path}.1")
    except FileNotFoundError:
        pass  # It is new, or another writer has just rotated it.
    files.append(path, text)


def log_crash(root: str, log_name: str) -> str:
    """Save the exception being handled, and return one line about it."""
    import traceback

    if isinstance(sys.exception(), ImportError) and not os.path.isdir(os.path.join(root, ".local", "venv")):
        return NOT_SET_UP
    path = os.path.join(root, ".local", "logs", log_name)
    try:
        append(path, f"{time.strftime('%Y-%m-%d %H:%M:%S')}\n{traceback.format_exc()}\n")
    except OSError as error:
        return f"internal error, which cannot be logged: {explain(error)}"
    return f"internal error; the details are in {path}"
