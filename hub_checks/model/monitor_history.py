"""Each monitor's latest runs on this clone, for the board's strip chart."""

from hub_checks.base.hub import Hub
from hub_checks.base.records.monitors import HISTORY

# Two days of scheduled runs.
MOST_RUNS = 96


def read(hub: Hub) -> dict[str, list[tuple[float, str]]]:
    """The time and state of each run, oldest first."""
    return HISTORY.at(hub).read_or_empty()


def add(hub: Hub, at: float, states: dict[str, str], known: set[str]) -> None:
    """Add a run to each monitor's history.

    Call it under the monitors' lock. A monitor that was not run and is not `known` is dropped.
    """
    history = {name: runs for name, runs in read(hub).items() if name in known or name in states}
    for name, state in states.items():
        history[name] = [*history.get(name, []), (int(at), state)][-MOST_RUNS:]
    HISTORY.at(hub).write(history)
