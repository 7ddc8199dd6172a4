"""One sync: commit, fetch, merge, push, install. It never rebases, stashes or forces.

Whatever keeps this clone's work from leaving, the other clones' notes still come in.
"""

import contextlib
import random
import time
from collections.abc import Iterator, Mapping

from hub_checks.base import config, git, objects
from hub_checks.base.clock import minute_of
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.schema import Struct
from hub_checks.scanner import allow_list

from . import (
    arrivals,
    branch,
    commit,
    health,
    plan,
    private_folders,
    rebuild,
    remote,
    rewrites,
    signing,
    worktrees,
)
from .outcome import Outcome
from .remote import Remote
from .repo_state import Busy

ATTEMPTS = 8


class _Run(Struct):
    hub: Hub
    outcome: Outcome
    message: str
    # The incoming code that the owner has agreed to.
    accepted: Mapping[str, objects.Entry]
    # What the remote has declined by name, and the branch as it was before that was taken out.
    taken_out: set[rebuild.Version]
    whole: str | None = None
    is_push_hopeless: bool = False


class _Again(Exception):
    """The remote or the branch has changed, so the plan must be made again."""


def sync(hub: Hub, wait: bool, accepted: Mapping[str, objects.Entry] | None = None) -> Outcome:
    """Run one sync.

    Expected failures come back in the outcome, which is also logged and recorded for the brief.
    """
    outcome = Outcome()
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(branch.exclusive(hub, wait))
            _sync(_Run(hub, outcome, f"sync {minute_of(time.time())}", accepted or {}, set()))
        except (HubError, OSError) as error:
            outcome.error = error
        try:
            health.record(hub, outcome)
            worktrees.record(hub)
        except (HubError, OSError) as error:
            outcome.error = outcome.error or error
    outcome.log(hub)
    return outcome


def sync_if_automatic(hub: Hub, wait: bool) -> Outcome:
    if config.syncs_by_itself(hub):
        return sync(hub, wait)
    error = config.load(hub).error
    outcome = Outcome(is_off=not error, error=remote.Refused(error) if error else None)
    outcome.log(hub)
    return outcome


def _sync(run: _Run) -> None:
    hub, outcome = run.hub, run.outcome
    config.refuse_newer_format(hub)
    with _going_on(outcome):
        outcome.pending = commit.commit(hub, [], run.message)
    target = remote.find(hub)
    if target is None:
        outcome.has_no_remote = True
        return
    # Before the fetch, which forgets what an earlier remote held.
    allow_list.keep_trusting(hub)
    for attempt in range(1, ATTEMPTS + 1):
        try:
            _merge_and_push(run, target, rewrites.fetch(hub, target), is_last_try=attempt == ATTEMPTS)
            break
        except _Again:
            time.sleep(random.uniform(0, 0.15 * attempt))
    if not outcome.error:
        signing.forget_owed(hub)
        target.make_upstream()


def _merge_and_push(run: _Run, target: Remote, tips: dict[str, str], is_last_try: bool) -> None:
    hub, outcome = run.hub, run.outcome
    ours = _head(hub)
    theirs, there = tips.get(target.branch), list(tips.values())
    outcome.side_branch = target.side_branch(tips)
    base = theirs
    if ours != theirs:
        rewrites.refuse_if_rewritten(hub, target, ours, tips)
        base = plan.merge_base(hub, ours, theirs) if theirs else None
    private_folders.follow(hub, base, theirs)
    has_own_work = base != ours
    may_leave = not has_own_work
    if has_own_work:
        with _going_on(outcome):
            _make_fit_to_leave(run, ours, there)
            may_leave = True
        ours = _head(hub)
    in_use = {*outcome.pending.left_out(), *outcome.declined}
    steps = plan.Plan(ours, ours)
    if theirs and base:
        steps = plan.make(hub, ours, theirs, base, in_use, run.accepted)
    outcome.waiting, outcome.blocked, outcome.too_big = steps.waiting, steps.blocked, steps.too_big
    outcome.incoming, pushed = steps.remote, None
    if steps.is_newer_format and has_own_work:
        raise remote.Refused("the remote's hub has a newer format; the owner must run: bin/sync --accept")
    if steps.remote != theirs and may_leave and not run.is_push_hopeless:
        with _going_on(outcome):
            _push(run, target, steps.remote, there, is_last_try)
            pushed = steps.remote
            outcome.pushed = git.run(hub.root, "log", "-1", "--format=%h %s", ours) if has_own_work else None
    # Before the files are in place, so that no brief shows them without the alert.
    if theirs:
        with _going_on(outcome):
            outcome.arrived = arrivals.look(hub, theirs, pushed)
    if steps.local != ours:
        branch.move(hub, ours, steps.local, "sync", with_files=True)
        outcome.received = len(objects.diff(hub.root, ours, steps.local))
        allow_list.keep_trusting(hub)


def _make_fit_to_leave(run: _Run, ours: str, there: list[str]) -> None:
    if rescue := rebuild.clean_unpushed(run.hub, ours, there):
        run.outcome.rescue = rescue
        run.outcome.pending = commit.commit(run.hub, [], run.message)
        ours = _head(run.hub)
    rebuild.sign_unpushed(run.hub, ours, there)


def _push(run: _Run, target: Remote, tip: str, there: list[str], is_last_try: bool) -> None:
    signing.require_signed(run.hub, tip, there)
    try:
        target.push(tip)
    except HubError as error:
        if is_last_try or isinstance(error, remote.Refused):
            raise
        if isinstance(error, remote.Rejected) or _rearrange(run, error, there):
            raise _Again from None
        raise
    run.outcome.doubt = target.doubt
    rewrites.remember_push(run.hub, target, tip)
    if run.whole and not rebuild.is_on_disk(run.hub, run.whole, run.taken_out):
        run.outcome.rescue = rebuild.keep_for_rescue(run.hub, run.whole)


def _rearrange(run: _Run, error: HubError, there: list[str]) -> bool:
    """Take out the files that a declined push names, as a forge's push protection does, so the rest can go.

    If that does not help, they are put back. Returns whether the branch has changed.
    """
    hub, outcome, ours = run.hub, run.outcome, _head(run.hub)
    if versions := rebuild.named_in(hub, str(error), ours, there):
        run.whole = run.whole or ours
        run.taken_out |= versions
        rebuild.take_out(hub, ours, there, versions)
        outcome.declined, outcome.declined_for = sorted({path for path, _ in run.taken_out}), str(error)
    elif run.whole:
        branch.move(
            hub, ours, run.whole, "sync: put back, as the remote declines the rest too", with_files=False
        )
        run.is_push_hopeless, outcome.declined, outcome.error = True, [], error
    return run.whole is not None


@contextlib.contextmanager
def _going_on(outcome: Outcome) -> Iterator[None]:
    """Keep a failure for the report, and go on to receive."""
    try:
        yield
    except Busy:
        raise
    except HubError as error:
        outcome.error = error


def _head(hub: Hub) -> str:
    head = git.head(hub.root)
    if head is None:
        raise HubError("the hub has no commit yet", next_step="run bin/setup")
    return head
