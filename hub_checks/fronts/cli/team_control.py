"""What `bin/hub team` does to a team that runs on this machine."""

import argparse
import os
from collections.abc import Callable

from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.flows.operations import teams
from hub_checks.flows.operations.call import Call, Result
from hub_checks.flows.teams import dialogs, manifest, members
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import Caller

from .approve import ask
from .output import report, write

OPERATIONS: dict[str, Callable[[Call, str], Result | Approval]] = {
    "stop": teams.stop,
    "resume": teams.resume,
    "cleanup": teams.clean_up,
}


def act(hub: Hub, me: Caller, args: argparse.Namespace) -> None:
    if args.action in OPERATIONS:
        outcome = OPERATIONS[args.action](Call(hub, me), args.name)
        if isinstance(outcome, Approval):
            ask(hub, args, outcome)
        else:
            report(args, outcome)
        return
    team, member = manifest.choose(hub, me, args.name)
    if args.action == "attach":
        os.environ.pop("TMUX", None)
        os.execvp("tmux", ["tmux", "-S", team.socket, "attach-session"])
    elif member is None:
        raise UsageError("name one agent", next_step="bin/hub team status lists them")
    elif args.action == "launch":
        members.become_agent(hub, team, member)
    elif args.action == "answer":
        write(dialogs.answer(hub, team, member, args.keys, write))
    else:
        write(dialogs.view(team, member))
