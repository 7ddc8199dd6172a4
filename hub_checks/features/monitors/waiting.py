"""Noting which monitors wait for the owner to accept them, so that no front shows them as OK."""

from collections.abc import Iterable

from hub_checks.base import config, files
from hub_checks.base.hub import Hub
from hub_checks.base.machine import is_this_machine, machine_name
from hub_checks.model.monitor_files import DIRECTORY, Waiting, printable


def note(hub: Hub, incoming: Iterable[str]) -> None:
    """`incoming` are the paths that a sync has left for the owner."""
    if paths := [printable(path) for path in incoming if f"/{DIRECTORY}/" in path]:
        runner = machine_name() if runs_here(hub) else ""
        files.write_record(hub.records(Waiting.FILE), {"paths": paths, "runner": runner})
    else:
        files.remove(hub.records(Waiting.FILE))


def runs_here(hub: Hub) -> bool:
    """Whether this machine runs the monitors. With no schedule, every machine does."""
    values = config.load(hub).values
    return not (values and values.schedule.machine) or is_this_machine(values.schedule.machine)
