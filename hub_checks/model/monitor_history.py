"""Each monitor's latest runs on this clone, for the board's strip chart."""

from hub_checks.base import files
from hub_checks.base.hub import Hub

FILE = "monitor-history.json"
# Two days of scheduled runs.
MOST_RUNS = 96


def read(hub: Hub) -> dict[str, list[tuple[int, str]]]:
    """The time and state of each run, oldest first."""
    return files.read_record(hub.records(FILE))


def add(hub: Hub, moment: float, states: dict[str, str], known: set[str]) -> None:
    """Add a run to each monitor's history.

    Call it under the monitors' lock. A monitor that was not run and is not `known` is dropped.
    """
    history = {name: runs for name, runs in read(hub).items() if name in known or name in states}
    for name, state in states.items():
        history[name] = [*history.get(name, []), (int(moment), state)][-MOST_RUNS:]
    files.write_record(hub.records(FILE), history)
