"""What `bin/hub team` does to a team that runs on this machine."""

import argparse
import os

from hub_checks.adapters.hosts import markers
from hub_checks.base import environment
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.flows.teams import activity, cleanup, dialogs, manifest, members, starting
from hub_checks.flows.teams.manifest import Member, Team
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import Caller

from .approve import ask
from .output import show


def act(hub: Hub, me: Caller, args: argparse.Namespace) -> None:
    team, member = manifest.choose(hub, me, args.name)
    if args.action in ("stop", "resume", "cleanup"):
        _stop_or_resume(hub, me, args, team, member)
    elif args.action == "attach":
        os.environ.pop("TMUX", None)
        os.execvp("tmux", ["tmux", "-S", team.socket, "attach-session"])
    elif member is None:
        raise UsageError("name one agent; bin/hub team status lists them")
    elif args.action == "launch":
        members.become_agent(hub, team, member)
    elif args.action == "answer":
        print(dialogs.answer(hub, team, member, args.keys))
    else:
        print(dialogs.view(team, member))


def _stop_or_resume(
    hub: Hub, me: Caller, args: argparse.Namespace, team: Team, member: Member | None
) -> None:
    own = manifest.member_of(team, me)
    leads_other = bool(own and own.name == manifest.LEAD and member and member.name != own.name)
    if (own or environment.MEMBER in os.environ) and not (leads_other and args.action != "cleanup"):
        raise HubError("in a team, only the orchestrator stops or resumes others; send main a message")
    if args.action == "cleanup":
        if member:
            raise UsageError(f"cleanup is for a whole team: bin/hub team cleanup {team.id}")
        told = cleanup.clean_up(hub, team.id)
        show(args, told, "\n".join(told))
    elif args.action == "stop":
        with manifest.editing(hub, team.id) as team:
            if member:
                members.stop(hub, team, [team.members[member.name]])
            else:
                cleanup.stop(hub, team, "by request")
        show(args, *activity.describe(hub, team))
    # Resuming a team lifts its caps, so no agent does that alone, even while the owner is away.
    elif markers.is_agent_session() and (team.stopped or not leads_other):
        target = member.address if member else team.id
        approval = Approval(starting.KIND, {"resume": target}, f"resume {target}", team.folder, me.address)
        ask(hub, args, approval)
    else:
        show(args, *activity.describe(hub, starting.resume(hub, team.id, member)))
