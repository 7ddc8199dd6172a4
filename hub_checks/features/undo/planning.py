"""What an undo would do: which paths go back to which versions, and which are left alone."""

import os
import stat
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from . import checkpoints, losses, places, repo_restoring, repo_state, scanning, versions
from .repo_state import BRANCHES, IN_GIT, STAGED, STASH
from .rows import OUTSIDE, UNDO, Checkpoint
from .store import Store

# An undo only ever adds to these, so that it takes back no verdict and no entry.
ONLY_GROW = (b"journal/", b"ledger/", b"goals/")
GIT_SECONDS = 60


@dataclass
class Step:
    path: bytes
    now: str
    wanted: str


@dataclass
class Plan:
    checkpoint: Checkpoint
    steps: list[Step] = field(default_factory=list)
    # Each path that stays as it is, with why.
    left: dict[bytes, str] = field(default_factory=dict)
    # Those of them that the checkpoint's own session changed.
    blocked: set[bytes] = field(default_factory=set)
    # How many later calls of the session go too.
    later_calls: int = 0


@dataclass
class Request:
    # From the tree's top. None is everything.
    paths: list[bytes] | None
    # Whether the later calls of the checkpoint's session are undone too.
    with_later: bool
    overwrites: bool
    # Why the caller may not change a path, if so.
    refusal: Callable[[bytes], str]

    def covers(self, path: bytes) -> bool:
        file = path.removeprefix(STAGED) + b"/"
        return self.paths is None or any(file.startswith(named + b"/") for named in self.paths)


def plan(store: Store, checkpoint: Checkpoint, request: Request) -> Plan:
    """The store must be up to date."""
    known = {found.number: found for found in checkpoints.select(store, "1")}
    own = _going_with(checkpoint, list(known.values()), request.with_later)
    query = """SELECT path, checkpoint, before, after FROM changes
        WHERE id >= (SELECT min(id) FROM changes WHERE checkpoint = ?) ORDER BY id"""
    steps: dict[bytes, Step] = {}
    others: dict[bytes, Checkpoint] = {}
    last_own: dict[bytes, str] = {}
    found, calls = Plan(checkpoint), set()
    for path, number, before, after in store.db.execute(query, (checkpoint.number,)):
        if not request.covers(path):
            continue
        if number in own:
            steps.setdefault(path, Step(path, after, before))
            calls.add(number)
        if path in steps:
            steps[path].now = after
            if number not in own:
                others[path] = known[number]
            elif path not in others:
                last_own[path] = after
        elif request.with_later and not path.startswith(IN_GIT):
            found.left[path] = _changed_by(known[number])
    found.later_calls = len(calls - {checkpoint.number})
    clashing = {path: step for path, step in steps.items() if path in others and step.now != last_own[path]}
    spared = set() if request.overwrites else set(clashing)
    spared -= _checked_out_again(store, checkpoint, clashing, last_own) if spared else set()
    elsewhere = repo_restoring.checked_out_elsewhere(store) if any(map(_is_in_git, steps)) else set()
    for path, step in sorted(steps.items()):
        found.left.pop(path, None)
        if path == STASH:
            step.wanted = _with_newer_stashes(step, last_own[path])
        if step.now == step.wanted or (
            path in spared and not _is_in_git(path) and versions.is_folder(step.now)
        ):
            continue
        why = request.refusal(path) or _why_not(store, step)
        if path in elsewhere:
            why = "another worktree has it checked out"
        elif path in spared and path != STASH:
            why = f"{_changed_by(others[path])}; --overwrite restores it all the same"
        if why:
            found.left[path] = why
            found.blocked.add(path)
        else:
            found.steps.append(step)
    return found


def _going_with(first: Checkpoint, latest: list[Checkpoint], with_later: bool) -> set[int]:
    """The numbers of the checkpoints that are taken back together."""
    found = {first.id: first.number}
    for other in (other for other in reversed(latest) if other.number > first.number):
        is_own = bool(first.session) and other.session == first.session
        is_their_undo = other.maker == UNDO and other.what.split()[-1] in found
        # An undo that was cut off is finished by the next.
        if (is_their_undo and other.is_open) or (with_later and (is_own or is_their_undo)):
            found[other.id] = other.number
    return set(found.values())


def _changed_by(checkpoint: Checkpoint) -> str:
    if checkpoint.maker == OUTSIDE:
        return "a person or another program has changed it since"
    return f"{checkpoint.session or 'an undo'} has changed it since, in {checkpoint.id}"


def _checked_out_again(
    store: Store, checkpoint: Checkpoint, steps: dict[bytes, Step], last_own: dict[bytes, str]
) -> set[bytes]:
    """The deleted files that someone has since only taken from git again, so that they hold no new work."""
    if not (back := {path: step.now for path, step in steps.items() if not last_own[path]}):
        return set()
    since = checkpoints.git_changes_since(store, checkpoint)
    then = repo_state.refs_of(store) | {path: before for path, before, _ in since}
    gone = {path for path, _, after in since if not after}
    is_cloned_again = all(path in gone for path in then if path.startswith(BRANCHES) and then[path])
    commits = [repo_state.commit_of(then) or "HEAD", *(["HEAD"] if is_cloned_again else [])]
    files = {
        path: now
        for path, now in back.items()
        if not _is_in_git(path) and versions.content(now) and versions.is_saved(now)
    }
    found = losses.committed(store, files, commits, time.monotonic() + GIT_SECONDS)
    return found | {STAGED + path for path in found if is_cloned_again}


def _with_newer_stashes(step: Step, last_own: str) -> str:
    older = {*last_own.splitlines(), *step.wanted.splitlines()}
    return "\n".join(
        [*(line for line in step.now.splitlines() if line not in older), *step.wanted.splitlines()]
    )


def _why_not(store: Store, step: Step) -> str:
    if _is_in_git(step.path):
        return "" if os.path.exists(f"{store.top}/.git") else "the checkout has no .git"
    if not versions.is_saved(step.wanted):
        return "it was too large to save, or there was no room or time"
    if not versions.is_saved(step.now) and not is_locked_away(store, step):
        return "what is there now could not be saved; move it aside, and repeat with --overwrite"
    if step.path.endswith(b"/.git") and step.wanted:
        place = store.load(versions.content(step.wanted)).removeprefix(b"gitdir:").strip()
        folder = os.path.join(os.fsencode(store.top), os.path.dirname(step.path))
        if not os.path.isdir(os.path.normpath(os.path.join(folder, place))):
            return "the history that it points to is gone"
    if _has_changed_unseen(store, step):
        return "what is there now is in no checkpoint; move it aside, and repeat"
    if store.top == store.hub.root and step.path.startswith(ONLY_GROW) and step.now:
        now, wanted = (versions.content(version) for version in (step.now, step.wanted))
        if not (now and wanted and store.load(wanted).startswith(store.load(now))):
            return "the journal and the ledger only grow"
    return ""


def is_locked_away(store: Store, step: Step) -> bool:
    """Whether a change of mode keeps its owner from reading it, so that what it holds is unknown."""
    if _is_in_git(step.path) or not (step.now and step.wanted):
        return False
    path = os.path.join(os.fsencode(store.top), step.path)
    needed = os.R_OK | (os.X_OK if versions.is_folder(step.now) else 0)
    return os.path.exists(path) and not os.path.islink(path) and not os.access(path, needed)


def _has_changed_unseen(store: Store, step: Step) -> bool:
    """Whether a path that checkpoints no longer follow, as in a folder that has grown, has other content."""
    folder, slash, name = step.path.rpartition(b"/")
    if store.one("SELECT version FROM entries WHERE folder = ? AND name = ?", folder + slash, name):
        return False
    if (status := places.status(path := os.path.join(os.fsencode(store.top), step.path))) is None:
        return False
    if stat.S_ISDIR(status.st_mode):
        return False  # A folder that holds anything is never removed.
    saved = store.load(versions.content(step.now)) if versions.content(step.now) else None
    return saved is None or status.st_size != len(saved) or scanning.content(path, status) != saved


def _is_in_git(path: bytes) -> bool:
    return path.startswith(IN_GIT)
