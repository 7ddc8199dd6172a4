"""Keeping a monitor's alert quiet for a while."""

import time

from hub_checks.base.clock import DAY, HOUR, utc
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.monitor_table import LONGEST_SNOOZE_DAYS, SNOOZE, Row, Table, short_name
from hub_checks.model.notes import journal

from .tracking import LOCK


def choose(rows: list[Row], typed: str) -> Row:
    exact = [row for row in rows if typed in (row.name, short_name(row.name), row.name.rpartition("::")[2])]
    matches = exact or [row for row in rows if typed in row.name]
    if len(matches) > 1:
        raise UsageError(
            f"{typed} could be {' or '.join(row.name for row in matches[:5])}", next_step="say which"
        )
    if not matches:
        raise UsageError(f"no monitor called {typed} has run", next_step="bin/monitor status lists them")
    return matches[0]


def snooze(hub: Hub, monitor: Row, until: float | None) -> str:
    """Silence a monitor until a time. None ends a snooze. Returns what was journaled."""
    if until and not 0 < until - time.time() <= LONGEST_SNOOZE_DAYS * DAY + HOUR:
        raise UsageError(
            f"a snooze ends within the next {LONGEST_SNOOZE_DAYS} days",
            next_step="remove a monitor that can go",
        )
    news = f"is snoozed until {utc(until)}" if until else "is no longer snoozed"
    with hub.lock(LOCK):
        entry = journal.write(hub, monitor.folder, f"monitor {short_name(monitor.name)} {news}")
        table = Table(hub)
        table.put(Row(SNOOZE, monitor.name, until or time.time()))
        table.save()
    return entry.text
