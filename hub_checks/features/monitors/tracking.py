"""Comparing readings with the last ones: each change is journaled once, and each alert notifies once."""

import time
from collections.abc import Callable

from hub_checks.adapters.notify import notifier
from hub_checks.base import config
from hub_checks.base.clock import is_within
from hub_checks.base.hub import Hub
from hub_checks.base.machine import is_this_machine
from hub_checks.base.records.monitors import FAILURES, UNTOLD, Failures
from hub_checks.model import alerts, monitor_history, monitor_spans
from hub_checks.model.monitor_files import Waiting
from hub_checks.model.monitor_table import (
    ALERT,
    GONE,
    HEARTBEAT_SECONDS,
    OK,
    RAN,
    SNOOZE,
    UNKNOWN,
    Row,
    Table,
    short_name,
)
from hub_checks.model.notes import journal

from . import waiting
from .monitor import Monitor, Reading

LOCK = FAILURES.lock
NOTIFIED_ONE_BY_ONE = 3


def record(hub: Hub, readings: list[Reading], found: list[Monitor], covers: Callable[[str], bool]) -> None:
    """Record the readings, and notify of new alerts.

    `found` holds every monitor, run or not, of the folders that this run `covers`.
    """
    with hub.lock(LOCK):
        tracker = _Tracker(hub, readings)
        for reading in readings:
            tracker.compare(reading)
        # What the scheduled machine has decides which monitors exist.
        if waiting.runs_here(hub):
            tracker.retire(found, covers)
        tracker.save(found, covers)
        states = {
            reading.monitor.name: UNKNOWN if reading.is_offline else reading.state for reading in readings
        }
        monitor_history.add(hub, tracker.now, states, {row.name for row in tracker.table.recorded_states()})
        # A failure that does not count yet is no incident, and no uptime either.
        states |= {reading.monitor.name: UNKNOWN for reading in readings if reading.early_failure}
        monitor_spans.add(hub, tracker.now, states, publishes=tracker.table.changed)
    _notify(hub)


def beat(hub: Hub) -> None:
    """Record a sign of life, so other machines notice when this one stops running the monitors."""
    if not is_this_machine(machine := config.require(hub).schedule.machine) or alerts.recorded(
        hub, "offline"
    ):
        return
    with hub.lock(LOCK):
        table = Table(hub)
        if table.recorded_states() and not is_within(table.time_of(RAN, machine), HEARTBEAT_SECONDS):
            table.put(Row(RAN, machine, time.time()))
            table.save()


class _Tracker:
    def __init__(self, hub: Hub, readings: list[Reading]) -> None:
        self.hub, self.table, self.now = hub, Table(hub), time.time()
        own = FAILURES.at(hub).read() or Failures({}, [])
        self.failures, self.offline = own.failures, set(own.offline)
        self.raised: dict[str, str] = {}
        # All are dated anew together, so that a quiet hub gets two commits a day.
        rows = filter(
            None, (self.table.state(reading.monitor.name) for reading in readings if reading.state == OK)
        )
        self.is_heartbeat_due = not all(is_within(row.ran, HEARTBEAT_SECONDS) for row in rows)

    def compare(self, reading: Reading) -> None:
        name = reading.monitor.name
        last, snooze_end = self.table.state(name), self.table.snooze_end(name)
        was_alert = bool(last and last.kind == ALERT)
        reading.snoozed_until = snooze_end if snooze_end > self.now else 0
        if reading.is_offline:
            self.offline.add(name)
        else:
            self.offline.discard(name)
        # Not knowing neither ends an alert nor counts as a failure.
        if reading.is_offline or (reading.state == UNKNOWN and was_alert):
            return
        if reading.state != UNKNOWN:
            self.failures[name] = self.failures.get(name, 0) + 1 if reading.state == ALERT else 0
        if reading.state == ALERT and not was_alert and self.failures[name] < reading.monitor.failures:
            reading.early_failure = self.failures[name]
            return
        since = min(last.at, self.now) if last and last.kind == reading.state else self.now
        row = Row(reading.state, name, since, reading.status, reading.reason)
        if not last or (last.kind, last.status) != (row.kind, row.status):
            journal.write(self.hub, reading.monitor.folder, _entry(reading, was_alert))
        is_same = last and (last.kind, last.status, last.text) == (row.kind, row.status, row.text)
        if self.is_heartbeat_due or not is_same:
            self.table.put(row)
        has_woken = 0 < snooze_end <= self.now
        if has_woken:
            self.table.put(Row(SNOOZE, name, 0))
        if row.kind == ALERT and not reading.snoozed_until and (has_woken or not was_alert):
            self.raised[name] = f"{row.folder}, {short_name(name)}: {row.text}"

    def retire(self, found: list[Monitor], covers: Callable[[str], bool]) -> None:
        names, paths = {monitor.name for monitor in found}, {monitor.path for monitor in found}
        is_behind, unaccepted = bool(alerts.recorded(self.hub, "incoming")), Waiting(self.hub)
        for row in self.table.recorded_states():
            if doubt := unaccepted.doubt(row.name):
                # The clone that wrote it must learn that it does not run here.
                if row.kind == OK:
                    self.table.put(Row(UNKNOWN, row.name, self.now, UNKNOWN, doubt))
                continue
            # Another clone's new monitor may be among what waits for bin/sync --accept.
            if is_behind and row.clone != self.hub.clone_id():
                continue
            # A file that cannot be loaded says nothing about its tests.
            if covers(row.folder) and names.isdisjoint([row.name, row.name.partition("::")[0]]):
                if row.kind == ALERT:
                    news = (
                        "recovered: it loads again" if row.name in paths else "is gone, and so is its alert"
                    )
                    journal.write(self.hub, row.folder, f"monitor {short_name(row.name)} {news}")
                self.table.put(Row(GONE, row.name, self.now))

    def save(self, found: list[Monitor], covers: Callable[[str], bool]) -> None:
        # First, since no later run raises an alert that the table has.
        if self.raised:
            untold = UNTOLD.at(self.hub)
            untold.write(untold.read_or_empty() | self.raised)
        self.table.save()
        names = {monitor.name for monitor in found}

        def is_kept(name: str) -> bool:
            return name in names or not covers(Monitor(name).folder)

        failures = {name: count for name, count in self.failures.items() if count and is_kept(name)}
        offline = sorted(filter(is_kept, self.offline))
        FAILURES.at(self.hub).write(Failures(failures, offline))
        problem = f"{len(offline)} monitor(s) are unknown, as this machine was offline"
        notice = alerts.new_alert("monitors-offline", "", problem, "run bin/monitor", is_notice=True)
        alerts.replace(self.hub, "offline", [notice] if offline else [])


def _entry(reading: Reading, was_alert: bool) -> str:
    lines = reading.output
    if reading.state != OK:
        headline = f"{reading.state.upper()} {reading.reason}"
        lines = lines if headline in lines else [headline, *lines]
    recovered = " recovered" if was_alert and reading.state == OK else ""
    return f"monitor {short_name(reading.monitor.name)}{recovered}: " + "\n".join(lines or [OK])


def _notify(hub: Hub) -> None:
    notifier.deliver_pending(hub)
    with hub.lock("monitors-untold"):
        if told := UNTOLD.at(hub).read():
            _send(hub, list(told.values()))
            with UNTOLD.at(hub).edit() as untold:
                for name, _ in untold.items() & told.items():
                    del untold[name]


def _send(hub: Hub, lines: list[str]) -> None:
    name = config.require(hub).name
    if len(lines) > NOTIFIED_ONE_BY_ONE:
        shown = [*lines[:NOTIFIED_ONE_BY_ONE], "bin/monitor status lists them all."]
        notifier.notify(hub, f"{name}: {len(lines)} monitor alerts", "\n".join(shown))
    else:
        for line in lines:
            notifier.notify(hub, f"{name}: monitor alert", line)
