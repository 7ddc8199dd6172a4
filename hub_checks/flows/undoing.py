"""`bin/hub undo`: from what the caller typed to a plan, within what the guard lets that caller change."""

import os
from dataclasses import dataclass

from hub_checks.base import environment
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.git_dirs import work_tree
from hub_checks.features.guard import writes
from hub_checks.features.guard.situation import Situation, entry, is_within
from hub_checks.features.undo import checkpoints, differences, display, finding, planning, restoring, store
from hub_checks.features.undo.planning import Plan, Request
from hub_checks.features.undo.repo_state import BRANCHES, IN_GIT
from hub_checks.features.undo.rows import UNDO, Checkpoint
from hub_checks.model.sessions import seats
from hub_checks.model.sessions.caller import Caller

UNREAD = "what is there now cannot be read"
SEE_THE_LIST = "bin/hub undo --list shows the checkpoints"


@dataclass
class Undo:
    top: str
    request: Request
    plan: Plan


def listed(
    caller: Caller, directory: str, paths: list[str], most: int, name: str = ""
) -> tuple[list[display.Row], list[str]]:
    """The latest checkpoints of the checkout or, in the hub, of all. Also what is not protected."""
    rows, gaps = [], []
    for top, inside in _trees(caller, directory, paths, everywhere=bool(name)).items():
        request = Request(inside, False, False, lambda _: "")
        with finding.up_to_date(caller.viewer, top) as opened:
            shown = [found for found in finding.shown(caller.viewer, opened) if name in ("", found.id)]
            if inside is not None:
                changes = ((found, checkpoints.changes_of(opened, found)) for found in shown)
                shown = [found for found, made in changes if any(request.covers(path) for path, *_ in made)]
            rows += [display.row(caller.viewer, opened, found) for found in shown[:most]]
            gaps.append(display.unprotected(caller.viewer, opened))
    return sorted(rows, key=lambda row: -row["time"])[:most], list(filter(None, gaps))


def latest(caller: Caller, most: int) -> list[display.Row]:
    """The latest checkpoints of every checkout as they were recorded, without a look at any file."""
    rows = []
    for top in finding.trees(caller.viewer):
        with store.Store(caller.viewer.hub, top) as opened:
            shown = finding.shown(caller.viewer, opened)[:most]
            rows += [display.row(caller.viewer, opened, found) for found in shown]
    return sorted(rows, key=lambda row: -row["time"])[:most]


def difference(caller: Caller, undo: Undo) -> tuple[display.Row, str]:
    """The checkpoint that a plan goes back before, and its diff."""
    with store.Store(caller.viewer.hub, undo.top) as opened:
        found = (caller.viewer, opened, undo.plan.checkpoint)
        return display.row(*found), differences.of(*found)


def prepare(caller: Caller, directory: str, name: str, paths: list[str], overwrites: bool) -> Undo:
    """The plan for a checkpoint or, with no name, for the last change."""
    found: list[tuple[Checkpoint, str, Request]] = []
    for top, inside in _trees(caller, directory, paths, everywhere=bool(name)).items():
        request = Request(inside, bool(name), overwrites, _Limits(caller, top).refusal)
        with finding.up_to_date(caller.viewer, top) as opened:
            if name:
                chosen = next(
                    (other for other in finding.shown(caller.viewer, opened) if other.id == name), None
                )
            else:
                chosen = finding.last_change(caller.viewer, opened, _address(caller), request)
        found += [(chosen, top, request)] if chosen else []
    if not found and name:
        raise UsageError(
            f"there is no checkpoint {name}{' of those paths' if paths else ''}", next_step=SEE_THE_LIST
        )
    if not found:
        who = "this session has changed nothing" if caller.session else "no agent has changed anything"
        raise HubError(f"{who} {'there' if paths else 'here'} that could be undone", next_step=SEE_THE_LIST)
    checkpoint, top, request = max(found, key=lambda row: row[0].time)
    with finding.up_to_date(caller.viewer, top) as opened:
        return Undo(top, request, planning.plan(opened, checkpoint, request))


def carry_out(caller: Caller, undo: Undo) -> tuple[str, dict[bytes, str]]:
    """Returns the undo's own checkpoint, and each path that could not be restored, with why."""
    shown = undo.plan.checkpoint
    own = checkpoints.new(UNDO, _address(caller), caller.folder, f"undo {shown.id}")
    with finding.up_to_date(caller.viewer, undo.top) as opened:
        # The question may have been open for long.
        current = planning.plan(opened, shown, undo.request)
        confirmed = {step.path: step for step in undo.plan.steps}
        stale = confirmed.keys() - {step.path for step in current.steps if confirmed.get(step.path) == step}
        skipped = stale | {step.path for step in current.steps if step.path not in confirmed}
        while restoring.unlock(opened, shown, [step for step in current.steps if step.path not in skipped]):
            undo.plan = current = planning.plan(opened, shown, undo.request)
        checkpoints.mark_closed(opened, shown)  # Whatever changes from now on is not that call's doing.
        steps = [step for step in current.steps if step.path not in skipped]
        unread = {step.path for step in steps if planning.is_locked_away(opened, step)}
        failed = restoring.restore(opened, own, [step for step in steps if step.path not in unread])
    return own.id, dict.fromkeys(stale, "it changed just now") | dict.fromkeys(unread, UNREAD) | failed


def _address(caller: Caller) -> str:
    return caller.session.address if caller.session else ""


def _trees(
    caller: Caller, directory: str, paths: list[str], everywhere: bool
) -> dict[str, list[bytes] | None]:
    """The trees that are meant, each with the paths from its top. None is all of it."""
    if top := work_tree(os.path.realpath(directory)):
        store.follow_move(caller.viewer.hub, top)
    tops = finding.trees(caller.viewer)
    if not paths and everywhere:
        return dict.fromkeys(tops)
    if not paths:
        here = finding.tree_at(tops, os.path.realpath(directory))
        if here is None and not is_within(os.path.realpath(directory), caller.viewer.hub.root):
            raise HubError(
                f"{directory} is in no checkout that has checkpoints",
                next_step="run it in one, or in the hub",
            )
        return dict.fromkeys(tops if here in (None, caller.viewer.hub.root) else [here or ""])
    real = [entry(path.rstrip("/") or "/") for path in paths]
    # A link to a checkout stands for that checkout.
    real = [os.path.realpath(path) if os.path.realpath(path) in tops else path for path in real]
    if (top := finding.tree_at(tops, real[0])) is None:
        raise HubError(f"{paths[0]} is in no checkout that has checkpoints", next_step=SEE_THE_LIST)
    if not all(is_within(path, top) for path in real):
        raise UsageError("the paths are in different checkouts", next_step="undo each by itself")
    return {top: None if top in real else [os.fsencode(os.path.relpath(path, top)) for path in real]}


class _Limits:
    """An agent may not undo what it may not edit."""

    def __init__(self, caller: Caller, top: str) -> None:
        self.caller, self.top, hub = caller, top, caller.viewer.hub
        self.situation = Situation(hub, top)
        self.situation.folder = caller.folder
        member = os.environ.get(environment.MEMBER)
        self.targets = (
            {BRANCHES + os.fsencode(name) for name in seats.targets_of(hub, member)[1]} if member else set()
        )

    def refusal(self, path: bytes) -> str:
        if not finding.sees_path(self.caller.viewer, self.top, path):
            return "it is private"
        if path in self.targets:
            return "only a landing moves a team's branch"
        if path.startswith(IN_GIT) or self.caller.session is None:
            return ""
        verdict = writes.judge_path(self.situation, os.path.join(self.top, os.fsdecode(path)))
        return "only the owner may undo that" if verdict else ""
