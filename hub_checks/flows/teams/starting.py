"""Starting and resuming a team."""

import os
import re
import time

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import markers
from hub_checks.base import config, environment, schema
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import TEAM, Member, Team
from hub_checks.features.guard import grant
from hub_checks.features.orders import issuing, repos
from hub_checks.flows.sessions import checkouts
from hub_checks.model.approvals import Approval
from hub_checks.model.notes import access
from hub_checks.model.sessions.caller import Caller

from . import activity, cleanup, manifest, members, panes, pulse, recovery, target
from .manifest import LEAD

KIND = "team"
# Wider than any host's own list, since a wrapper or a newer client may have other options.
BYPASSING = re.compile(r"dangerous|danger-full|bypass|yolo|allow-all|^-[yf]$|^--force$", re.IGNORECASE)


class Start(schema.Struct):
    """The action of an approval to start a team. One to resume a team has only `resume`, with its name."""

    folder: str
    task: str
    repo: str
    host: str
    branch: str
    model: str
    effort: str
    args: list[str]
    is_solo: bool = False


def request(
    hub: Hub,
    caller: Caller,
    folder: str,
    lead: members.Wanted,
    repo: str,
    branch: str,
    client_args: list[str],
) -> Approval:
    panes.require_tmux()
    if environment.MEMBER in os.environ:
        raise HubError("a team's agent starts no other team", next_step="send main a message")
    if not caller.viewer.sees(folder):
        raise HubError(caller.viewer.why_hidden(folder))
    host = lead.host or config.require(hub).agent.host
    if hosts.named(host).skips_prompts(client_args) or any(map(BYPASSING.search, client_args)):
        raise UsageError(
            "a team bypasses permissions only under a grant", next_step="see bin/hub away on --help"
        )
    if (chosen := checkouts.choose(hub, folder, repo or None)) is None:
        raise HubError(f"a team needs a repo; {access.how_to_add(folder)}")
    members.require_host(hub, host, folder, lead.effort)
    task = issuing.required("the task", lead.task, members.LONGEST_TASK)
    asked = Start(folder, task, chosen.name, host, branch, lead.model, lead.effort, client_args)
    return Approval(KIND, schema.encode(asked), f"start a team in {folder}", folder, caller.address)


def waits_for_owner(hub: Hub, client_args: list[str]) -> bool:
    """Whether an agent's start needs approval: without a grant, or with client options, which may loosen."""
    return markers.is_agent_session() and bool(client_args or not grant.current(hub))


def resumed(action: dict[str, object]) -> str:
    """The team or agent that an approval resumes; empty for one that starts a team."""
    return schema.decode(action.get("resume", ""), str)


def describe(hub: Hub, action: dict[str, object]) -> str:
    if name := resumed(action):
        tasks = [team.task for team in manifest.load_all(hub) if name.endswith(team.id)]
        return "\n".join([f"Resume {name}:", *tasks])
    asked = schema.decode(action, Start)
    how = " ".join(filter(None, [asked.host, asked.model, asked.effort, *asked.args]))
    where = " ".join(filter(None, [asked.repo, asked.branch]))
    return f"Start a team ({how}) in {asked.folder}, on {where}:\n{asked.task}"


def check(hub: Hub, action: dict[str, object]) -> None:
    if name := resumed(action):
        manifest.choose(hub, Caller(hub, None, None), name)


def carry_out(hub: Hub, action: dict[str, object]) -> dict[str, object]:
    if name := resumed(action):
        team, member = manifest.choose(hub, Caller(hub, None, None), name)
        resume(hub, team.id, member)
        return {"team": team.id}
    return {"team": start(hub, action).id}


def start(hub: Hub, action: dict[str, object], team_id: str = "", trigger: str = "") -> Team:
    asked = schema.decode(action, Start)
    listed = checkouts.choose(hub, asked.folder, asked.repo)
    assert listed
    checkouts.ensure(hub, listed)
    repo = next(iter(repos.worktrees(repos.choose(hub, asked.folder, listed.name)[1])))
    team_id = team_id or os.urandom(3).hex()
    code = hub.path(os.path.expanduser(config.require(hub).code.dir))
    team = Team(
        id=team_id,
        folder=asked.folder,
        task=asked.task,
        repo_name=listed.name,
        repo=repo,
        branch=target.ensure(repo, asked.branch),
        host=asked.host,
        client_args=asked.args,
        directory=os.path.join(os.path.realpath(code), config.unique_name(hub), "teams", team_id),
        started=time.time(),
        trigger=trigger,
        is_solo=asked.is_solo,
    )
    team.begin_run()
    try:
        with hub.lock(TEAM.lock):
            lead = members.Wanted(LEAD, model=asked.model, effort=asked.effort)
            members.enlist(hub, Caller(hub, None, None), team, lead)
            _start_watcher(hub, team)
    except BaseException:
        if team.members:
            manifest.save(hub, team)
            cleanup.clean_up(hub, team.id)
        raise
    return team


def resume(hub: Hub, team_id: str, only: Member | None, keeps_caps: bool = False) -> Team:
    """Start the agents that are down, and try again for those in trouble, however often that has failed.

    With `keeps_caps`, as when nobody asked for it, one that was stopped alone or given up on stays down.
    """
    panes.require_tmux()
    with manifest.editing(hub, team_id) as team:
        found = [agent for agent in activity.of(hub, team) if agent.trouble or not agent.is_awake]
        if only:
            wanted = [agent for agent in found if agent.member.name == only.name]
        elif keeps_caps:
            wanted = [agent for agent in found if agent.state == activity.DEAD and not agent.member.tries]
        else:
            wanted = [agent for agent in found if not agent.member.is_stopped]
        activity.require_room(hub, team, sum(not agent.is_awake for agent in wanted))
        # An orchestrator may resume one agent by itself, so that must leave the caps as they are.
        if team.stopped or not (only or keeps_caps or activity.has_watcher(team)):
            team.begin_run()
            # Only the owner gets here, and from now on it runs on their say.
            team.trigger = ""
        try:
            for agent in wanted:
                recovery.try_now(hub, team, agent)
            if not (only or keeps_caps):
                _resume_stopped_alone(hub, team, found)
        finally:
            _start_watcher(hub, team)
    return team


def _resume_stopped_alone(hub: Hub, team: Team, found: list[activity.Activity]) -> None:
    """Start the members that were stopped one by one, while there is room, unless their order is closed."""
    stopped = {agent.member.name: agent for agent in found if agent.member.is_stopped}
    for member in activity.without_closed_order(hub, [agent.member for agent in stopped.values()]):
        try:
            activity.require_room(hub, team)
        except HubError:
            return
        recovery.try_now(hub, team, stopped[member.name])


def replace_watcher(hub: Hub, team_id: str) -> None:
    with manifest.editing(hub, team_id) as team:
        if team.stopped:
            return
        if panes.listing(team):
            _start_watcher(hub, team)
        else:  # Somebody has ended its tmux server, or the machine is going down.
            pulse.set_alarm(hub, team, 0)


def _start_watcher(hub: Hub, team: Team) -> None:
    if not activity.has_watcher(team):
        pulse.set_alarm(hub, team)
        team.keeper = panes.open_pane(hub, team, panes.WATCHER, "keep", team.id)
        manifest.save(hub, team)
