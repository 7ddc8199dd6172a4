"""Adding a member, and starting, stopping and replacing its agent."""

import os
import time
from dataclasses import dataclass
from typing import NoReturn

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import markers, wiring
from hub_checks.adapters.hosts.launch import Launch
from hub_checks.base import environment, git
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Member, Team
from hub_checks.features.guard import grant, standing
from hub_checks.features.orders import issuing, repos, taking
from hub_checks.features.orders.ledger import Ledger
from hub_checks.flows.sessions import launcher
from hub_checks.flows.walls import choosing
from hub_checks.model.sessions import registry, seats
from hub_checks.model.sessions.caller import Caller

from . import activity, closing, manifest, panes, roles
from .manifest import LEAD

# It holds no task, since only the start hook may give one.
FIRST_PROMPT = (
    "Begin with the assignment that the hub gave you at the start of this session. If there is none, say so."
)
LONGEST_TASK = 10_000


@dataclass
class Wanted:
    role: str
    order: str = ""
    task: str = ""
    host: str = ""
    model: str = ""
    effort: str = ""


def add(hub: Hub, caller: Caller, team_id: str, wanted: Wanted) -> Member:
    with manifest.editing(hub, team_id) as team:
        own = manifest.member_of(team, caller)
        if markers.is_agent_session() and not (own and own.name == LEAD):
            raise HubError(
                "only its orchestrator adds to a team",
                next_step=f"send {team.members[LEAD].address} a message",
            )
        if team.stopped or wanted.role == LEAD:
            raise HubError(f"team {team.id} is stopped" if team.stopped else "a team has one orchestrator")
        return enlist(hub, caller, team, wanted)


def enlist(hub: Hub, caller: Caller, team: Team, wanted: Wanted) -> Member:
    """Call it under the teams' lock."""
    role = roles.load(hub, wanted.role)
    if role.needs_order and not wanted.order:
        raise UsageError(f"a {wanted.role} needs --order ID", next_step="bin/hub order new issues one")
    host = wanted.host or role.host or team.host
    require_host(hub, host, team.folder, wanted.effort or role.effort)
    activity.require_room(hub, team)
    order = Ledger.read(hub).get(wanted.order, caller.viewer) if wanted.order else None
    if order and not os.path.samefile(next(iter(repos.worktrees(repos.locate(hub, order)))), team.repo):
        raise HubError(f"{order.id} is in {order.repo}, and this team works in {team.repo_name}")
    number = sum(member.role == wanted.role for member in team.members.values()) + 1
    lead = team.members.get(LEAD)
    teams_model, teams_effort = (lead.model, lead.effort) if lead and lead.host == host else ("", "")
    name = LEAD if wanted.role == LEAD else f"{wanted.role}{number}"
    start_at = order.start if order else ""
    member = Member(
        name=name,
        role=wanted.role,
        address=f"{name}-{team.id}",
        host=host,
        model=wanted.model or role.model or teams_model,
        effort=wanted.effort or role.effort or teams_effort,
        worktree=os.path.join(team.directory, name),
        branch=f"team/{team.id}/{name}",
        base=repos.require_commit(
            team.repo, start_at or f"refs/heads/{order.branch if order else team.branch}"
        ),
        order=order.id if order else "",
        task=issuing.required("task", wanted.task, LONGEST_TASK) if wanted.task else "",
    )
    if order and role.needs_order:
        taking.assign(hub, caller, order.id, member.address)
    team.members[name] = member
    manifest.save(hub, team)
    try:
        start(hub, team, member)
    except HubError as error:
        advice = "" if name == LEAD else f"; bin/hub team resume {member.address} tries again"
        raise HubError(f"{member.address} did not start: {error}{advice}") from None
    return member


def require_host(hub: Hub, host: str, folder: str, effort: str) -> None:
    if host not in hosts.NAMES:
        raise UsageError(f"a team member needs a host with hooks: {', '.join(hosts.NAMES)}")
    if effort and not hosts.named(host).takes_effort:
        raise UsageError(f"{host} has no option for the effort", next_step="leave it out, also of the role")
    launcher.require_client(hub, Launch(host, wiring.command(hub, host), folder, hub.root))


def start(hub: Hub, team: Team, member: Member) -> None:
    if not os.path.isdir(member.worktree):
        where = (
            [member.worktree, member.branch]
            if repos.tip(team.repo, member.branch)
            else ["-b", member.branch, member.worktree, member.base]
        )
        git.run(team.repo, "worktree", "add", "--quiet", "--force", *where, timeout=600)
    order = Ledger.read(hub).find(member.order)
    branches = [team.branch, *([order.branch] if order else [])]
    seats.put(hub, member.address, team.folder, roles.assignment(hub, team, member), team.repo, branches)
    member.has_bypass, member.launched = may_bypass(hub, team), time.time()
    member.is_walled = choosing.is_due(hub, team)
    member.is_stopped = member.is_handing_off = member.is_asked_for_handoff = False
    manifest.save(hub, team)
    member.pane = panes.open_pane(hub, team, member.name, "launch", member.address)


def may_bypass(hub: Hub, team: Team) -> bool:
    away, word = grant.current(hub), standing.covering(hub, team.trigger)
    return bool((away and away.allows_bypass) or (word and word.bypass))


def end(hub: Hub, team: Team, members: list[Member]) -> None:
    closing.close(
        hub, team, [member.pane for member in members if member.pane], [member.address for member in members]
    )
    for member in members:
        member.pane = None
    registry.retire_dead(hub)


def stop(hub: Hub, team: Team, members: list[Member]) -> None:
    """End these members' agents. They stay down when the team resumes."""
    end(hub, team, members)
    for member in members:
        member.is_stopped = True


def restart(hub: Hub, team: Team, member: Member) -> None:
    end(hub, team, [member])
    if member.is_handing_off:
        member.session = member.transcript = ""
    start(hub, team, member)


def hand_off(hub: Hub, caller: Caller, text: str) -> str:
    team, _ = manifest.choose(hub, caller, "")
    with manifest.editing(hub, team.id) as team:
        if (member := manifest.member_of(team, caller)) is None:
            raise HubError("only a team's agent can hand off")
        member.handoff, member.is_handing_off = issuing.required("a handoff", text, LONGEST_TASK), True
    return "Saved. End your turn now; a fresh agent takes over from the handoff."


def become_agent(hub: Hub, team: Team, member: Member) -> NoReturn:
    """What a member's pane runs."""
    extra = [*team.client_args] if member.host == team.host else []
    host = hosts.named(member.host)
    if host.resume_option and os.path.isfile(member.transcript):
        extra += [host.resume_option, member.session]
    options = {"in": member.worktree, "member": member.address, "host": member.host}
    options |= {"model": member.model, "effort": member.effort}
    words = [f"--{name}={value}" for name, value in options.items() if value]
    # The manifest is not root's to write, so its word is not enough.
    has_bypass = member.has_bypass and may_bypass(hub, team)
    environment.apply({environment.BYPASS: "1" if has_bypass else ""})
    if has_bypass:
        extra += host.bypass_arguments
    if choosing.for_member(hub, team):
        words.append("--walled")
    work = [hub.path("bin", "hub"), "work", team.folder, "--here", "--no-remote", f"--prompt={FIRST_PROMPT}"]
    os.execv(work[0], [*work, *words, "--", *extra])
