"""Finding the folders in which anything has changed. It is most of the time that a checkpoint takes.

Whatever changes a file or a folder's listing also changes a `ctime`, which no program can set back.
"""

import os
import time
from os import lstat

from hub_checks.base.errors import UnknownError

# A folder's path, its own name "." and its entries' names, and the digest of their times.
Row = tuple[bytes, bytes, int]
SEPARATOR = b"/"
# With so many folders for each, another process saves more than it costs.
FOLDERS_A_PROCESS, MOST_PROCESSES = 250, 4


class TooSlow(UnknownError):
    def __init__(self) -> None:
        super().__init__("its files could not be read in time")


def digest(times: list[int]) -> int:
    return hash(tuple(times))


def changed_folders(top: bytes, rows: list[Row], deadline: float) -> list[bytes]:
    parts = min(len(rows) // FOLDERS_A_PROCESS, os.cpu_count() or 1, MOST_PROCESSES) or 1
    children = [(_start(top, rows[part::parts], deadline), rows[part::parts]) for part in range(1, parts)]
    found = _changed(top, rows[::parts], deadline)
    for child, share in children:
        answer = _answer(child)
        found += _changed(top, share, deadline) if answer is None else answer
    return found


def _changed(top: bytes, rows: list[Row], deadline: float) -> list[bytes]:
    found = []
    for path, names, known in rows:
        if time.monotonic() > deadline:
            raise TooSlow
        try:
            folder = os.open(top + path, os.O_RDONLY | os.O_DIRECTORY)
            try:
                times = [lstat(name, dir_fd=folder).st_ctime_ns for name in names.split(SEPARATOR)]
            finally:
                os.close(folder)
        except OSError:
            times = []
        if digest(times) != known:
            found.append(path)
    return found


def _start(top: bytes, rows: list[Row], deadline: float) -> tuple[int, int] | None:
    """A child that looks at these rows, and the pipe with its answer. None if there can be no child."""
    reading, writing = os.pipe()
    try:
        child = os.fork()
    except OSError:
        child = None
    if child == 0:
        try:
            with open(writing, "wb") as pipe:
                pipe.write(b"\0".join([*_changed(top, rows, deadline), b"done"]))
        finally:
            os._exit(0)
    os.close(writing)
    if child is None:
        os.close(reading)
        return None
    return child, reading


def _answer(started: tuple[int, int] | None) -> list[bytes] | None:
    if started is None:
        return None
    with open(started[1], "rb") as pipe:
        *found, ending = pipe.read().split(b"\0")
    return found if ending == b"done" else None
