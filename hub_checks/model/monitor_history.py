"""Each monitor's latest runs on this clone, and what they say beyond its state."""

import itertools

from hub_checks.base.hub import Hub
from hub_checks.base.records.monitors import FAILURES, HISTORY

from .monitor_table import ALERT, OK, Row

# Two days of scheduled runs.
MOST_RUNS = 96
FAILING, FLAPPING = "failing", "flapping"
# A monitor flaps when it has changed between ok and alert this often within so many runs.
FLAPS, FLAP_RUNS = 3, 12


def read(hub: Hub) -> dict[str, list[tuple[float, str]]]:
    """The time and state of each run, oldest first."""
    return HISTORY.at(hub).read_or_empty()


def unsteady(hub: Hub, rows: list[Row]) -> dict[str, tuple[str, str]]:
    """The monitors that raise no alert and are not well either, each with a word for that and the reason."""
    counts = own.failures if (own := FAILURES.at(hub).read()) else {}
    history, found = read(hub), {}
    for row in (row for row in rows if row.kind != ALERT):
        runs = history.get(row.name, [])
        states = [state for _, state in runs[-FLAP_RUNS:] if state in (OK, ALERT)]
        changes = sum(earlier != later for earlier, later in itertools.pairwise(states))
        # Another clone may have run it since.
        if row.kind == OK and runs and row.ran > runs[-1][0] and row.clone != hub.clone_id():
            continue
        if count := counts.get(row.name):
            found[row.name] = FAILING, f"its last {count} run(s) failed, which is no alert yet"
        elif row.kind == OK and changes >= FLAPS:
            found[row.name] = FLAPPING, f"it changed {changes} times in its last {len(states)} runs"
    return found


def add(hub: Hub, at: float, states: dict[str, str], known: set[str]) -> None:
    """Add a run to each monitor's history.

    Call it under the monitors' lock. A monitor that was not run and is not `known` is dropped.
    """
    history = {name: runs for name, runs in read(hub).items() if name in known or name in states}
    for name, state in states.items():
        history[name] = [*history.get(name, []), (int(at), state)][-MOST_RUNS:]
    HISTORY.at(hub).write(history)
