"""What an undo would do: which paths go back to which versions, and which are left alone."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from . import checkpoints, losses, repo_restoring, versions
from .checkpoints import OUTSIDE, UNDO, Checkpoint
from .repo_state import IN_GIT, STAGED, STASH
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
    own = {number for number, other in known.items() if _goes_with(checkpoint, other, request.with_later)}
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
    spared = set() if request.overwrites else set(clashing) - _cloned_again(store, clashing, last_own)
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


def _goes_with(first: Checkpoint, other: Checkpoint, with_later: bool) -> bool:
    if other.number <= first.number:
        return other.number == first.number
    # An undo that was cut off is finished by the next.
    if other.maker == UNDO and (other.is_open or with_later):
        return True
    return with_later and first.maker != OUTSIDE and other.session == first.session


def _changed_by(checkpoint: Checkpoint) -> str:
    if checkpoint.maker == OUTSIDE:
        return "a person or another program has changed it since"
    return f"{checkpoint.session or 'an undo'} has changed it since, in {checkpoint.id}"


def _cloned_again(store: Store, steps: dict[bytes, Step], last_own: dict[bytes, str]) -> set[bytes]:
    """The deleted files that someone has since taken from a commit, where nothing can be overwritten."""
    back = {path: step.now for path, step in steps.items() if not last_own[path] and not _is_in_git(path)}
    files = {path: now for path, now in back.items() if versions.content(now) and versions.is_saved(now)}
    return losses.committed(store, files, ["HEAD"], time.monotonic() + GIT_SECONDS) if files else set()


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
    if not versions.is_saved(step.now):
        return "what is there now could not be saved"
    if store.top == store.hub.root and step.path.startswith(ONLY_GROW) and step.now:
        now, wanted = (versions.content(version) for version in (step.now, step.wanted))
        if not (now and wanted and store.load(wanted).startswith(store.load(now))):
            return "the journal and the ledger only grow"
    return ""


def _is_in_git(path: bytes) -> bool:
    return path.startswith(IN_GIT)
