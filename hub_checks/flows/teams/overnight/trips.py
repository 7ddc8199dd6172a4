"""This clone's record of each team that it started elsewhere, and how those stand."""

import os
from concurrent.futures import ThreadPoolExecutor

from hub_checks.base import config, environment
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.teams import TRIP, Trip
from hub_checks.flows.teams import manifest
from hub_checks.flows.teams.statuses import TeamStatus
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.display import one_line, safe

from . import machines
from .machines import Machine

UNKNOWN, GONE = "unknown", "gone"
STATUS_SECONDS = 5


def save(hub: Hub, trip: Trip) -> None:
    TRIP.at(hub, hub.clone_id(), trip.id).write(trip)


def forget(hub: Hub, trip: Trip) -> None:
    TRIP.at(hub, hub.clone_id(), trip.id).remove()


def seen_by(hub: Hub, caller: Caller) -> list[Trip]:
    """Those on machines that are still listed. A team's agent sees none."""
    found = [] if environment.MEMBER in os.environ else TRIP.read_all(hub, hub.clone_id())
    return [
        trip
        for trip in found
        if trip.machine in config.require(hub).teams.machines and caller.viewer.sees(trip.folder)
    ]


def named(hub: Hub, caller: Caller, typed: str) -> Trip | None:
    """The far team with this id, or with an agent at this address."""
    return next((trip for trip in seen_by(hub, caller) if trip.id == typed.rpartition("-")[2]), None)


def choose(hub: Hub, caller: Caller, typed: str) -> Trip | None:
    """The one that is named, or the only team. None leaves it to the teams here."""
    found = seen_by(hub, caller)
    if (trip := named(hub, caller, typed)) or not found:
        return trip
    is_only = len(found) == 1 and not manifest.load_all(hub)
    if not (typed or is_only):
        raise UsageError("say which team", next_step="bin/hub team status lists them")
    return found[0] if is_only else None


def teams_on(machine: Machine, timeout: float = machines.SECONDS) -> dict[str, TeamStatus]:
    listed = machine.ask(
        machines.hub_line("team", "status", "--json"), "list the teams", list[TeamStatus], timeout
    )
    return {team["id"]: team for team in listed}


def describe_all(hub: Hub, trips: list[Trip]) -> list[tuple[TeamStatus, str]]:
    def look_up(name: str) -> dict[str, TeamStatus] | str:
        try:
            return teams_on(machines.named(hub, name), STATUS_SECONDS)
        except HubError as error:
            return str(error)

    names = list({trip.machine for trip in trips})
    with ThreadPoolExecutor() as pool:
        answers = dict(zip(names, pool.map(look_up, names), strict=True))
    found = []
    for trip in trips:
        if isinstance(answer := answers[trip.machine], str):
            found.append(describe(trip, _as_recorded(trip, UNKNOWN) | {"reason": answer}))
        else:
            found.append(describe(trip, answer.get(trip.id) or _as_recorded(trip, GONE)))
    return found


def stop(machine: Machine, name: str) -> TeamStatus:
    """Stop a team there, or one of its agents."""
    return machine.ask(machines.hub_line("team", "stop", name, "--json"), "stop it", TeamStatus)


def _as_recorded(trip: Trip, state: str) -> TeamStatus:
    return TeamStatus(id=trip.id, folder=trip.folder, task=trip.task, members=[], state=state)


def describe(trip: Trip, far: TeamStatus) -> tuple[TeamStatus, str]:
    data: TeamStatus = {**far, "machine": trip.machine}
    actions = {"running": "attach", GONE: "cleanup"}
    advice = far.get("reason") or f"bin/hub team {actions.get(far['state'], 'fetch')} {trip.id}"
    lines = [f"Team {trip.id} on {trip.machine}, {trip.folder}: {far['state']}; {advice}"]
    lines.append(f"  {one_line(trip.task, 150)}")
    for member in data["members"]:
        remark = f", waits for you: bin/hub team attach {trip.id}" if member["needs_person"] else ""
        lines.append(f"  {member['address']:<24}{member['state']:<14}{member['host']}{remark}")
        if problem := member.get("problem"):
            lines.append(f"    {one_line(problem, 600)}")
    return data, safe("\n".join(lines))
