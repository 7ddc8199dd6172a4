"""Checkpoints and plans as people and programs are shown them, masked."""

import os
from collections.abc import Iterable

from hub_checks.base.clock import utc
from hub_checks.base.home import with_tilde
from hub_checks.base.schema import TypedDict
from hub_checks.base.text import first, named
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.display import one_line, safe

from . import checkpoints, coverage, finding, versions
from .planning import Plan, Step
from .repo_state import BRANCHES, HEAD, IN_GIT, ON_BRANCH, STAGED, STASH, UNDER_WAY
from .rows import EDIT, OUTSIDE, Checkpoint
from .store import Store

MOST_LINES, MOST_FILES, LONGEST_COMMAND = 30, 8, 200
IN_WORDS = {HEAD: b"HEAD", STASH: b"the stashes", UNDER_WAY: b"the unfinished merge or rebase"}


class Row(TypedDict):
    id: str
    time: float
    checkout: str
    session: str
    command: str
    files: list[str]


class Outcome(TypedDict):
    checkpoint: str
    checkout: str
    # What is done to each path, or would be.
    steps: dict[str, str]
    left_alone: dict[str, str]
    # The checkpoint of the undo itself, once it is done.
    undo: str


def row(viewer: Viewer, store: Store, checkpoint: Checkpoint) -> Row:
    changes = checkpoints.changes_of(store, checkpoint)
    paths = [path for path, *sides in changes if path.startswith(IN_GIT) or any(map(versions.content, sides))]
    paths = [
        path
        for path in paths or [change[0] for change in changes]
        if finding.sees_path(viewer, store.top, path)
    ]
    return Row(
        id=checkpoint.id,
        time=checkpoint.time,
        checkout=store.top,
        session=checkpoint.session,
        command=_command(checkpoint),
        files=_names(sorted(paths, key=lambda path: path.startswith(IN_GIT))),
    )


def as_text(found: Row, with_checkout: bool, is_alone: bool) -> str:
    where = f"  in {with_tilde(found['checkout'])}" if with_checkout else ""
    opening = "  ".join(filter(None, [found["id"], utc(found["time"]), found["session"], found["command"]]))
    names = "\n    ".join(found["files"]) if is_alone else named(found["files"], MOST_FILES)
    return f"{opening}{where}\n    {names or 'nothing changed so far'}"


def unprotected(viewer: Viewer, store: Store) -> str:
    """What the tree has that no checkpoint holds."""
    paths = [path for path in coverage.unsaved(store, b"") if finding.sees_path(viewer, store.top, path)]
    parts = [named(_names(paths))] if paths else []
    if trouble := store.fact("repo trouble"):
        parts.append(f"commits and staged files, since {one_line(trouble, 300)}")
    return f"Not protected in {with_tilde(store.top)}: {'; '.join(parts)}" if parts else ""


def outcome(viewer: Viewer, top: str, plan: Plan) -> Outcome:
    left = {path: why for path, why in plan.left.items() if finding.sees_path(viewer, top, path)}
    # A folder that comes or goes with its files needs no line of its own.
    parents = {os.path.dirname(step.path) for step in plan.steps}
    steps = [step for step in plan.steps if step.path not in parents or (step.now and step.wanted)]
    return Outcome(
        checkpoint=plan.checkpoint.id,
        checkout=top,
        steps=dict(zip(_names(step.path for step in steps), map(_action, steps), strict=True)),
        left_alone=dict(zip(_names(left), left.values(), strict=True)),
        undo="",
    )


def plan_as_text(plan: Plan, found: Outcome) -> str:
    later = f", and {plan.later_calls} later call(s)" if plan.later_calls else ""
    lines = [
        f"Undoing {plan.checkpoint.id} in {with_tilde(found['checkout'])}: {_command(plan.checkpoint)}{later}"
    ]
    lines += (
        f"  {line}" for line in first([f"{does} {path}" for path, does in found["steps"].items()], MOST_LINES)
    )
    return "\n".join([*lines, *left_as_lines(found["left_alone"])])


def left_as_lines(left: dict[str, str]) -> list[str]:
    return first([f"Left alone: {path} ({why})" for path, why in left.items()], MOST_LINES)


def _command(checkpoint: Checkpoint) -> str:
    if checkpoint.maker == OUTSIDE:
        return "(changed by a person or another program)"
    text = one_line(checkpoint.what, LONGEST_COMMAND)
    return f"({text})" if checkpoint.maker == EDIT else text


def _action(step: Step) -> str:
    if step.path == HEAD:
        return f"point at {step.wanted.removeprefix(f'{ON_BRANCH}refs/heads/')}:"
    if step.path.startswith(BRANCHES) and step.wanted:
        return f"point at {step.wanted[:9]}:"
    return "restore" if step.wanted or step.path.startswith(STAGED) else "remove"


def _names(paths: Iterable[bytes]) -> list[str]:
    """Masked together, since that is quicker than each by itself."""
    names = [os.fsdecode(_name(path)).encode(errors="replace").decode().replace("\n", " ") for path in paths]
    masked = safe("\n".join(names)).split("\n") if names else []
    return masked if len(masked) == len(names) else list(map(safe, names))


def _name(path: bytes) -> bytes:
    if path.startswith(STAGED):
        return path.removeprefix(STAGED) + b" (as staged)"
    if path.startswith(BRANCHES):
        return b"branch " + path.removeprefix(BRANCHES)
    return IN_WORDS.get(path, path)
