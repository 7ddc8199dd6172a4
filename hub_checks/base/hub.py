"""One clone of a hub, and where it keeps things."""

from __future__ import annotations

import os

from . import files
from .git_dirs import git_dir
from .records.clone import IDENTITY, Identity
from .text import shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from .cache import Cache
    from .config import Loaded

ANSWERS = ".copier-answers.yml"
CONFIG, MAX_CONFIG_BYTES = "hub.yml", 100_000
FALSE_ALARMS = ".secrets-allow"
_OWN_ANSWERS = os.path.normpath(f"{__file__}/../../../../{ANSWERS}")
_ANSWERS_AT_START = files.signature(_OWN_ANSWERS)


class Hub:
    def __init__(self, root: str) -> None:
        self.root = root
        self.git_dir = git_dir(root)
        self.config: Loaded | None = None
        self.caches: dict[str, Cache] = {}
        # The indexes of a hub that cannot be written to, by name.
        self.index_copies: dict[str, Connection] = {}

    def path(self, *parts: str) -> str:
        return os.path.join(self.root, *parts)

    def local(self, *parts: str) -> str:
        """A place for what is safe to delete."""
        return self.path(".local", *parts)

    def records(self, *parts: str) -> str:
        """A place for this clone's own records, which `git clean` leaves alone."""
        if self.git_dir is None:
            return self.local("kept", *parts)
        return os.path.join(self.git_dir, "hub", *parts)

    def lock(self, name: str, wait: bool = True, to_read: bool = False) -> files.Lock:
        return files.Lock(self.records("locks", name), wait, to_read)

    def command(self, name: str, from_root: bool = False) -> str:
        """How to type one of the hub's commands."""
        return f"bin/{name}" if from_root else shell_word(self.path("bin", name))

    def clone_id(self) -> str:
        """Names this clone's journal files. A move keeps the folder's inode; a copy does not."""
        stored, inode = IDENTITY.at(self), os.stat(self.root).st_ino
        if (identity := stored.read()) is None or identity.inode != inode:
            with stored.lock():
                if (identity := stored.read()) is None or identity.inode != inode:
                    stored.write(identity := Identity(os.urandom(4).hex(), inode))
        return identity.id


def is_runtime_replaced() -> bool:
    """Whether this process, such as a tool server, has outlived an update, and so runs old code."""
    return files.signature(_OWN_ANSWERS) != _ANSWERS_AT_START


def enclosing_hub(directory: str) -> str | None:
    while not os.path.isfile(os.path.join(directory, ".hub", "run.py")):
        if directory == os.path.dirname(directory):
            return None
        directory = os.path.dirname(directory)
    return directory
