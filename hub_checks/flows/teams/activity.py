"""What each member is doing, from its hooks and its pane."""

import time
from dataclasses import dataclass

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import records, screens
from hub_checks.base import config, config_schema
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Member, Team, Trouble
from hub_checks.features.orders import listing
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.peers.presence import states
from hub_checks.features.usage import budgets
from hub_checks.model import alerts, approvals
from hub_checks.model.alerts import Alert
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

from . import manifest, panes, pulse, troubles
from .manifest import LEAD
from .statuses import MemberStatus, TeamStatus

STARTING, WORKING, IDLE, WAITING, DEAD, STOPPED = "starting", "working", "idle", "waiting", "dead", "stopped"
HALTED = troubles.POLICIES[troubles.HALTED].state
FROM_HOOKS = {registry.BUSY: WORKING, registry.IDLE: IDLE, registry.WAITING: WAITING}
# A client that has run no hook by then is most likely asking whether to trust the folder or the hooks.
START_SECONDS = 20
# The kinds of alert for a member in trouble: while it is tried again, and once that is left to a person.
RETRIED, GIVEN_UP = "agent-retried", "agent-down"


@dataclass
class Activity:
    member: Member
    state: str
    session: Session | None
    trouble: Trouble | None = None
    # Whether a message would start a turn. Its subagents may be at work.
    is_between_turns: bool = False

    @property
    def is_awake(self) -> bool:
        return self.state not in (DEAD, STOPPED, HALTED)

    @property
    def may_work_on(self) -> bool:
        """Whether it is awake, or will be started again without anybody's help."""
        return self.is_awake or bool(self.trouble and troubles.is_retried(self.member, self.trouble))

    @property
    def needs_person(self) -> bool:
        return self.state == WAITING or (
            self.state == STARTING and time.time() - self.member.launched > START_SECONDS
        )


def of(hub: Hub, team: Team) -> list[Activity]:
    listed, sessions = panes.listing(team), sorted(registry.live(hub), key=lambda session: session.started)
    by_address, found = {session.address: session for session in sessions}, []
    for member in team.members.values():
        session = by_address.get(member.address)
        if not member.is_stopped and (halted := troubles.of_halted(hub, member)):
            found.append(Activity(member, HALTED, None, halted))
        elif panes.is_running(listed, member.pane):
            found.append(
                _of_session(hub, team, member, session) if session else Activity(member, STARTING, None)
            )
        elif member.is_stopped or team.stopped:
            # One that had died keeps its error when its team stops.
            has_died = not member.is_stopped and member.trouble and member.trouble.cause == troubles.DIED
            found.append(
                Activity(member, DEAD, None, member.trouble) if has_died else Activity(member, STOPPED, None)
            )
        else:
            found.append(Activity(member, DEAD, None, troubles.of_dead(team, member)))
    return found


def _of_session(hub: Hub, team: Team, member: Member, session: Session) -> Activity:
    if _shows_unreported_dialog(team, member):
        return Activity(member, WAITING, session)
    hooked = states.state_of(session)
    trouble, state = troubles.of_last_turn(team, member, session, hooked), FROM_HOOKS[hooked]
    is_between_turns = state == IDLE or trouble is not None
    if is_between_turns and (trouble is None or trouble.cause == records.INTERRUPTED):
        trouble = troubles.of_unread_mail(hub, session) or trouble
    if trouble is None and state == IDLE and _has_subagent_at_work(session):
        state = WORKING
    if trouble is None and state == WORKING:
        values = config.load(hub).values
        trouble = troubles.of_silence(
            session, (values.teams if values else config_schema.Teams()).stall_minutes
        ) or troubles.of_repeating(team, member, session)
    state = troubles.POLICIES[trouble.cause].state if trouble else state
    return Activity(member, state, session, trouble, is_between_turns)


def problems(team: Team, found: list[Activity]) -> list[Alert]:
    """What is wrong with a team now, whether or not its watcher runs."""
    is_watched = not team.stopped and has_watcher(team)
    own = [] if is_watched or team.stopped else [pulse.alert(team)]
    return own + [alert for agent in found if (alert := alert_of(team, agent, is_watched))]


def alert_of(team: Team, agent: Activity, is_watched: bool = True) -> Alert | None:
    """The alert for a member in trouble. `is_watched` says whether the team's watcher runs."""
    member, trouble = agent.member, agent.trouble
    if trouble is None:
        return None
    problem, next_step = troubles.describe(member, trouble, is_watched)
    return alerts.new_alert(
        RETRIED if is_watched and troubles.is_retried(member, trouble) else GIVEN_UP,
        member.address,
        f"{member.address} is {agent.state}: {problem}",
        next_step,
        folder=team.folder,
        is_notice=trouble.cause == records.INTERRUPTED,
    )


def wait_until_started(hub: Hub, team: Team) -> None:
    while any(agent.state == STARTING and not agent.needs_person for agent in of(hub, team)):
        time.sleep(0.2)


def has_watcher(team: Team) -> bool:
    return panes.is_running(panes.listing(team), team.keeper)


def require_room(hub: Hub, team: Team, count: int = 1) -> None:
    """Refuse that many more agents, if a budget or a cap has no room for them."""
    if count:
        budgets.require_room(hub, team.host, team.id)
    caps, others = (
        config.require(hub).teams,
        [other for other in manifest.load_all(hub) if other.id != team.id],
    )
    own = [agent for agent in of(hub, team) if agent.is_awake]
    everyone = own + [agent for other in others for agent in of(hub, other) if agent.is_awake]
    for awake, cap, key in (
        (own, caps.most_per_team, "most_per_team"),
        (everyone, caps.most_agents, "most_agents"),
    ):
        if len(awake) + count > cap:
            finished = ", ".join(_finished(hub, awake))
            advice = f"these have finished, and bin/hub team stop NAME makes room: {finished}"
            problem = f"{len(awake)} agents are awake, and teams.{key} is {cap}"
            raise HubError(f"{problem}; {advice if finished else 'none has finished'}")


def describe(hub: Hub, team: Team) -> tuple[TeamStatus, str]:
    """How a team is doing, as data and as text."""
    found, orders = of(hub, team), _order_states(hub)
    state = f"stopped ({team.stopped})" if team.stopped else "running" if has_watcher(team) else "interrupted"
    advice = (
        f"attach: bin/hub team attach {team.id}"
        if state == "running"
        else f"bin/hub team resume {team.id} goes on"
    )
    lines = [f"Team {team.id}, {team.folder}: {state}; {advice}", f"  {' '.join(team.task.split())[:150]}"]
    members = []
    for agent in found:
        member, order = agent.member, orders.get(agent.member.order, "")
        notes = [member.host]
        if order:
            notes.append(f"{member.order} {order}")
        if member.has_bypass and agent.is_awake:
            notes.append("bypass")
        if agent.needs_person:
            cause = (
                "on a dialog"
                if agent.session
                else "no hook seen, so no task given; it may be asking about trust"
            )
            notes.append(f"{cause}: bin/hub team answer {member.address}")
        lines.append(f"  {member.address:<24}{agent.state:<14}{', '.join(notes)}")
        members.append(_status_of(agent))
        if agent.trouble:
            problem = "; ".join(troubles.describe(member, agent.trouble, state == "running"))
            lines.append(f"    {problem}")
            members[-1]["problem"] = problem
    data = TeamStatus(
        id=team.id,
        folder=team.folder,
        task=team.task,
        state=state,
        socket=team.socket,
        turns=team.turns(),
        members=members,
    )
    return data, "\n".join(lines)


def _status_of(agent: Activity) -> MemberStatus:
    return MemberStatus(
        name=agent.member.name,
        address=agent.member.address,
        role=agent.member.role,
        host=agent.member.host,
        worktree=agent.member.worktree,
        branch=agent.member.branch,
        order=agent.member.order,
        state=agent.state,
        needs_person=agent.needs_person,
    )


def _has_subagent_at_work(session: Session) -> bool:
    reader = hosts.named(session.host).reader()
    return bool(reader and reader.has_subagent_at_work(session.transcript, session.id, session.started))


def _shows_unreported_dialog(team: Team, member: Member) -> bool:
    # Reading a screen starts tmux, which most hosts do not need.
    if not hosts.named(member.host).unreported_dialog:
        return False
    return screens.has_unreported_dialog(member.host, panes.screen(team, member.pane))


def _finished(hub: Hub, awake: list[Activity]) -> list[str]:
    orders, past_work = _order_states(hub), (listing.PROPOSED, *listing.CLOSED)
    return [
        agent.member.address
        for agent in awake
        if agent.state == IDLE
        and agent.member.name != LEAD
        and orders.get(agent.member.order, listing.LANDED) in past_work
    ]


def without_closed_order(hub: Hub, members: list[Member]) -> list[Member]:
    orders = _order_states(hub) if members else {}
    return [member for member in members if orders.get(member.order) not in listing.CLOSED]


def left_unfinished(hub: Hub, agent: Activity, minutes: float) -> str:
    """The order that a member has left for so long, although no order or approval holds it up."""
    session, address = agent.session, agent.member.address
    if agent.state != IDLE or not session or time.time() - session.last_active() < 60 * minutes:
        return ""
    if any(address in (asked.by, *asked.also_by) for asked in approvals.undecided(Viewer.of_owner(hub))):
        return ""
    taken = Ledger.read(hub).rows(Viewer.of_owner(hub), states=(listing.TAKEN,))
    return next((row["id"] for row in taken if row["holder"] == address and not row["waits_for"]), "")


def _order_states(hub: Hub) -> dict[str, str]:
    rows = Ledger.read(hub).rows(Viewer.of_owner(hub), states=listing.STATES)
    return {row["id"]: row["state"] for row in rows}
