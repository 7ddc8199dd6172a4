"""What a command would do beyond this machine, going by its shape."""

from __future__ import annotations

from . import outward, programs
from .command import Command


def changes(command: Command) -> bool:
    """Whether it would change something in a service, a database or on another machine."""
    tables = (programs.DESTRUCTIVE, programs.OUTWARD)
    return any(outward._is_listed(command, table) for table in tables) or outward._sends(command)
