"""A folder for git objects that must stay out of the hub's own repo."""

import os
import shutil
from collections.abc import Iterable

from . import files, git
from .git_dirs import common_dir
from .hub import Hub
from .processes import Finished

# Whatever the user's config says, such a fetch changes no ref.
ONLY_OBJECTS = (
    "--quiet", "--refmap=", "--no-tags", "--no-prune", "--no-prune-tags",
    "--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules",
)  # fmt: skip


class ScratchObjects:
    """A store for objects that the hub must not keep.

    Git run through it reads the hub's objects too, and writes only here. Hold a lock while using it.
    """

    def __init__(self, hub: Hub, name: str, seconds: float) -> None:
        self.root, self.directory, self.seconds = hub.root, hub.local(name), seconds
        self.env = {"GIT_OBJECT_DIRECTORY": self.directory, **git.identity()}
        self.remove()
        files.write_atomic(f"{self.directory}/info/alternates", f"{common_dir(str(hub.git_dir))}/objects\n")

    def attempt(self, *args: str, stdin: bytes = b"") -> Finished:
        return git.attempt(self.root, *args, env=self.env, stdin=stdin, timeout=self.seconds)

    def run(self, *args: str, stdin: bytes = b"") -> str:
        return git.run(self.root, *args, env=self.env, stdin=stdin)

    def fetch(self, place: str, refs: Iterable[str]) -> Finished:
        """Fetch what the refs reach from a remote's name or a URL."""
        return self.attempt("fetch", *ONLY_OBJECTS, "--stdin", "--", place, stdin=lines(refs))

    def remove(self) -> None:
        shutil.rmtree(self.directory, ignore_errors=True)


def lines(names: Iterable[str]) -> bytes:
    """Names as git reads them from standard input."""
    return os.fsencode("".join(f"{name}\n" for name in names))
