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

from . import activity, cleanup, manifest, members, panes, target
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
    """Start those that died or stopped with the team. One that was stopped alone must be named."""
    panes.require_tmux()
    with manifest.editing(hub, team_id) as team:
        asleep = [agent.member for agent in activity.of(hub, team) if not agent.is_awake]
        wanted = [
            member for member in asleep if (member.name == only.name if only else not member.is_stopped)
        ]
        activity.require_room(hub, team, len(wanted))
        # An orchestrator may resume one agent by itself, so that must leave the caps as they are.
        if team.stopped or not (only or keeps_caps or activity.has_watcher(team)):
            team.begin_run()
            # Only the owner gets here, and from now on it runs on their say.
            team.trigger = ""
        try:
            for member in wanted:
                members.restart(hub, team, member)
        finally:
            _start_watcher(hub, team)
    return team


def replace_watcher(hub: Hub, team_id: str) -> None:
    with manifest.editing(hub, team_id) as team:
        if not team.stopped and any(agent.is_awake for agent in activity.of(hub, team)):
            _start_watcher(hub, team)


def _start_watcher(hub: Hub, team: Team) -> None:
    if not activity.has_watcher(team):
        team.keeper = panes.open_pane(hub, team, "status", "keep", team.id)
        manifest.save(hub, team)
