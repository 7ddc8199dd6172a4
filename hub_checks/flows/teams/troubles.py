"""What keeps a member from working, and what is tried about it.

A turn's end and an agent's silence are noticed whatever their cause. The cause only picks the remedy.
"""

import time
from typing import NamedTuple

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import records, screens
from hub_checks.base.clock import utc
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Member, Team, Trouble
from hub_checks.features.peers.messages import mailbox
from hub_checks.features.peers.presence import states
from hub_checks.model.sessions import registry, seats
from hub_checks.model.sessions.registry import Session
from hub_checks.scanner.display import one_line

from . import panes

DIED, SILENT, UNWOKEN, HALTED = "died", "silent", "unwoken", "halted"
REPEATING = "repeating"
LONGEST_WAIT = 1800
# For an agent to take a message, after which it is restarted.
WAKE_SECONDS = 180
# A client may show an empty prompt while one of its hooks runs.
HOOK_SECONDS = 20
# A few failed requests are not worth a notification.
REPEAT_SECONDS = 60
MOST_CHARACTERS, LAST_LINES = 240, 3


class Policy(NamedTuple):
    state: str
    wording: str
    # The seconds before the first try. Each further wait is twice as long.
    first_wait: int = 0
    most_tries: int = 0


POLICIES = {
    records.ERROR: Policy("failed", "its turn ended on an error", 15, 12),
    # A usage limit may last five hours.
    records.LIMIT: Policy("rate-limited", "its turn ended on a rate or usage limit", 300, 16),
    records.REFUSED: Policy("failed", "the model refused its conversation, which may be too long", 15, 3),
    records.SIGNED_OUT: Policy("failed", "its client must be signed in again"),
    # Somebody meant it to stop.
    records.INTERRUPTED: Policy("interrupted", "its turn was interrupted, and a message starts the next"),
    # The wait lets a tool finish that was silent because the machine slept.
    SILENT: Policy("stalled", "a tool call or the model's answer has outlasted teams.stall_minutes", 60, 3),
    # The client keeps its conversation by that. It counts as silent once that has lasted too long.
    REPEATING: Policy("stalled", "its requests to the model fail, and its client repeats them by itself"),
    UNWOKEN: Policy("stalled", "it has not woken for a message", 15, 3),
    DIED: Policy("dead", "its client has exited", 15, 5),
    HALTED: Policy("halted", "the hub has stopped it"),
}


def of_halted(hub: Hub, member: Member) -> Trouble | None:
    reason = seats.why_halted(hub, member.address)
    return Trouble(HALTED, one_line(reason, MOST_CHARACTERS), member.launched) if reason else None


def of_dead(team: Team, member: Member) -> Trouble:
    """Why a member's client is gone, from what it last printed."""
    screen = panes.last_output(team, member.pane)
    if not screen and member.trouble and member.trouble.cause == DIED:
        return member.trouble
    lines = [line for line in screen.split("\n") if line.strip()]
    return Trouble(DIED, one_line(" ".join(lines[-LAST_LINES:]), MOST_CHARACTERS), member.launched)


def of_last_turn(team: Team, member: Member, session: Session, state: str) -> Trouble | None:
    """What cut a member's last turn short, if no other has begun. `state` is that of its session."""
    if failure := states.failure_of(session):
        return Trouble(failure.cause, one_line(failure.text, MOST_CHARACTERS), failure.moment)
    # A turn that ends well runs the stop hook, which leaves the session idle.
    if session.state != registry.IDLE and (state == registry.IDLE or _shows_no_turn(team, member, session)):
        return Trouble(records.INTERRUPTED, "", session.last_active())
    return None


def of_silence(session: Session, stall_minutes: float) -> Trouble | None:
    """A member at work has stalled when no hook has run for so long, for it or for a subagent."""
    heard = session.last_active()
    return Trouble(SILENT, "", heard) if heard and time.time() - heard > 60 * stall_minutes else None


def of_repeating(team: Team, member: Member, session: Session) -> Trouble | None:
    """It lasts until the next hook, since the client says so only during some of its attempts."""
    trouble = Trouble(REPEATING, "", session.last_active())
    if is_same(trouble, member.trouble):
        return trouble
    if not hosts.named(member.host).retry_status or time.time() - trouble.since < REPEAT_SECONDS:
        return None
    return trouble if screens.is_retrying(member.host, panes.screen(team, member.pane)) else None


def of_unread_mail(hub: Hub, session: Session) -> Trouble | None:
    oldest = next(mailbox.waiting_for(hub, session.address, session.folder), None)
    since = max(oldest["order"] / 1e9, session.last_active()) if oldest else time.time()
    return Trouble(UNWOKEN, "", since) if time.time() - since > WAKE_SECONDS else None


def is_same(trouble: Trouble, other: Trouble | None) -> bool:
    return other is not None and (trouble.cause, trouble.since) == (other.cause, other.since)


def next_try(member: Member, cause: str) -> float:
    """When to try again, or 0 if that is left to a person."""
    policy, tries = POLICIES[cause], member.tries.get(cause, 0)
    return time.time() + min(policy.first_wait << tries, LONGEST_WAIT) if tries < policy.most_tries else 0


def is_retried(member: Member, trouble: Trouble) -> bool:
    """Whether a team's watcher has a try left for it."""
    planned = member.trouble if is_same(trouble, member.trouble) else None
    return bool(planned.due if planned else next_try(member, trouble.cause))


def describe(member: Member, trouble: Trouble, has_watcher: bool) -> tuple[str, str]:
    """What is wrong, and what happens next or is left to do."""
    policy, tries = POLICIES[trouble.cause], member.tries.get(trouble.cause, 0)
    problem = f"{policy.wording} ({trouble.text})" if trouble.text else policy.wording
    if trouble.cause == HALTED:
        return problem, f"once that is settled, run bin/hub team resume {member.address}"
    if trouble.cause == REPEATING and has_watcher:
        return problem, "it is restarted if that outlasts teams.stall_minutes"
    if not (has_watcher and is_retried(member, trouble)):
        tried = f"tried again {tries} times; " if tries > 1 else ""
        return problem, f"{tried}see bin/hub team screen {member.address}, then team resume {member.address}"
    planned = member.trouble if is_same(trouble, member.trouble) else None
    if planned and planned.is_tried:
        return problem, f"try {tries} of {policy.most_tries} has begun"
    when = f"at {utc(planned.due)}" if planned else "soon"
    return problem, f"try {tries + 1} of {policy.most_tries} follows {when}"


def _shows_no_turn(team: Team, member: Member, session: Session) -> bool:
    if not screens.can_read_prompt(member.host) or time.time() - session.last_active() < HOOK_SECONDS:
        return False
    return screens.has_empty_prompt(member.host, panes.screen(team, member.pane))
