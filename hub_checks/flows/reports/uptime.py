"""Uptime and incidents, from committed files alone, so that every clone gives the same figures."""

import bisect
import itertools
import re
import time
from collections import defaultdict
from typing import NamedTuple

from hub_checks.base.records.monitors import Span
from hub_checks.model import monitor_spans
from hub_checks.model.monitor_spans import VOUCHED_SECONDS
from hub_checks.model.monitor_table import ALERT, DIRECTORY, GONE, OK, UNKNOWN, Table

from .entries import Entry
from .period import Period
from .screen import Screen

# Where clones disagree about a moment, the first of these counts.
PRECEDENCE = (ALERT, OK, UNKNOWN, GONE)
NEWS = re.compile(r"monitor (\S.*?)(?:: ALERT ?(.*)| (recovered): | (is gone), )")
# A journal entry gives its minute only.
SLACK_SECONDS = 120
Stretch = tuple[float, float, str]


class Incident(NamedTuple):
    """`end` is None if the monitor was not seen to recover within the period."""

    monitor: str
    start: float
    end: float | None
    reason: str


class Uptime:
    def __init__(self, screen: Screen, period: Period, entries: list[Entry]) -> None:
        self.start, self.end = period.start, min(period.end, time.time())
        self._spans = defaultdict(
            list, monitor_spans.read(screen.viewer, self.start, self.end, screen.problems)
        )
        self._reasons: dict[str, list[tuple[float, str]]] = defaultdict(list)
        table = Table(screen.viewer.hub)
        screen.problems += table.problems
        latest = max((span[1] for spans in self._spans.values() for span in spans), default=0)
        self._add_journal(entries)
        for row in table.recorded_states():
            if screen.viewer.sees(row.folder) and row.at < self.end:
                self._add_readings(row.name, row.kind, row.at, row.ran)
                self._reasons[row.name] += [(row.at, row.text)] if row.kind == ALERT else []
        # Runs are published twice a day, so the last hours are not in yet. They are left out of the figures.
        self.is_cut_short = (
            self.start < latest < self.end and time.time() - latest < monitor_spans.LONGEST_WAIT
        )
        self.figures_end = latest if self.is_cut_short else self.end
        self._stretches = {name: _stretches(spans) for name, spans in self._spans.items()}
        # One that was removed before the period has only the day before to show.
        present = (
            name
            for name, spans in self._spans.items()
            if max(span[1] for span in spans) >= self.start or table.state(name)
        )
        self.monitors = sorted(name for name in present if screen.shows(name, f"{DIRECTORY}/"))

    def seconds(self, monitor: str, state: str, start: float, end: float) -> float:
        """For how long a monitor is known to have been in a state."""
        stretches = self._stretches[monitor]
        first = max(bisect.bisect(stretches, (start,)) - 1, 0)
        inside = stretches[first : bisect.bisect(stretches, (end,))]
        return sum(max(min(last, end) - max(at, start), 0) for at, last, found in inside if found == state)

    def incidents(self) -> list[Incident]:
        """Each alert that reaches into the period, from its first reading to the next good one."""
        found = []
        for name in self.monitors:
            start = None
            for at, _, state in [*self._stretches[name], (self.end, self.end, GONE)]:
                if state == ALERT and start is None and at < self.end:
                    start = at
                elif state in (OK, GONE) and start is not None:
                    if at > self.start:
                        reasons = (
                            text
                            for when, text in self._reasons[name]
                            if -SLACK_SECONDS < when - start < at - start
                        )
                        found.append(Incident(name, start, at if at < self.end else None, next(reasons, "")))
                    start = None
        return sorted(found, key=lambda incident: (incident.start, incident.monitor))

    def _add_journal(self, entries: list[Entry]) -> None:
        """An older clone publishes no spans, but journals its alerts and recoveries."""
        for entry in entries:
            if news := NEWS.match(entry.text):
                name = f"{entry.folder}/monitors.d/{news[1]}"
                state = OK if news[3] else GONE if news[4] else ALERT
                if state != ALERT and not any(span[2] == ALERT for span in self._spans[name]):
                    self._add_readings(name, ALERT, int(self.start) - VOUCHED_SECONDS - 1)
                self._add_readings(name, state, int(entry.at))
                self._reasons[name] += [(entry.at, news[2])] if news[2] else []

    def _add_readings(self, name: str, state: str, *times: int) -> None:
        spans = self._spans[name]
        for at in times:
            is_known = any(
                first - SLACK_SECONDS <= at <= last + SLACK_SECONDS
                for first, last, one in spans
                if one == state
            )
            spans += [] if is_known else [(at, at, state)]


def _stretches(spans: list[Span]) -> list[Stretch]:
    """The known times in order, with no overlap. A run counts until any clone's next is made or due."""
    starts = sorted(first for first, _, _ in spans)
    changes: dict[float, list[tuple[str, int]]] = defaultdict(list)
    for first, last, state in spans:
        following = starts[bisect.bisect(starts, last) :][:1]
        changes[first].append((state, 1))
        changes[min([last + VOUCHED_SECONDS, *following])].append((state, -1))
    found, open_spans = [], dict.fromkeys(PRECEDENCE, 0)
    for start, end in itertools.pairwise(sorted(changes)):
        for state, change in changes[start]:
            open_spans[state] += change
        if state := next(filter(open_spans.get, PRECEDENCE), ""):
            found.append((start, end, state))
    return found
