"""What a team consists of. Each thing is written here before it is made, and cleanup removes nothing else."""

import contextlib
from collections.abc import Iterator

from hub_checks.base import files, store
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import TEAM, Member, Team
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions.caller import Caller

LEAD = "orchestrator"


def save(hub: Hub, team: Team) -> None:
    stored(hub, team.id).write(team)


def load(hub: Hub, team_id: str) -> Team:
    if not (team_id.isalnum() and (team := stored(hub, team_id).read())):
        raise UsageError(f"there is no team {team_id[:40]}", next_step="bin/hub team status lists them")
    return team


def load_all(hub: Hub) -> list[Team]:
    """This clone's teams, oldest first."""
    return sorted(TEAM.read_all(hub, hub.clone_id()), key=lambda team: team.started)


def visible(viewer: Viewer) -> list[Team]:
    return [team for team in load_all(viewer.hub) if viewer.sees(team.folder)]


@contextlib.contextmanager
def editing(hub: Hub, team_id: str) -> Iterator[Team]:
    """Lock the teams, and save this one's changes even after a failure, unless it has been removed."""
    with hub.lock(TEAM.lock):
        team = load(hub, team_id)
        before = store.dumps(team)
        try:
            yield team
        finally:
            if store.dumps(team) != before and files.signature(stored(hub, team_id).path):
                save(hub, team)


def choose(hub: Hub, caller: Caller, typed: str) -> tuple[Team, Member | None]:
    """A team by its id, or a member by its address or name. By default, the caller's team or the only one."""
    teams = visible(caller.viewer)
    if named := [team for team in teams if typed == team.id]:
        return named[0], None
    near = [team for team in teams if member_of(team, caller)] or teams
    members = [
        (team, member) for team in teams for member in team.members.values() if member.address == typed
    ]
    members = members or [(team, team.members[typed]) for team in near if typed in team.members]
    found: list[tuple[Team, Member | None]] = [*members] if typed else [(team, None) for team in near]
    if len(found) != 1:
        problem = "say which team or agent" if found else f"there is no team or agent {typed[:40]}".rstrip()
        raise UsageError(f"{problem}", next_step="bin/hub team status lists them")
    return found[0]


def member_of(team: Team, caller: Caller) -> Member | None:
    return next((member for member in team.members.values() if member.address == caller.address), None)


def stored(hub: Hub, team_id: str) -> store.Stored[Team]:
    return TEAM.at(hub, hub.clone_id(), team_id)
