"""Moving the hub's branch, index and files together. A move that was killed is finished by the next one."""

import contextlib
import glob
import os
import shutil
import time
from collections.abc import Iterator

from hub_checks.base import files, git, objects
from hub_checks.base.errors import HubError
from hub_checks.base.git_dirs import common_dir
from hub_checks.base.hub import Hub
from hub_checks.base.records.sync import MOVE, SETTLED_INDEX, Move, SettledIndex

from . import installed, work_tree
from .repo_state import Busy, Overlap, is_released, require_quiet

# Git holds these for milliseconds, unlike the index's lock, which stays while an editor is open.
BRIEF_LOCKS = ("HEAD.lock", "config.lock", "packed-refs.lock", "refs/**/*.lock", "reftable/*.lock")


@contextlib.contextmanager
def exclusive(hub: Hub, wait: bool = True) -> Iterator[None]:
    """The right to move the branch, after clearing up behind a holder that was killed."""
    if hub.git_dir is None:
        raise HubError("the hub is not a git repo yet", next_step="run bin/setup")
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(hub.lock("branch", wait))
        except BlockingIOError:
            raise Overlap("another sync is running") from None
        if os.path.exists(hub.records("holding")):
            _remove_abandoned_locks(hub, hub.git_dir)
        files.write_atomic(hub.records("holding"), "")
        stack.callback(files.remove, hub.records("holding"))
        require_quiet(hub)
        work_tree.collect_late_writes(hub)
        # Without the record, the files that did arrive merge as local edits.
        if intent := MOVE.at(hub).read():
            _carry_out(hub, intent)
        _settle_index(hub, hub.git_dir)
        yield


def move(hub: Hub, old: str | None, new: str, reason: str, with_files: bool) -> None:
    """Move the branch, inside `exclusive`. Entries that the user has staged are left as they are."""
    intent = Move(old, new, reason, with_files)
    MOVE.at(hub).write(intent)
    if not _carry_out(hub, intent):
        raise Busy("git is busy (someone else committed just now)")


def _carry_out(hub: Hub, intent: Move) -> bool:
    old, new = intent.old, intent.new
    changes = objects.diff(hub.root, old, new)
    # Files go first: a branch that is ahead of its files would have the next commit undo the difference.
    if intent.with_files and git.head(hub.root) == old:
        try:
            for batch in _batches(hub, changes):
                work_tree.install(hub, batch)
        except OSError:
            # Trying it again first would stop every later commit. What did arrive merges as a local edit.
            MOVE.at(hub).remove()
            raise
    with _locked_index(hub) as index:
        head = git.head(hub.root)
        if head in (old, new):
            staged = objects.staged(hub.root, old or objects.empty_tree(hub.root), index)
            entries = {
                path: pair[1] for path, pair in changes.items() if path not in staged or is_journal(path)
            }
            objects.set_entries(hub.root, index, entries, new)
            _refresh(hub, index)
            git.run(hub.root, "update-ref", "-m", intent.reason, "HEAD", new, head or "")
    MOVE.at(hub).remove()
    if intent.with_files and old and head in (old, new):
        installed.settle(hub, old, new)
    return head in (old, new)


def _batches(hub: Hub, changes: objects.Changes) -> Iterator[objects.Changes]:
    """As many files at a time as fit in memory. Deletions come first, as they make room for new names."""
    ordered = sorted(changes, key=lambda path: changes[path][1] is not None)
    sizes = objects.sizes_by_path(hub.root, {path: changes[path][1] or changes[path][0] for path in ordered})
    for paths in objects.batches(sizes):
        yield {path: changes[path] for path in paths}


def is_journal(path: str) -> bool:
    """Whether the path is in the journal.

    It only grows, so an older staged copy is nobody's work in progress.
    """
    return path.startswith("journal/")


@contextlib.contextmanager
def _locked_index(hub: Hub) -> Iterator[str]:
    """Git's own lock, taken as a link to a file of ours, which proves whose it is after a crash."""
    assert hub.git_dir
    real, copy = os.path.join(hub.git_dir, "index"), hub.records(f"index.{os.getpid()}")
    files.write_atomic(hub.records("index-token"), "")
    is_released([f"{real}.lock"])
    try:
        os.link(hub.records("index-token"), f"{real}.lock")
    except FileExistsError:
        raise Busy("git is busy (index.lock)") from None
    try:
        if os.path.exists(real):
            shutil.copy2(real, copy)
        yield copy
        if os.path.exists(copy):
            os.replace(copy, real)
    finally:
        files.remove(copy)
        files.remove(f"{real}.lock")


def _settle_index(hub: Hub, git_dir: str) -> None:
    """Write the index again once it is a second old. Until then, git rereads every file that is as young."""
    path, record = os.path.join(git_dir, "index"), SETTLED_INDEX.at(hub)
    signature = files.signature(path)
    if signature and signature != record.read_or_empty().index and os.path.getmtime(path) < time.time() - 1:
        with _locked_index(hub) as index:
            _refresh(hub, index)
        record.write(SettledIndex(files.signature(path)))


def _refresh(hub: Hub, index: str) -> None:
    git.attempt(hub.root, "update-index", "-q", "--unmerged", "--refresh", env={"GIT_INDEX_FILE": index})


def _remove_abandoned_locks(hub: Hub, git_dir: str) -> None:
    index_lock = os.path.join(git_dir, "index.lock")
    with contextlib.suppress(FileNotFoundError):
        if os.path.samefile(index_lock, hub.records("index-token")):
            os.unlink(index_lock)
    for leftover in glob.glob("index.*", root_dir=hub.records()):
        files.remove(hub.records(leftover))
    locks = {
        os.path.join(directory, found)
        for directory in (git_dir, common_dir(git_dir))
        for pattern in BRIEF_LOCKS
        for found in glob.glob(pattern, root_dir=directory, recursive=True)
    }
    before = {path: files.signature(path) for path in locks}
    if not is_released(list(locks)):
        for path in locks:
            if files.signature(path) == before[path]:
                files.remove(path)
