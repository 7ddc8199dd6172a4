"""Stopping and resuming a team on this machine, or one of its agents."""

import os

from hub_checks.adapters.hosts import markers
from hub_checks.base import environment
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.records.teams import Member, Team
from hub_checks.flows.teams import activity, cleanup, manifest, members, starting
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions import seats

from .call import Call, Result

ONLY_THE_LEAD = "in a team, only the orchestrator stops or resumes others; send main a message"


class TeamChanged(Result):
    """The team as it now is. `summary` is for a front that shows the team anyway."""

    def __init__(self, call: Call, team: Team, summary: str) -> None:
        self.data, self.text = activity.describe(call.hub, team)
        self.summary = summary


def stop(call: Call, name: str) -> TeamChanged:
    team, member = _choose(call, name)
    with manifest.editing(call.hub, team.id) as team:
        if member:
            members.stop(call.hub, team, [team.members[member.name]])
        else:
            cleanup.stop(call.hub, team, "by request")
            for stopped in team.members.values():
                stopped.trouble = None
                seats.halt(call.hub, stopped.address, "")
    return TeamChanged(call, team, f"Stopped {_title(team, member)}. Its worktrees stay.")


def resume(call: Call, name: str) -> TeamChanged | Approval:
    """Start a team or an agent again, or return the approval that this needs.

    Resuming a team lifts its caps, so no agent does that alone, even while the owner is away.
    """
    team, member = _choose(call, name)
    is_halted = member and seats.why_halted(call.hub, member.address)
    if markers.is_agent_session() and (team.stopped or is_halted or not _leads_other(call, team, member)):
        target = member.address if member else team.id
        return Approval(
            starting.KIND, {"resume": target}, f"resume {target}", team.folder, call.caller.address
        )
    team = starting.resume(call.hub, team.id, member)
    changed = TeamChanged(call, team, f"Resumed {_title(team, member)}.")
    if not member and (left := [other.address for other in team.members.values() if other.is_stopped]):
        remark = f"Still stopped, as its order is closed or there is no room: {', '.join(left)}."
        changed.text, changed.summary = f"{changed.text}\n{remark}", f"{changed.summary} {remark}"
    return changed


def clean_up(call: Call, name: str) -> Result:
    team, member = manifest.choose(call.hub, call.caller, name)
    if _is_in_a_team(call, team):
        raise HubError(ONLY_THE_LEAD)
    if member:
        raise UsageError(f"cleanup is for a whole team: bin/hub team cleanup {team.id}")
    told = cleanup.clean_up(call.hub, team.id)
    result = Result("\n".join(told))
    result.data = told
    return result


def _choose(call: Call, name: str) -> tuple[Team, Member | None]:
    team, member = manifest.choose(call.hub, call.caller, name)
    if _is_in_a_team(call, team) and not _leads_other(call, team, member):
        raise HubError(ONLY_THE_LEAD)
    return team, member


def _is_in_a_team(call: Call, team: Team) -> bool:
    return bool(manifest.member_of(team, call.caller)) or environment.MEMBER in os.environ


def _leads_other(call: Call, team: Team, member: Member | None) -> bool:
    own = manifest.member_of(team, call.caller)
    return bool(own and own.name == manifest.LEAD and member and member.name != own.name)


def _title(team: Team, member: Member | None) -> str:
    return member.address if member else f"team {team.id}"
