"""Each monitor's state and latest runs."""

import time

from hub_checks.model import monitor_history
from hub_checks.model.monitor_table import ALERT, OK, Table

from ..visit import Visit


def values(visit: Visit) -> dict[str, object]:
    table, history = Table(visit.hub), monitor_history.read(visit.hub)
    rows = table.states(visit.viewer)
    return {
        "rows": sorted(rows, key=lambda row: (row.kind != ALERT, row.kind == OK)),
        "history": history,
        "most_runs": monitor_history.MOST_RUNS,
        "snoozed": {row.name: end for row in rows if (end := table.snooze_end(row.name)) > time.time()},
        "problems": table.problems,
    }
