"""The door in a folder's walls, through which `bin/hub` has its command run outside them.

A door is a folder of named pipes, since the clients' own sandboxes allow no sockets. A caller makes a folder
there with its request and STREAMS, and writes that folder's name to the BELL. Whoever keeps the door answers
on END: first with TAKEN, and at last with the exit code.
"""

import os

BELL, REQUEST, END, TAKEN = "bell", "request", "end", b"+"
STREAMS = ("in", "out", "errors")
# The variable that holds the door's path, inside the walls.
VARIABLE = "AGENT_WALLS"
# These need the caller's own terminal or files, or start its programs. So they run inside.
RUN_INSIDE = ("secret", "remote", "scan", "browser", "completion", "help", "--help", "-h", "--version", "")


def all_doors(root: str) -> str:
    return f"{root}/.local/doors"


def new(root: str) -> str:
    """A path for another door."""
    return f"{all_doors(root)}/{os.urandom(6).hex()}"


def sign(root: str) -> str:
    """An empty folder that all walls show."""
    return f"{all_doors(root)}/sign"


def outside(root: str) -> str:
    """An empty folder beside it that they hide. Make it first."""
    return f"{all_doors(root)}/outside"


def is_inside(root: str) -> bool:
    """Whether this process is inside walls of this hub, whatever became of its variables."""
    return os.path.isdir(sign(root)) and not _can_open(outside(root))


def _can_open(path: str) -> bool:
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError:
        return False
    return True


def pack(cwd: str, parent: int, words: list[str]) -> bytes:
    variables = [f"{name}={value}" for name, value in os.environ.items()]
    return os.fsencode("\0".join([cwd, str(parent), str(len(words)), *words, *variables]))


def unpack(request: bytes) -> tuple[str, int, list[str], dict[str, str]]:
    """What `pack` was given, and the caller's variables. Raises ValueError."""
    cwd, parent, count, *rest = os.fsdecode(request).split("\0")
    variables = (pair.partition("=") for pair in rest[int(count) :])
    return cwd, int(parent), rest[: int(count)], {name: value for name, _, value in variables}
