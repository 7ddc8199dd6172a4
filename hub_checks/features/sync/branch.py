"""Moving the hub's branch, index and files together. A move that was killed is finished by the next one."""

import contextlib
import glob
import os
import shlex
import shutil
import time
from collections.abc import Iterator
from typing import Any

from hub_checks.base import files, git, objects
from hub_checks.base.errors import HubError
from hub_checks.base.git_dirs import common_dir
from hub_checks.base.hub import Hub

UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
# Git holds these for milliseconds, unlike the index's lock, which stays while an editor is open.
BRIEF_LOCKS = ("HEAD.lock", "config.lock", "packed-refs.lock", "refs/**/*.lock", "reftable/*.lock")
LOCK_WAIT_SECONDS = 2


class Busy(HubError):
    """Someone else is using the repo. Trying later is all that it takes."""


class Overlap(Busy):
    """Another sync is running."""


@contextlib.contextmanager
def exclusive(hub: Hub, wait: bool = True) -> Iterator[None]:
    """The right to move the branch, after clearing up behind a holder that was killed."""
    from . import work_tree  # With the mergers behind it, too slow for those who only ask for the `name`.

    if hub.git_dir is None:
        raise HubError("the hub is not a git repo yet; run bin/setup")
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
        intent = files.read_record(hub.records("moving.json"))
        # Without the record, the files that did arrive merge as local edits.
        if intent.keys() >= {"old", "new", "reason", "with_files"}:
            _carry_out(hub, intent)
        _settle_index(hub, hub.git_dir)
        yield


def require_quiet(hub: Hub) -> None:
    assert hub.git_dir
    if any(os.path.exists(os.path.join(hub.git_dir, name)) for name in UNFINISHED):
        raise Busy("git is busy (a merge or rebase is unfinished); finish or abort it")
    if not _is_released([os.path.join(hub.git_dir, "index.lock")]):
        raise Busy(f"git is busy (index.lock); if no git command is running, delete {hub.git_dir}/index.lock")
    name(hub)


def name(hub: Hub) -> str:
    ref = git.ask(hub.root, "symbolic-ref", "--quiet", "HEAD")
    if ref is None:
        listing = ("for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads/")
        names = git.run(hub.root, *listing).split()
        back = "--create main" if not names else "main" if "main" in names else shlex.quote(names[0])
        raise Busy(f"git is busy (the hub is on no branch); run: git switch {back}")
    return ref.removeprefix("refs/heads/")


def move(hub: Hub, old: str | None, new: str, reason: str, with_files: bool) -> None:
    """Inside `exclusive`. Entries that the user has staged are left as they are."""
    intent = {"old": old, "new": new, "reason": reason, "with_files": with_files}
    files.write_record(hub.records("moving.json"), intent)
    if not _carry_out(hub, intent):
        raise Busy("git is busy (someone else committed just now)")


def _carry_out(hub: Hub, intent: dict[str, Any]) -> bool:
    from . import installed, work_tree

    old, new = intent["old"], intent["new"]
    changes = objects.diff(hub.root, old, new)
    # Files go first: a branch that is ahead of its files would have the next commit undo the difference.
    if intent["with_files"] and git.head(hub.root) == old:
        try:
            for batch in _batches(hub, changes):
                work_tree.install(hub, batch)
        except OSError:
            # Trying it again first would stop every later commit. What did arrive merges as a local edit.
            files.remove(hub.records("moving.json"))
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
            git.run(hub.root, "update-ref", "-m", intent["reason"], "HEAD", new, head or "")
    files.remove(hub.records("moving.json"))
    if intent["with_files"] and old and head in (old, new):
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
    _is_released([f"{real}.lock"])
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
    """Git rereads every file that is as young as the index, until the index is written a second later."""
    path, record = os.path.join(git_dir, "index"), hub.records("settled.json")
    signature = files.signature(path)
    if (
        signature
        and signature != files.read_record(record).get("index")
        and os.path.getmtime(path) < time.time() - 1
    ):
        with _locked_index(hub) as index:
            _refresh(hub, index)
        files.write_record(record, {"index": files.signature(path)})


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
    if not _is_released(list(locks)):
        for path in locks:
            if files.signature(path) == before[path]:
                files.remove(path)


def _is_released(locks: list[str]) -> bool:
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while any(map(os.path.exists, locks)):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True
