"""What `bin/hub team` does for a team on another machine."""

import argparse
import re

from hub_checks.adapters.system import owner
from hub_checks.base import config
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import Trip
from hub_checks.flows.teams.overnight import dispatch, fetching, machines, notes, trips
from hub_checks.flows.teams.overnight.machines import Machine
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.display import safe

from . import incoming_code
from .approve import ask
from .new_runtime import hand_over_to_setup
from .output import show, write

ACCEPT = "accept code from another machine"


def start(hub: Hub, args: argparse.Namespace, local: Approval) -> None:
    approval = dispatch.request(hub, local, args.on)
    if dispatch.waits_for_owner(hub):
        ask(hub, args, approval)
        return
    data, text = trips.describe(*dispatch.start(hub, approval.action))
    show(args, data, f"{text}\nAttach before you leave: a client asks once whether to trust a new folder.")


def fetch(hub: Hub, me: Caller, args: argparse.Namespace) -> None:
    if args.name in config.require(hub).teams.machines:
        name, teams = args.name, [trip for trip in trips.seen_by(hub, me) if trip.machine == args.name]
    elif (trip := trips.choose(hub, me, args.name)) and args.name in ("", trip.id):
        name, teams = trip.machine, [trip]
    else:
        raise UsageError(
            "name a team that was started with --on, or a machine", next_step="bin/hub team status lists them"
        )
    if args.accept:
        owner.require_terminal(ACCEPT)
    machine = machines.named(hub, name)
    told = fetching.fetch(hub, machine, teams)
    show(args, told, "\n".join(told) or "Nothing new.")
    if args.accept:
        _accept(hub, machine)


def act(hub: Hub, me: Caller, args: argparse.Namespace, trip: Trip) -> None:
    machine, name = machines.named(hub, trip.machine), args.name or trip.id
    if not all(re.fullmatch(r"\w[\w-]*", word, re.ASCII) for word in [name, *getattr(args, "keys", [])]):
        raise UsageError("give a team's id or an agent's address, and keys such as 1, Escape, or Down Enter")
    if args.action in ("attach", "answer"):
        # The hub there cannot tell who is at this end.
        owner.require_terminal(f"{args.action} on {machine.name}")
        machine.hand_over("team", args.action, name, *getattr(args, "keys", []))
    elif args.action == "screen":
        write(safe(machine.run(machines.hub_line("team", "screen", name), "read the screen")), end="")
    elif args.action == "cleanup":
        if name != trip.id:
            raise UsageError(f"cleanup is for a whole team: bin/hub team cleanup {trip.id}")
        told = fetching.clean_up(hub, trip)
        show(args, told, "\n".join(told))
    elif args.action == "stop":
        show(
            args,
            *trips.describe(trip, trips.stop(machine, name)),
        )
    elif args.action == "resume":
        action = {
            "resume": name,
            "team": trip.id,
            "machine": machine.name,
            "destination": machine.destination,
        }
        if dispatch.waits_for_owner(hub):
            ask(
                hub,
                args,
                Approval(dispatch.KIND, action, f"resume {name} on {machine.name}", trip.folder, me.address),
            )
        else:
            dispatch.carry_out(hub, action)
            show(args, *trips.describe_all(hub, [trip])[0])
    else:
        raise UsageError(f"team {trip.id} is on {machine.name}; attach, and ask its orchestrator")


def _accept(hub: Hub, machine: Machine) -> None:
    if not (waiting := notes.trade(hub, machine).waiting):
        return
    shown = incoming_code.confirm(hub, ACCEPT, waiting)
    write("\n".join(notes.report(machine, notes.trade(hub, machine, shown))))
    hand_over_to_setup(hub)
