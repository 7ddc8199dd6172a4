"""Whether each routine can run, for status and the doctor. It is found out anew, as no job may be running."""

import time
from typing import NamedTuple

from hub_checks.base import config
from hub_checks.base.clock import DAY, utc
from hub_checks.base.errors import HubError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.machine import is_this_machine
from hub_checks.features.guard import grant, standing
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.listing import CLOSED, PROPOSED
from hub_checks.flows.teams import members, panes
from hub_checks.flows.unattended import routine_runs, routine_terms, starts
from hub_checks.model.monitor_table import Table
from hub_checks.model.notes import routines
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.notes.routine_parser import Routine

from . import job_health, jobs

WARNING_DAYS = 8


class RoutineStatus(NamedTuple):
    name: str
    folder: str
    text: str
    cannot_run: bool = False
    is_warning: bool = False


def statuses(viewer: Viewer, only: str = "") -> list[RoutineStatus]:
    found = []
    for folder, routine in routines.read(viewer):
        if only not in ("", name := routine_terms.name(folder, routine)):
            continue
        try:
            text, warning = _look(viewer.hub, folder, routine)
            found.append(RoutineStatus(name, folder, warning or text, is_warning=bool(warning)))
        except (HubError, OSError) as error:
            found.append(RoutineStatus(name, folder, f"cannot run: {explain(error)}", cannot_run=True))
    return found


def _look(hub: Hub, folder: str, routine: Routine) -> tuple[str, str]:
    """How it stands, and a warning if there is one. Raises if it cannot run."""
    if routine.problem:
        raise HubError(routine.problem)
    if routine.monitor:
        routine_terms.monitors(Table(hub), folder, routine)
    values, name, ledger = config.require(hub), routine_terms.name(folder, routine), Ledger.read(hub)
    runs = routine_runs.runs_of(ledger, name)
    if runs and runs[-1].at / 1000 > time.time() + DAY:
        raise HubError(
            "its last run is dated in the future", next_step="check the clock, or give it a new title"
        )
    order = ledger.find(runs[-1].issues) if runs else None
    last = f"last run {utc(runs[-1].at / 1000)}, {order.id} {order.state}" if order else "not run yet"
    if (machine := values.schedule.machine) and not is_this_machine(machine):
        due = 0 if routine.monitor else routine.last_due(time.time() - DAY)[1]
        is_late = order and order.state in CLOSED and due > order.history[-1]["at"] / 1000
        warning = f"it was due on {utc(due)}, and {machine} has not told of a run; sync, then look there"
        return f"{routine.when}, if {machine} has the standing word; {last}", warning if is_late else ""
    word = standing.require(hub, routine_terms.plan(hub, folder, routine).trigger)
    if not ((ours := jobs.own_installation(hub)) and jobs.MONITOR in ours.written):
        raise HubError("this clone runs no scheduled job", next_step=job_health.INSTALL)
    panes.require_tmux()
    members.require_host(hub, values.agent.host, folder, "")
    if order and order.state not in (PROPOSED, *CLOSED) and not starts.team_of(ledger, order.id):
        return (
            last,
            f"{order.id} is {order.state} and has no team; no run starts until it is landed or dropped",
        )
    is_ending = word.until < time.time() + WARNING_DAYS * DAY
    warning = f"the standing word ends on {grant.clock(word.until)}; {standing.GIVE}"
    return f"{routine.when}; {last}", warning if is_ending else ""
