"""What each member is doing, from its hooks and its pane."""

import time
from dataclasses import dataclass

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import screens
from hub_checks.base import config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.orders import listing, queries
from hub_checks.features.peers.presence import states
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

from . import manifest, panes
from .manifest import LEAD, Member, Team

STARTING, WORKING, IDLE, WAITING, DEAD, STOPPED = "starting", "working", "idle", "waiting", "dead", "stopped"
FROM_HOOKS = {registry.BUSY: WORKING, registry.IDLE: IDLE, registry.WAITING: WAITING}
# A client that has run no hook by then is most likely asking whether to trust the folder or the hooks.
START_SECONDS = 20


@dataclass
class Standing:
    member: Member
    state: str
    session: Session | None

    @property
    def is_awake(self) -> bool:
        return self.state not in (DEAD, STOPPED)

    @property
    def needs_person(self) -> bool:
        return self.state == WAITING or (
            self.state == STARTING and time.time() - self.member.launched > START_SECONDS
        )


def of(hub: Hub, team: Team) -> list[Standing]:
    listed, sessions = panes.listing(team), sorted(registry.live(hub), key=lambda each: each.started)
    by_address, found = {session.address: session for session in sessions}, []
    for member in team.members.values():
        session = by_address.get(member.address)
        if not panes.is_running(listed, member.pane):
            found.append(Standing(member, STOPPED if member.is_stopped or team.stopped else DEAD, None))
        elif session is None:
            found.append(Standing(member, STARTING, None))
        elif _shows_unreported_dialog(team, member):
            found.append(Standing(member, WAITING, session))
        else:
            found.append(Standing(member, FROM_HOOKS[states.state_of(session)], session))
    return found


def wait_until_started(hub: Hub, team: Team) -> None:
    while any(each.state == STARTING and not each.needs_person for each in of(hub, team)):
        time.sleep(0.2)


def has_watcher(team: Team) -> bool:
    return panes.is_running(panes.listing(team), team.keeper)


def require_room(hub: Hub, team: Team, count: int = 1) -> None:
    caps, others = config.require(hub).teams, [each for each in manifest.load_all(hub) if each.id != team.id]
    own = [each for each in of(hub, team) if each.is_awake]
    everyone = own + [each for other in others for each in of(hub, other) if each.is_awake]
    for awake, cap, key in (
        (own, caps.most_per_team, "most_per_team"),
        (everyone, caps.most_agents, "most_agents"),
    ):
        if len(awake) + count > cap:
            finished = ", ".join(_finished(hub, awake))
            advice = f"these have finished, and bin/hub team stop NAME makes room: {finished}"
            problem = f"{len(awake)} agents are awake, and teams.{key} is {cap}"
            raise HubError(f"{problem}; {advice if finished else 'none has finished'}")


def describe(hub: Hub, team: Team) -> tuple[dict[str, object], str]:
    found, orders = of(hub, team), _order_states(hub)
    state = f"stopped ({team.stopped})" if team.stopped else "running" if has_watcher(team) else "interrupted"
    advice = (
        f"attach: bin/hub team attach {team.id}"
        if state == "running"
        else f"bin/hub team resume {team.id} goes on"
    )
    lines = [f"Team {team.id}, {team.folder}: {state}; {advice}", f"  {' '.join(team.task.split())[:150]}"]
    members = []
    for each in found:
        member, order = each.member, orders.get(each.member.order, "")
        notes = [
            member.host,
            order and f"{member.order} {order}",
            member.has_bypass and each.is_awake and "bypass",
        ]
        if each.needs_person:
            cause = (
                "on a dialog"
                if each.session
                else "no hook seen, so no task given; it may be asking about trust"
            )
            notes.append(f"{cause}: bin/hub team answer {member.address}")
        remarks = ", ".join(note for note in notes if isinstance(note, str) and note)
        lines.append(f"  {member.address:<24}{each.state:<10}{remarks}")
        facts = {
            key: getattr(member, key)
            for key in ("name", "address", "role", "host", "worktree", "branch", "order")
        }
        members.append({**facts, "state": each.state, "needs_person": each.needs_person})
    data = {"id": team.id, "folder": team.folder, "task": team.task, "state": state, "socket": team.socket}
    return {**data, "turns": team.turns(), "members": members}, "\n".join(lines)


def _shows_unreported_dialog(team: Team, member: Member) -> bool:
    # Reading a screen starts tmux, which most hosts do not need.
    if not hosts.named(member.host).unreported_dialog:
        return False
    return screens.has_unreported_dialog(member.host, panes.screen(team, member.pane))


def _finished(hub: Hub, awake: list[Standing]) -> list[str]:
    orders, past_work = _order_states(hub), (listing.PROPOSED, *listing.CLOSED)
    return [
        each.member.address
        for each in awake
        if each.state == IDLE
        and each.member.name != LEAD
        and orders.get(each.member.order, listing.LANDED) in past_work
    ]


def _order_states(hub: Hub) -> dict[str, str]:
    return {row["id"]: row["state"] for row in queries.rows(hub, with_closed=True)[0]}
