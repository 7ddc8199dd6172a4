"""Walls: the kernel keeps a process, and all that it starts, to some paths.

`plans` says which paths. The system's own program enforces that: bubblewrap, or Seatbelt on macOS.
"""

import os
import sys

from hub_checks.base import processes
from hub_checks.base.errors import UnknownError

from . import bubblewrap, seatbelt
from .rules import HIDDEN, Walls

MECHANISM = seatbelt if sys.platform == "darwin" else bubblewrap


class NoWalls(UnknownError):
    """This system cannot put up walls."""


def command(walls: Walls) -> list[str]:
    """The words that run whatever follows them inside the walls. Raises NoWalls."""
    places = (f"{folder}/{MECHANISM.PROGRAM}" for folder in os.get_exec_path() if os.path.isabs(folder))
    if program := next((place for place in places if os.access(place, os.X_OK)), None):
        return [program, *MECHANISM.arguments(walls)]
    raise NoWalls(
        f"this system has no walls, since {MECHANISM.PROGRAM} is missing", next_step=MECHANISM.HOW_TO_INSTALL
    )


def require() -> None:
    """Raise NoWalls unless a trial shows that walls go up here, and hide a file."""
    trial = Walls()
    trial.put(HIDDEN, [__file__])
    script = 'cat "$0" >/dev/null 2>&1 || echo hidden'
    result = processes.run([*command(trial), "/bin/sh", "-c", script, __file__], cwd="/")
    if result.stdout != b"hidden\n":
        cause = processes.complaint(result) if result.returncode else "they hid nothing in a trial"
        raise NoWalls("this system has no walls", cause, next_step=MECHANISM.advice())


def why_none() -> NoWalls | None:
    try:
        require()
    except NoWalls as error:
        return error
    return None
