"""Each monitor's state, its latest runs on this clone, and its last weeks on any."""

import time

from hub_checks.base.clock import DAY, day_of
from hub_checks.model import monitor_history, monitor_spans
from hub_checks.model.monitor_table import ALERT, OK, Table

from ..visit import Visit

DAYS = 30


def values(visit: Visit) -> dict[str, object]:
    table, now = Table(visit.hub), time.time()
    rows, history = table.states(visit.viewer), monitor_history.read(visit.hub)
    unsteady, problems = monitor_history.unsteady(visit.hub, rows), table.problems
    spans = monitor_spans.read(visit.viewer, now - DAYS * DAY, now, problems)
    days = {number: day_of(number * DAY) for number in range(int(now // DAY) - DAYS + 1, int(now // DAY) + 1)}

    def by_day(name: str) -> list[tuple[str, str]]:
        """Each day with the worst that was seen on it."""
        seen = {(first // DAY, state) for first, _, state in spans.get(name, [])}
        seen |= {(int(moment // DAY), state) for moment, state in history.get(name, [])}
        return [
            (day, next((state for state in (ALERT, OK) if (at, state) in seen), ""))
            for at, day in days.items()
        ]

    return {
        "rows": sorted(rows, key=lambda row: (row.kind != ALERT, row.name not in unsteady, row.kind == OK)),
        "unsteady": unsteady,
        "history": history,
        "by_day": by_day,
        "most_runs": monitor_history.MOST_RUNS,
        "snoozed": {row.name: end for row in rows if (end := table.snooze_end(row.name)) > now},
        "problems": problems,
    }
