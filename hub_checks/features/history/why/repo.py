"""What git knows of a line or a commit. Nothing here writes to the repo, or makes it fetch."""

import os
import re
import time
from typing import NamedTuple

from hub_checks.base import files, git, processes
from hub_checks.base.errors import HubError, UnknownError

LARGEST_FILE = 2_000_000
HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class Commit(NamedTuple):
    """A commit, or with no `id` the work that is not committed yet."""

    id: str
    parent: str
    authored: float
    committed: float
    subject: str


class Change(NamedTuple):
    """What a commit did to one file."""

    commit: Commit
    path: str
    old_path: str


class Origin(NamedTuple):
    """The change that brought a line, and the line's place in it, counted from 0."""

    change: Change
    line: int


class Repo:
    def __init__(self, top: str) -> None:
        self.top = top
        self._commits: dict[str, Commit | None] = {}

    def commit(self, revision: str) -> Commit | None:
        if revision not in self._commits:
            name = self._ask("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
            form = "--format=%H%x00%P%x00%at%x00%ct%x00%s"
            shown = self._ask("rev-list", "-1", "--no-commit-header", form, name, "--") if name else ""
            self._commits[revision] = _commit(*shown.split("\0", 4)) if shown else None
        return self._commits[revision]

    def uncommitted(self) -> Commit:
        head = self.commit("HEAD")
        return Commit("", head.id if head else "", time.time(), time.time(), "")

    def text(self, commit: str, path: str) -> str:
        """A file at a commit. Empty if it is not there, too large or binary."""
        listed = self._ask("ls-tree", commit, "--", path).split() if commit else []
        if listed[1:2] != ["blob"] or int(self._read("cat-file", "-s", listed[2])) > LARGEST_FILE:
            return ""
        return _decoded(self._read("cat-file", "blob", listed[2]))

    def working_text(self, path: str) -> str:
        try:
            return _decoded(files.read_bytes(os.path.join(self.top, path), limit=LARGEST_FILE))
        except FileNotFoundError:
            return ""
        except files.Unreadable as error:
            raise HubError(f"{error.path} {error.problem}") from None

    def after(self, change: Change) -> str:
        return (
            self.text(change.commit.id, change.path) if change.commit.id else self.working_text(change.path)
        )

    def origins(self, path: str, lines: range, revision: str = "") -> dict[int, Origin]:
        """Where each of these lines came from. Without `revision`, they are the working file's."""
        # Looking for moved lines would take a line that resembles an older one for that one.
        options = [
            "--line-porcelain",
            "-w",
            "--no-textconv",
            "--ignore-revs-file=",
            f"-L{lines.start + 1},{lines.stop}",
        ]
        result = git.attempt(
            self.top, "blame", *options, *filter(None, [revision]), "--", path, env=git.OFFLINE
        )
        uncommitted, found = self.uncommitted(), {}
        if result.returncode:
            if self._ask("ls-tree", "--name-only", revision or "HEAD", "--", path):
                raise UnknownError(f"git cannot trace {path}", processes.complaint(result))
            return {line: Origin(Change(uncommitted, path, path), line) for line in lines}
        for block in re.split(r"\n\t.*\n", os.fsdecode(result.stdout))[:-1]:
            first, *rest = block.split("\n")
            commit_id, then, now = first.split()[:3]
            fields = dict(line.partition(" ")[::2] for line in rest)
            name = _unquoted(fields["filename"])
            parent, _, old_name = fields.get("previous", "").partition(" ")
            commit = uncommitted
            if commit_id.strip("0"):
                times = fields["author-time"], fields["committer-time"]
                commit = _commit(commit_id, parent, *times, fields["summary"])
            found[int(now) - 1] = Origin(Change(commit, name, _unquoted(old_name) or name), int(then) - 1)
        return found

    def changes(self, commit: Commit) -> list[Change]:
        """The files that a commit changed. A merge is compared with its first parent."""
        sides = (commit.parent, commit.id) if commit.parent else ("--root", commit.id)
        listed = self._read("diff-tree", "-r", "-z", "-M", "--no-commit-id", "--name-status", *sides)
        words = iter(os.fsdecode(listed).split("\0"))
        found = []
        for status in filter(None, words):
            old = next(words)
            found.append(Change(commit, next(words) if status[0] == "R" else old, old))
        return found

    def changed_lines(self, change: Change) -> tuple[list[int], list[int]]:
        """The lines that it removed and those that it added, where the file is there on both sides."""
        sides = f"{change.commit.parent}:{change.old_path}", f"{change.commit.id}:{change.path}"
        diff = self._ask(
            "diff", "-U0", "--inter-hunk-context=0", "-w", "--no-ext-diff", "--no-textconv", *sides
        )
        removed, added = list[int](), list[int]()
        for old, old_count, new, new_count in HUNK.findall(diff):
            removed += range(int(old) - 1, int(old) - 1 + int(old_count or 1))
            added += range(int(new) - 1, int(new) - 1 + int(new_count or 1))
        return removed, added

    def last_changed_before(self, change: Change) -> float:
        """When the file had last been committed. An edit from before then may be part of that commit."""
        if not change.commit.parent:
            return 0
        return int(
            self._ask("rev-list", "-1", "--timestamp", change.commit.parent, "--", change.old_path).partition(
                " "
            )[0]
            or 0
        )

    def _read(self, *args: str) -> bytes:
        result = git.attempt(self.top, *args, env=git.OFFLINE)
        if result.returncode:
            raise UnknownError(f"git cannot read the history of {self.top}", processes.complaint(result))
        return result.stdout

    def _ask(self, *args: str) -> str:
        result = git.attempt(self.top, *args, env=git.OFFLINE)
        return "" if result.returncode else os.fsdecode(result.stdout).rstrip("\n")


def _commit(commit_id: str, parents: str, authored: str, committed: str, subject: str) -> Commit:
    readable = os.fsencode(subject).decode(errors="replace")
    return Commit(commit_id, parents.partition(" ")[0], int(authored or 0), int(committed or 0), readable)


def _decoded(data: bytes) -> str:
    return "" if b"\0" in data else data.decode("utf-8-sig", errors="replace")


def _unquoted(name: str) -> str:
    """A path as git prints one that has special characters."""
    if not name.startswith('"'):
        return name
    return os.fsdecode(os.fsencode(name[1:-1]).decode("unicode_escape").encode("latin-1"))
