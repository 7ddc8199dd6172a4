"""The changes between two commits, and the lines of them that can take a comment."""

import re

from msgspec import Struct

from .api import Api, Blocked, shaped
from .pulls import Pull

MOST_FILES = 300
HUNK = re.compile(r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")


class File(Struct):
    filename: str
    status: str
    # GitHub gives none for a binary or very large file.
    patch: str = ""

    def shows(self, side: str, line: int) -> bool:
        spans = (hunk[:2] if side == "LEFT" else hunk[2:] for hunk in HUNK.findall(self.patch))
        return any(0 <= line - int(start) < int(count or 1) for start, count in spans)


class Comparison(Struct):
    status: str
    files: list[File] = []


def whole(api: Api, pull: Pull) -> list[File]:
    if found := _compare(api, pull, pull.base):
        return found.files
    raise Blocked(f"GitHub has no diff for {pull.ref}")


def since(api: Api, pull: Pull, commit: str) -> list[File] | None:
    """The files that changed since `commit`.

    None once a force-push has taken that commit out of the branch.
    """
    found = _compare(api, pull, commit)
    return found.files if found and found.status == "ahead" else None


def _compare(api: Api, pull: Pull, base: str) -> Comparison | None:
    """By commit, so that a push meanwhile cannot change what is read."""
    reply = api.request(f"repos/{pull.ref.repo}/compare/{base}...{pull.head}")
    if reply.status not in (200, 404):
        raise Blocked(reply.problem())
    return shaped(reply.body, Comparison) if reply.status == 200 else None
