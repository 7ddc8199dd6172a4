"""What a team consists of. Each thing is written here before it is made, and cleanup removes nothing else."""

import contextlib
import time
from collections.abc import Iterator

import msgspec

from hub_checks.base import files
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.sessions.caller import Caller

LEAD = "orchestrator"


class Pane(msgspec.Struct):
    id: str
    # A new tmux server hands out the same ids again.
    pid: int


class Member(msgspec.Struct):
    name: str
    role: str
    address: str
    host: str
    model: str
    worktree: str
    branch: str
    base: str
    order: str = ""
    task: str = ""
    effort: str = ""
    pane: Pane | None = None
    launched: float = 0
    is_stopped: bool = False
    has_bypass: bool = False
    # The session that a relaunch continues.
    session: str = ""
    transcript: str = ""
    handoff: str = ""
    is_asked_for_handoff: bool = False
    is_handing_off: bool = False
    # By session, since a replacement starts from nothing.
    turns: dict[str, int] = {}


class Team(msgspec.Struct):
    id: str
    folder: str
    task: str
    repo_name: str
    repo: str
    branch: str
    host: str
    client_args: list[str]
    directory: str
    started: float
    members: dict[str, Member] = {}
    socket: str = ""
    keeper: Pane | None = None
    # Why it is stopped; empty while it runs.
    stopped: str = ""
    # When it was last started or resumed, which is what the caps count from.
    resumed: float = 0
    turns_before: int = 0

    def turns(self) -> int:
        return sum(sum(member.turns.values()) for member in self.members.values())

    def begin_run(self) -> None:
        self.stopped, self.resumed, self.turns_before = "", time.time(), self.turns()


def save(hub: Hub, team: Team) -> None:
    files.write_record(path(hub, team.id), msgspec.to_builtins(team), durable=True)


def load(hub: Hub, team_id: str) -> Team:
    if not (team_id.isalnum() and (record := files.read_record(path(hub, team_id)))):
        raise UsageError(f"there is no team {team_id[:40]}; bin/hub team status lists them")
    return msgspec.convert(record, Team)


def load_all(hub: Hub) -> list[Team]:
    """A copied hub brings the original's manifests along, and must leave those teams alone."""
    found = []
    for name in files.list_names(hub.records("teams", hub.clone_id())):
        with contextlib.suppress(UsageError):
            found.append(load(hub, name))
    return sorted(found, key=lambda team: team.started)


@contextlib.contextmanager
def editing(hub: Hub, team_id: str) -> Iterator[Team]:
    """One lock serves all teams, since the cap on agents spans them."""
    with hub.lock("teams"):
        team = load(hub, team_id)
        before = msgspec.to_builtins(team)
        try:
            yield team
        finally:
            if msgspec.to_builtins(team) != before and files.signature(path(hub, team_id)):
                save(hub, team)


def choose(hub: Hub, caller: Caller, typed: str) -> tuple[Team, Member | None]:
    """A team by its id, or a member by its address or name. By default, the caller's team or the only one."""
    teams = [team for team in load_all(hub) if caller.viewer.sees(team.folder)]
    if named := [team for team in teams if typed == team.id]:
        return named[0], None
    near = [team for team in teams if member_of(team, caller)] or teams
    members = [(team, each) for team in teams for each in team.members.values() if each.address == typed]
    members = members or [(team, team.members[typed]) for team in near if typed in team.members]
    found: list[tuple[Team, Member | None]] = [*members] if typed else [(team, None) for team in near]
    if len(found) != 1:
        problem = "say which team or agent" if found else f"there is no team or agent {typed[:40]}".rstrip()
        raise UsageError(f"{problem}; bin/hub team status lists them")
    return found[0]


def member_of(team: Team, caller: Caller) -> Member | None:
    return next((member for member in team.members.values() if member.address == caller.address), None)


def path(hub: Hub, team_id: str) -> str:
    return hub.records("teams", hub.clone_id(), team_id)
