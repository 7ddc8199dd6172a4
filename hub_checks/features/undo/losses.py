"""Telling whether a command has destroyed work that git cannot give back."""

import os
import stat

from hub_checks.base.text import named
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.cached import masked

from . import checkpoints, places, repo_calls, repo_state, sorting, staged, versions
from .repo_state import BRANCHES, HEAD, IN_GIT, STAGED, STASH
from .rows import COMMAND, Checkpoint
from .scanning import Change
from .store import Store

MOST_COMPARED = 20_000
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:%s\nsize %d\n"
SHARE_KEPT = 0.5
WITHOUT_PUNCTUATION = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))


def notice(store: Store, checkpoint: Checkpoint, deadline: float) -> str:
    """What the agent is told after a command. Nothing, unless it has destroyed uncommitted work."""
    if checkpoint.maker != COMMAND:
        return ""
    changes = checkpoints.changes_of(store, checkpoint)
    own = [change for change in changes if not change[0].startswith(IN_GIT)]
    viewer, is_hub = Viewer(store.hub, checkpoint.folder), store.top == store.hub.root

    def shown(paths: list[bytes]) -> list[str]:
        return [path for path in map(os.fsdecode, paths) if not is_hub or viewer.sees(folders.owning(path))]

    saved = shown(_lost_files(store, checkpoint, changes, deadline))
    saved += _lost_in_git(store, changes, deadline, has_popped=bool(own))
    sentences = []
    if saved:
        sentences.append(
            f"This command destroyed work that no commit holds, in {store.top}: "
            f"{masked(store.hub, named(saved))}. Unless you meant that, get it back with: "
            f"{store.hub.command('hub')} undo {checkpoint.id} --yes (add paths to restore only those)"
        )
    if unsaved := shown(_lost_for_good(store, own)):
        sentences.append(
            f"This command deleted what was too large for a checkpoint, in {store.top}: "
            f"{masked(store.hub, named(unsaved))}. Unless that was meant, tell the owner now."
        )
    return "\n".join(sentences)


def committed(store: Store, files: dict[bytes, str], commits: list[str], deadline: float) -> set[bytes]:
    """The paths that one of the commits has in that saved version. The empty commit is the index."""
    by_repo: dict[bytes, list[bytes]] = {}
    for path in files:
        by_repo.setdefault(sorting.repo_of(os.fsencode(store.top), path), []).append(path)
    blobs: dict[bytes, set[str]] = {}
    for repo, paths in by_repo.items():
        # Of an inner repo, no checkpoint knows the commits. Git stops at the last, if the reflog lacks it.
        own = ["HEAD", "", "HEAD@{1}"] if repo else commits
        asked = [
            (path, b"%s:./%s" % (commit.encode(), path[len(repo) :].lstrip(b"/")))
            for commit in dict.fromkeys(own)
            for path in paths
        ]
        for path, blob in _blobs(os.path.join(store.top, os.fsdecode(repo)), asked, deadline):
            blobs.setdefault(path, set()).add(blob)
    return {path for path, ids in blobs.items() if _is_among(store.load(versions.content(files[path])), ids)}


def _blobs(repo: str, asked: list[tuple[bytes, bytes]], deadline: float) -> list[tuple[bytes, str]]:
    """Of paths with a name in git, those that it has, with their ids."""
    options, found = ("cat-file", "-z", "--batch-check=%(objectname)"), []
    names = b"".join(name + b"\0" for _, name in asked)
    answers = iter(repo_calls.attempt(repo, deadline, *options, stdin=names).stdout.split(b"\n"))
    for path, name in asked:
        if (answer := next(answers, b"")).isalnum():
            found.append((path, answer.decode()))
        else:  # Git repeats a name that it lacks, line breaks and all.
            for _ in range(name.count(b"\n")):
                next(answers, b"")
    return found


def _lost_files(store: Store, checkpoint: Checkpoint, changes: list[Change], deadline: float) -> list[bytes]:
    own = [change for change in changes if not change[0].startswith(IN_GIT)]
    arrived = {versions.content(after) for _, _, after in own}
    gone = {
        path: (before, after)
        for path, before, after in own[:MOST_COMPARED]
        if stat.S_ISREG(versions.mode(before)) and versions.is_saved(before)
        if versions.content(before) not in arrived
    }
    for path, version in _made_by_the_same(store, checkpoint) if gone else ():
        if path in gone and gone[path][0] == version and gone[path][1]:
            del gone[path]
    if not gone:
        return []
    old_commits = _old_commits(store, checkpoints.git_changes_since(store, checkpoint))
    moved = [after for path, _, after in changes if path.startswith(BRANCHES) and after][:3]
    stashes = ["refs/stash", "refs/stash^3"] if STASH in repo_state.refs_of(store) else []
    left = {path: before for path, (before, _) in gone.items()}
    safe = committed(store, left, old_commits[:1], deadline)
    left = {path: before for path, before in left.items() if path not in safe}
    safe |= committed(store, left, [*moved, "HEAD", "", *stashes], deadline)
    at_risk = {
        path: pair for path, pair in gone.items() if path not in safe and _text(store, pair[0]).strip()
    }
    now = {path: after for path, (_, after) in at_risk.items() if _text(store, after)}
    reverted = committed(store, now, [*old_commits, "HEAD", ""], deadline) if now else set()
    # A command that edits a file and then commits it leaves it as HEAD has it too.
    has_committed = len(old_commits) > 1
    return [
        path
        for path, (before, after) in at_risk.items()
        if (path in reverted and not has_committed) or _is_replaced(_text(store, before), _text(store, after))
    ]


def _lost_for_good(store: Store, changes: list[Change]) -> list[bytes]:
    """What was deleted unsaved, unless git knows it. If something as large has arrived, it may have moved."""
    gone = [path for path, before, after in changes if not after and versions.is_never_saved(before)]
    if not gone or any(not before and not versions.is_saved(after) for _, before, after in changes):
        return []
    index = staged.of(store).keys() | {path for (path,) in store.db.execute("SELECT path FROM changes")}
    # A linked worktree inside the checkout has checkpoints of its own.
    stores = {path: places.store_of(store.hub, f"{store.top}/{os.fsdecode(path)}") for path in gone}
    return [path for path in gone if STAGED + path not in index and not os.path.exists(stores[path])]


def _made_by_the_same(store: Store, checkpoint: Checkpoint) -> list[tuple[bytes, str]]:
    """What earlier runs of the command wrote, such as a report. Writing that anew destroys no work."""
    query = """SELECT path, after FROM changes
        WHERE checkpoint IN (SELECT number FROM checkpoints WHERE what = ? AND number < ?)"""
    return store.db.execute(query, (checkpoint.what, checkpoint.number)).fetchall()


def _old_commits(store: Store, changes: list[Change]) -> list[str]:
    """The commit that was checked out before the changes, and after it the present one if they made that."""
    now = repo_state.refs_of(store)
    then = now | {path: before for path, before, _ in changes if path.startswith(IN_GIT)}
    old, new = map(repo_state.commit_of, (then, now))
    is_new = new not in then.values() and then.get(HEAD) == now.get(HEAD) and _has_made_a_commit(store)
    return [old or "HEAD", new] if is_new else [old or "HEAD"]


def _has_made_a_commit(store: Store) -> bool:
    last = repo_calls.attempt(store.top, 0, "log", "--walk-reflogs", "-1", "--format=%gs", "HEAD", "--")
    return last.stdout.startswith((b"commit", b"sync"))


def _lost_in_git(store: Store, changes: list[Change], deadline: float, has_popped: bool) -> list[str]:
    lost = []
    for path, before, after in changes:
        if path == STASH and not has_popped and set(before.splitlines()) - set(after.splitlines()):
            lost.append("a stash")
        elif path.startswith(BRANCHES) and not after:
            only_there = repo_calls.attempt(
                store.top, deadline, "rev-list", "-1", before, "--not", "--all"
            ).stdout
            lost += [f"the branch {os.fsdecode(path.removeprefix(BRANCHES))}"] if only_there else []
    return lost


def _text(store: Store, version: str) -> bytes:
    is_there = stat.S_ISREG(versions.mode(version)) and versions.is_saved(version)
    return store.load(versions.content(version)) if is_there else b""


def _is_replaced(before: bytes, after: bytes) -> bool:
    """Whether it has lost words, and most of its lines. A formatter loses no word, and an edit few lines."""
    old, new = (
        {tuple(line.translate(WITHOUT_PUNCTUATION).split()) for line in text.splitlines()} - {()}
        for text in (before, after)
    )
    has_lost_words = bool(set().union(*old) - set().union(*new))
    return not after or (has_lost_words and len(old & new) <= SHARE_KEPT * len(old))


def _is_among(content: bytes, blob_ids: set[str]) -> bool:
    import hashlib  # Slow to import, and only a command that has destroyed a file comes here.

    kind = "sha1" if len(min(blob_ids)) == 40 else "sha256"
    pointer = LFS_POINTER % (hashlib.sha256(content).hexdigest().encode(), len(content))
    forms = (content, content.replace(b"\r\n", b"\n"), pointer)
    return any(
        hashlib.new(kind, b"blob %d\0%s" % (len(form), form)).hexdigest() in blob_ids for form in forms
    )
