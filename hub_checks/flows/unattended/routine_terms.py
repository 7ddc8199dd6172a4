"""What a routine would order, and so what the standing word is given for."""

import contextlib
from typing import NamedTuple

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.guard.standing import Trigger
from hub_checks.features.orders import code_rows, issuing, repos
from hub_checks.flows.sessions import checkouts
from hub_checks.model.monitor_table import Row, Table, short_name
from hub_checks.model.notes import access, routines
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.notes.routine_parser import Routine


class Planned(NamedTuple):
    trigger: Trigger
    order: issuing.Wanted


def name(folder: str, routine: Routine) -> str:
    """It stays when the routine's time or options change, so that its past runs still count."""
    return (
        f"{folder}/{routines.FILE} line {routine.line}" if routine.problem else f"{folder}: {routine.title}"
    )


def plan(hub: Hub, folder: str, routine: Routine) -> Planned:
    """Raises if it could not be ordered.

    The repo's own commands are among its terms. They stand in a note, which anybody may edit or sync.
    """
    if routine.problem:
        raise HubError(routine.problem)
    options = routine.options
    if (listed := checkouts.choose(hub, folder, options.get("repo"))) is None:
        raise HubError(f"it needs a repo; {access.how_to_add(folder)}")
    repo, path = repos.choose(hub, folder, listed.name)
    usual = code_rows.commands(hub, folder, repo, path)
    if not (checks := routine.checks or list(filter(None, [usual.test]))):
        raise HubError(f"no way to test {repo} was found", next_step="put `check: COMMAND` under the routine")
    # Upkeep has no test that fails first, but what a monitor has found should get one.
    proof = options.get("proof", "change" if routine.monitor else "none")
    order = issuing.Wanted(
        folder=folder,
        title=routine.title,
        why="\n".join(routine.why),
        checks=checks,
        bounds=options.get("bounds", ""),
        repo=repo,
        branch=options.get("branch", ""),
        has_tests=proof != "none",
        refactor=proof == "refactor",
        needs_review=True,
    )
    given = [
        ("when", routine.when),
        ("repo", repo),
        ("branch", order.branch),
        *(("check", check) for check in checks),
        ("prepare", usual.prepare),
        ("bring", ", ".join(usual.bring)),
        ("proof", proof),
        ("bounds", order.bounds),
        *(("why", line) for line in routine.why),
    ]
    terms = [f"{label}: {value}" for label, value in given if value]
    return Planned(Trigger(name(folder, routine), terms, folder), order)


def triggers(hub: Hub) -> list[Trigger]:
    found = []
    for folder, routine in routines.read(Viewer.of_owner(hub)):
        with contextlib.suppress(HubError):  # Status and the doctor name those that are left out.
            found.append(plan(hub, folder, routine).trigger)
    return found


def monitors(table: Table, folder: str, routine: Routine) -> list[Row]:
    """The monitors that a routine names: one, or all the tests of a file. Raises if there is none."""
    rows = [row for row in table.states(Viewer.of_owner(table.hub)) if row.folder == folder]
    if named := [row for row in rows if routine.monitor in _names(short_name(row.name))]:
        return named
    raise HubError(f"{folder} has no monitor {routine.monitor}", next_step="bin/monitor status lists them")


def _names(monitor: str) -> set[str]:
    file, _, test = monitor.partition("::")
    return {monitor, file, file.rpartition(".")[0], test, test.partition("[")[0]}
