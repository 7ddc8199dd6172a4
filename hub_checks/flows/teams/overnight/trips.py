"""This clone's record of each team that it started elsewhere, and how those stand."""

import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec

from hub_checks.base import config, environment, files
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.flows.teams import manifest
from hub_checks.model.sessions.caller import Caller
from hub_checks.scanner.display import one_line, safe

from . import machines
from .machines import Machine

UNKNOWN, GONE = "unknown", "gone"
STATUS_SECONDS = 5


class Trip(msgspec.Struct):
    id: str
    machine: str
    folder: str
    task: str
    # The checkout here, and the one in our folder there.
    repo: str
    far_repo: str
    branch: str


def save(hub: Hub, trip: Trip) -> None:
    files.write_record(os.path.join(_directory(hub), trip.id), msgspec.to_builtins(trip), durable=True)


def forget(hub: Hub, trip: Trip) -> None:
    files.remove(os.path.join(_directory(hub), trip.id))


def seen_by(hub: Hub, caller: Caller) -> list[Trip]:
    """Those on machines that are still listed. A team's agent sees none."""
    names = [] if environment.MEMBER in os.environ else files.list_names(_directory(hub))
    records = (files.read_record(os.path.join(_directory(hub), name)) for name in names if name.isalnum())
    found = (msgspec.convert(record, Trip) for record in records if record)
    return [
        trip
        for trip in found
        if trip.machine in config.require(hub).teams.machines and caller.viewer.sees(trip.folder)
    ]


def named(hub: Hub, caller: Caller, typed: str) -> Trip | None:
    """By its id, or an agent's address."""
    return next((trip for trip in seen_by(hub, caller) if trip.id == typed.rpartition("-")[2]), None)


def choose(hub: Hub, caller: Caller, typed: str) -> Trip | None:
    """The one that is named, or the only team. None leaves it to the teams here."""
    found = seen_by(hub, caller)
    if (trip := named(hub, caller, typed)) or not found:
        return trip
    is_only = len(found) == 1 and not manifest.load_all(hub)
    if not (typed or is_only):
        raise UsageError("say which team; bin/hub team status lists them")
    return found[0] if is_only else None


def teams_on(machine: Machine, timeout: float = machines.SECONDS) -> dict[str, dict[str, Any]]:
    listed = machine.ask(machines.hub_line("team", "status", "--json"), "list the teams", timeout)
    return {team["id"]: team for team in listed}


def describe_all(hub: Hub, trips: list[Trip]) -> list[tuple[dict[str, Any], str]]:
    def look_up(name: str) -> dict[str, dict[str, Any]] | str:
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
            found.append(describe(trip, {"state": UNKNOWN, "reason": answer}))
        else:
            found.append(describe(trip, answer.get(trip.id, {"state": GONE})))
    return found


def describe(trip: Trip, far: dict[str, Any]) -> tuple[dict[str, Any], str]:
    data = {
        "id": trip.id,
        "folder": trip.folder,
        "task": trip.task,
        "members": [],
        **far,
        "machine": trip.machine,
    }
    actions = {"running": "attach", GONE: "cleanup"}
    advice = far.get("reason") or f"bin/hub team {actions.get(far['state'], 'fetch')} {trip.id}"
    lines = [f"Team {trip.id} on {trip.machine}, {trip.folder}: {far['state']}; {advice}"]
    lines.append(f"  {one_line(trip.task, 150)}")
    for member in data["members"]:
        remark = f", waits for you: bin/hub team attach {trip.id}" * member["needs_person"]
        lines.append(f"  {member['address']:<24}{member['state']:<10}{member['host']}{remark}")
    return data, safe("\n".join(lines))


def _directory(hub: Hub) -> str:
    return hub.records("overnight", hub.clone_id())
