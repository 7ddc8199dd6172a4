"""Getting a member to work again, after a wait that grows and for a bounded number of tries."""

import time

from hub_checks.adapters.hosts import records
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Member, Team
from hub_checks.features.peers.messages import from_hub

from . import activity, dialogs, members, panes, troubles
from .activity import Activity
from .troubles import DIED, REPEATING, UNWOKEN

# An agent that is idle this long after a try has recovered.
RECOVERED_SECONDS = 600
# What an answer of the model shows to be over. An agent may well answer, and then die or stall as before.
ENDED_BY_AN_ANSWER = (
    records.ERROR,
    records.LIMIT,
    records.SIGNED_OUT,
    records.INTERRUPTED,
    UNWOKEN,
    REPEATING,
)
# For these the agent is asked to go on, and keeps its conversation.
ASKED_FIRST = (records.ERROR, records.LIMIT, records.INTERRUPTED, records.REFUSED)
# Gemini forgets a prompt that failed, and the messages that came with it.
CARRY_ON = (
    "Your last turn was cut short. Carry on where you were. "
    "Any message that came with that turn is in: {hub} inbox --all"
)


def look_after(hub: Hub, team: Team, agent: Activity) -> None:
    """Plan the next try for a member in trouble, and make it once it is due."""
    member, trouble = agent.member, agent.trouble
    if agent.state == activity.IDLE and time.time() - member.last_try > RECOVERED_SECONDS:
        member.tries, member.reported = {}, []
    if trouble is None:
        member.trouble = None
    elif not troubles.is_same(trouble, member.trouble):
        trouble.due, member.trouble = troubles.next_try(member, trouble.cause), trouble
        if trouble.cause == DIED:
            member.last_screen = dialogs.view(team, member)
    elif (planned := member.trouble) and 0 < planned.due <= time.time():
        if not troubles.next_try(member, trouble.cause):
            planned.due = 0
        elif trouble.cause == DIED or _asks(member) or not panes.is_watched(team, member.pane):
            _try(hub, team, member)


def try_now(hub: Hub, team: Team, agent: Activity) -> None:
    """Make the first try at once, however many have failed."""
    member = agent.member
    was_tried = bool(agent.trouble and member.tries.get(agent.trouble.cause))
    member.tries, member.reported = {}, []
    if agent.trouble and agent.is_awake:
        if not troubles.is_same(agent.trouble, member.trouble):
            member.trouble = agent.trouble
        if was_tried and agent.trouble.cause == records.REFUSED:
            member.tries[records.REFUSED] = 1
        _try(hub, team, member)
    else:
        members.restart(hub, team, member)
        member.trouble = None


def _try(hub: Hub, team: Team, member: Member) -> None:
    trouble = member.trouble
    assert trouble
    asks, tries = _asks(member), member.tries.get(trouble.cause, 0) + 1
    # Counted first, so that a try which fails is bounded too.
    member.tries[trouble.cause], member.last_try = tries, time.time()
    trouble.is_tried, trouble.due = True, time.time() + troubles.WAKE_SECONDS
    if asks:
        from_hub.send(hub, member.address, team.folder, CARRY_ON.format(hub=hub.command("hub")))
        return
    if trouble.cause == DIED:
        activity.require_room(hub, team)
    # The conversation itself may be what the model refuses, or what the client dies of.
    if trouble.cause == records.REFUSED or (trouble.cause == DIED and tries > 2):
        member.session = member.transcript = ""
    members.restart(hub, team, member)


def _asks(member: Member) -> bool:
    """Whether the next try is a message. One that did not wake the agent is followed by a restart."""
    trouble = member.trouble
    assert trouble
    # Some clients shorten a conversation that was too long at the next prompt, so that gets one chance.
    is_refused_again = trouble.cause == records.REFUSED and trouble.cause in member.tries
    return trouble.cause in ASKED_FIRST and not trouble.is_tried and not is_refused_again


def note_answer(member: Member, moment: float) -> None:
    """Count the tries from nothing, if the model has answered since the last one."""
    if moment > member.answered:
        member.answered = moment
        if moment > member.last_try:
            member.tries = {cause: n for cause, n in member.tries.items() if cause not in ENDED_BY_AN_ANSWER}
            member.reported = [cause for cause in member.reported if cause not in ENDED_BY_AN_ANSWER]
