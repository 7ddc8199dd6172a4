"""Which files a checkpoint saves: all, except ignored ones that can be rebuilt or that are large."""

import os
import stat

from hub_checks.base.git_dirs import git_dir
from hub_checks.model import rebuildable

from . import repo_calls

# An entry is saved, saved although git ignores it, left out as rebuildable, or left out as too large.
PLAIN, IGNORED, REBUILT, LARGE = "plain", "ignored", "rebuilt", "large"
MOST_BYTES, MOST_IGNORED_BYTES = 50_000_000, 2_000_000
MOST_IN_IGNORED_FOLDER, MOST_IGNORED_FOLDER_BYTES = 300, 10_000_000

# People keep work in these too, so they are saved while they are small.
OFTEN_REBUILT = (b"tmp", b"temp", b"out", b"bin", b"log", b"logs", b"cache", b"vendor", b"deps")


class Sorter:
    """It asks git what is ignored only when that decides something, and then once for each repo."""

    def __init__(self, top: bytes, deadline: float) -> None:
        self.top, self.deadline = top, deadline
        self._ignored: dict[bytes, set[bytes] | None] = {}

    def of_file(self, path: bytes, status: os.stat_result, is_in_ignored: bool) -> str:
        if not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
            return REBUILT
        is_output, is_large = path.endswith(rebuildable.FILE_ENDINGS), status.st_size > MOST_IGNORED_BYTES
        if (is_output or is_large) and (is_in_ignored or self._is_ignored(path, is_output)):
            return REBUILT if is_output or rebuildable.is_program(self.top + path) else LARGE
        return LARGE if status.st_size > MOST_BYTES else PLAIN

    def of_folder(self, path: bytes, is_in_ignored: bool) -> str:
        full = self.top + path
        if os.path.isfile(full + b"/.git") and "/worktrees/" in (git_dir(os.fsdecode(full)) or ""):
            return LARGE  # A linked worktree has checkpoints of its own.
        if not (is_in_ignored or self._is_ignored(path + b"/", rebuildable.is_folder(full, False))):
            return PLAIN
        if rebuildable.is_folder(full):
            return REBUILT
        if is_in_ignored or _is_small(full):
            return IGNORED
        return REBUILT if os.path.basename(path) in OFTEN_REBUILT else LARGE

    def _is_ignored(self, path: bytes, without_git: bool) -> bool:
        repo = repo_of(self.top, path)
        if repo not in self._ignored:
            self._ignored[repo] = repo_calls.ignored(os.fsdecode(self.top + repo), self.deadline)
        ignored = self._ignored[repo]
        return without_git if ignored is None else path[len(repo) :].lstrip(b"/") in ignored


def repo_of(top: bytes, path: bytes) -> bytes:
    """The submodule or inner repo that holds a path from the top. Empty for the checkout's own."""
    repo = os.path.dirname(path.rstrip(b"/"))
    while repo and not os.path.lexists(os.path.join(top, repo, b".git")):
        repo = os.path.dirname(repo)
    return repo


def _is_small(folder: bytes) -> bool:
    """Whether what it holds, apart from what can be rebuilt, is little enough to save."""
    waiting, count, size = [folder], 0, 0
    try:
        while waiting:
            with os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    count += 1
                    if not entry.is_dir(follow_symlinks=False):
                        own = entry.stat(follow_symlinks=False).st_size
                        size += own if own <= MOST_IGNORED_BYTES else 0
                    elif entry.name != b".git" and not rebuildable.is_folder(entry.path):
                        waiting.append(entry.path)
                    if count > MOST_IN_IGNORED_FOLDER or size > MOST_IGNORED_FOLDER_BYTES:
                        return False
    except OSError:
        return False
    return True
