"""Noting which monitors wait for the owner to accept them, so that no front shows them as OK."""

from collections.abc import Iterable

from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.base.machine import is_this_machine, machine_name
from hub_checks.base.records.monitors import WAITING, Unaccepted
from hub_checks.base.text import printable
from hub_checks.model.monitor_files import DIRECTORY


def note(hub: Hub, incoming: Iterable[str]) -> None:
    """Record the monitors' files among the paths that a sync has left for the owner."""
    if paths := [printable(path) for path in incoming if f"/{DIRECTORY}/" in path]:
        runner = machine_name() if runs_here(hub) else ""
        WAITING.at(hub).write(Unaccepted(paths, runner))
    else:
        WAITING.at(hub).remove()


def runs_here(hub: Hub) -> bool:
    """Whether this machine runs the monitors. With no schedule, every machine does."""
    values = config.load(hub).values
    return not (values and values.schedule.machine) or is_this_machine(values.schedule.machine)
