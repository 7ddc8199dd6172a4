"""One round of the exchange, and when rounds are run."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator, Sequence

from hub_checks.base import config, files
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.records.wire import Claim, Report
from hub_checks.features.peers import heard, mirror
from hub_checks.features.peers.messages import post
from hub_checks.features.peers.presence import states
from hub_checks.features.sync.gates.destination import Foreign
from hub_checks.model.sessions import registry

from . import exclusive, pace, reports, shared_claims
from .refs import Refs

LOCK = "exchange"
QUICK_SECONDS = 8
# How long it goes on after the last hook: with no other clone known, when idle, and when busy.
ALONE_SECONDS, LINGER_SECONDS, WORKING_SECONDS = 60, 600, 3600


def run(hub: Hub, seconds: float | None = None, allowance: pace.Allowance | None = None) -> None:
    with turn(hub, seconds):
        run_locked(hub, (), seconds, allowance)


@contextlib.contextmanager
def turn(hub: Hub, seconds: float | None = None) -> Iterator[None]:
    """Wait until no other exchange runs, but not for long: a remote that hangs must not build up a queue."""
    seconds = seconds or config.require(hub).sync.timeout
    deadline = time.monotonic() + seconds
    with contextlib.ExitStack() as held:
        while True:
            with contextlib.suppress(BlockingIOError):
                held.enter_context(hub.lock(LOCK, wait=False))
                break
            if time.monotonic() > deadline:
                raise UnknownError(f"an earlier exchange has not ended in {seconds:g} s")
            time.sleep(0.02)
        yield


def run_soon(hub: Hub) -> None:
    """Run an exchange after a send.

    Of many that come while an exchange runs, one waits, and takes all their messages.
    """
    with contextlib.suppress(BlockingIOError), contextlib.ExitStack() as held:
        with hub.lock("exchange-next", wait=False):
            time.sleep(pace.MESSAGES.delay(hub))
            if not os.path.isdir(hub.records()):
                return  # The hub has gone meanwhile.
            held.enter_context(hub.lock(LOCK))
        run_locked(hub, (), allowance=pace.MESSAGES)


def run_locked(
    hub: Hub, wanted: Sequence[Claim], seconds: float | None = None, allowance: pace.Allowance | None = None
) -> None:
    """Hear the other clones, then tell them. With an `allowance`, the report is pushed only within it.

    Raises Taken if another clone has one of `wanted`. If it returns, they are this clone's.
    """
    try:
        refs = Refs(hub, seconds or config.require(hub).sync.timeout)
        tips = refs.tips()
        told = reports.hear(hub, refs, tips)
    except HubError as error:
        if isinstance(error, Foreign):
            _forget_others(hub)
        pace.note_failure(hub, error)
        raise
    # From here on, what was heard counts even if nothing can be pushed.
    post.receive(hub, told)
    own, shared = exclusive.own_claims(hub), shared_claims.Copy(hub)
    claim_error = _failure_of(lambda: exclusive.settle(shared, refs, tips, own, wanted))
    failure = claim_error
    if isinstance(claim_error, exclusive.Taken):
        failure = _failure_of(lambda: exclusive.settle(shared, refs, refs.tips(), own))
    failure = _failure_of(lambda: _tell(hub, refs, tips, own, allowance)) or failure
    strangers = heard.strangers(hub)
    theirs = reports.heard_intents(hub, told)
    theirs += [timed for _, timed in shared.of_others() if timed.clone not in strangers]
    exclusive.mirror_others(hub, theirs, {clone: report.machine for clone, report in told.items()}, own)
    if failure:
        pace.note_failure(hub, failure)
    else:
        pace.note_success(hub)
    post.wake_takers(hub)
    if raised := claim_error if wanted else failure:
        raise raised


def _tell(
    hub: Hub, refs: Refs, tips: dict[str, str], own: list[Claim], allowance: pace.Allowance | None
) -> None:
    if not (allowance and allowance.delay(hub)) and reports.tell(hub, refs, tips, own):
        (allowance or pace.REPORTS).spend(hub)


def _failure_of(step: Callable[[], None]) -> HubError | None:
    try:
        step()
    except HubError as error:
        return error
    return None


def _forget_others(hub: Hub) -> None:
    """Drop all that was heard, which may be another client's. This hub's messages are offered again."""
    post.receive(hub, dict.fromkeys(reports.forget(hub), Report(0, "")))
    shared_claims.forget(hub)
    exclusive.mirror_others(hub, [], {})


def refresh(hub: Hub) -> bool:
    """Run a quick exchange, for a command whose answer depends on the other clones.

    Returns whether there may be news.
    """
    is_fresh = heard.is_trusted(hub) and mirror.seconds_since(hub, "status.json") < 2
    if is_fresh or not mirror.is_automatic(hub) or pace.is_backing_off(hub):
        return False
    with contextlib.suppress(HubError, OSError):
        run(hub, QUICK_SECONDS, pace.REPORTS)
    return True


def run_if_needed(hub: Hub) -> None:
    """Run an exchange after a session's end or a sync.

    A failure shows in `who`, and is no reason to fail those.
    """
    if mirror.is_automatic(hub) or shared_claims.Copy(hub).has_own():
        with contextlib.suppress(HubError):
            run(hub)


def while_active(hub: Hub) -> None:
    """Exchange again and again while sessions are active, so their last changes get out. Hooks start it."""
    started = float("inf")
    with contextlib.suppress(BlockingIOError), hub.lock("exchanging", wait=False):
        while mirror.is_automatic(hub):
            started, has_sessions = time.time(), bool(registry.live(hub))
            # Other clones enforce these, so they must hear when a holder is killed.
            is_holding = any(claim.is_exclusive for claim in exclusive.own_claims(hub))
            if not pace.is_backing_off(hub):
                with contextlib.suppress(HubError):
                    # No later round would make up for the last one.
                    run(hub, allowance=pace.REPORTS if has_sessions else None)
            due = started + mirror.INTERVAL_SECONDS - 1
            if not (has_sessions and _wait(hub, due) and (is_holding or _is_wanted(hub))):
                break
            hub.config = None
        files.remove(mirror.path(hub, "running"))
    # A hook that ran while this was ending has started none, as the start hook after /clear may.
    if any(session.last_active() > started for session in registry.live(hub)):
        mirror.poke(hub)


def _wait(hub: Hub, due: float) -> bool:
    """Wait until `due`, or until the last session has gone. Returns whether the hub is still there."""
    for _ in range(2 * mirror.INTERVAL_SECONDS):
        if not os.path.isdir(hub.records("peers")):
            return False
        files.touch(mirror.path(hub, "running"))
        if time.time() > due or not registry.live(hub):
            break
        time.sleep(0.5)
    return True


def _is_wanted(hub: Hub) -> bool:
    """Whether another round is worth it. With no session left, one more tells the others so."""
    sessions = registry.live(hub)
    last = max((session.last_active() for session in sessions), default=float("inf"))
    if not heard.clones(hub):
        return time.time() - last < ALONE_SECONDS
    # One long command fires no hook.
    is_working = any(states.state_of(session) == registry.BUSY for session in sessions)
    return time.time() - last < (WORKING_SECONDS if is_working else LINGER_SECONDS)


def leave(hub: Hub) -> None:
    """Take this clone's report off the remote, unless a message still depends on it."""
    with turn(hub):
        refs = Refs(hub, QUICK_SECONDS)
        if (tip := refs.tips().get(reports.own_ref(hub))) and not post.outgoing(hub):
            refs.replace(reports.own_ref(hub), tip, None)
