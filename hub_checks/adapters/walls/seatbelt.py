"""Walls on macOS, through the system's sandbox-exec. They have not been run on a Mac."""

import os

from .rules import HIDDEN, READ, SCRATCH, WRITE, Walls

PROGRAM = "sandbox-exec"
HOW_TO_INSTALL = "put /usr/bin on PATH"
# The last rule that matches decides. Names and sizes stay readable, or no path could lead through a folder.
CLOSED = "(deny file-read-data file-write* (subpath {0}))"
RULES = {
    WRITE: "(allow file-read-data file-write* (subpath {0}))",
    READ: "(allow file-read-data (subpath {0})) (deny file-write* (subpath {0}))",
    HIDDEN: CLOSED + " (deny network-outbound (subpath {0}))",
}


def arguments(walls: Walls) -> list[str]:
    # Seatbelt cannot show another folder in one's place, so a scratch folder only loses its sockets.
    rules = RULES | {SCRATCH: "(deny network-outbound (subpath {0}))"}
    steps = {path: rules[access] for path, access in walls.in_force().items()}
    frozen = walls.frozen_entries()
    for entry in (entry for entries in frozen.values() for entry in entries):
        steps.setdefault(entry.path, rules[READ])
    steps |= dict.fromkeys(frozen, CLOSED + " (allow file-read-data (literal {0}))")
    lines = ["(version 1) (allow default) (deny file-write*)", rules[WRITE].format('"/dev"')]
    # Paths go as parameters, so that none is read as part of the profile.
    values = []
    for number, path in enumerate(sorted(filter(os.path.lexists, steps))):
        lines.append(steps[path].format(f'(param "P{number}")'))
        values += ["-D", f"P{number}={path}"]
    return ["-p", "\n".join(lines), *values, "--"]


def advice() -> str:
    return "macOS starts no sandbox inside another, so run it outside"
