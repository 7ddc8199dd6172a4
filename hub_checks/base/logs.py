"""Logs that rotate."""

import os

from . import files

MAX_BYTES = 1_000_000


def append(path: str, text: str) -> None:
    """A full log becomes PATH.1, in place of the one before."""
    try:
        if os.path.getsize(path) > MAX_BYTES:
            os.replace(path, f"{path}.1")
    except FileNotFoundError:
        pass  # It is new, or another writer has just rotated it.
    files.append(path, text)
