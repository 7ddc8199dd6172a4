"""When each monitor was seen up or down, in uptime/<UTC date>.<clone>.tsv, for every clone to read.

Runs gather in this clone's records and are published with the table, so a quiet hub gets no more commits.
A line holds a monitor's name and its spans, each as its state and the seconds of its first and last run.
"""

import re
from collections import defaultdict

from hub_checks.base import files
from hub_checks.base.clock import DAY, HOUR, day_of
from hub_checks.base.hub import Hub
from hub_checks.base.records.monitors import UNPUBLISHED, Span
from hub_checks.scanner.cached import masked, masked_all

from . import monitor_table
from .notes import folders
from .notes.privacy import Viewer

DIRECTORY = "uptime"
# A run speaks for the half hour until the next is due, and for a little lateness. After that nobody knows.
VOUCHED_SECONDS = 40 * 60
LONGEST_WAIT = monitor_table.HEARTBEAT_SECONDS + HOUR
SPAN = re.compile(rf"({'|'.join(monitor_table.STATES)}) ([0-9]{{1,11}}) ([0-9]{{1,11}})")
Spans = dict[str, list[Span]]


def add(hub: Hub, at: float, states: dict[str, str], publishes: bool) -> None:
    """Add one run's states. Call it under the monitors' lock."""
    waiting = UNPUBLISHED.at(hub).read_or_empty()
    for name, state in states.items():
        waiting[name] = _joined([*waiting.get(name, []), (int(at), int(at), state)])
    if publishes or any(abs(at - spans[0][0]) > LONGEST_WAIT for spans in waiting.values() if spans):
        _publish(hub, waiting)
        waiting = {}
    UNPUBLISHED.at(hub).write(waiting)


def read(viewer: Viewer, start: float, end: float, problems: list[str]) -> Spans:
    """Every clone's spans of those days and the day before, for the monitors that the viewer sees."""
    hub, found = viewer.hub, defaultdict[str, list[Span]](list)
    first_day, last_day = day_of(max(start - DAY, 0)), day_of(end)
    for file in sorted(files.list_names(hub.path(DIRECTORY))):
        if file.endswith(".tsv") and first_day <= file[:10] <= last_day:
            try:
                for name, spans in _parse(hub.path(DIRECTORY, file)).items():
                    found[name] += spans
            except files.Unreadable as error:
                problems.append(masked(hub, f"{DIRECTORY}/{file} {error.cause}"))
    names = [name for name in sorted(found) if viewer.sees(folders.owning(name))]
    return {shown: found[name] for name, shown in zip(names, masked_all(hub, names), strict=True)}


def _joined(spans: list[Span]) -> list[Span]:
    """The spans in order, with neighbours of one state and one day made one."""
    joined: list[Span] = []
    for first, last, state in sorted(spans):
        earlier = joined[-1] if joined else (0, 0, "")
        if earlier[2] == state and first - earlier[1] <= VOUCHED_SECONDS and earlier[0] // DAY == last // DAY:
            joined[-1] = (earlier[0], max(last, earlier[1]), state)
        else:
            joined.append((first, last, state))
    return joined


def _publish(hub: Hub, waiting: Spans) -> None:
    for day in {day_of(span[0]) for spans in waiting.values() for span in spans}:
        path = hub.path(DIRECTORY, f"{day}.{hub.clone_id()}.tsv")
        try:
            known = _parse(path)
        except files.Unreadable:
            known = {}  # Its earlier hours become unknown, which must not stop the monitors.
        for name, spans in waiting.items():
            if of_day := [span for span in spans if day_of(span[0]) == day]:
                known[name] = _joined([*known.get(name, []), *of_day])
        lines = (
            "\t".join([name, *(f"{state} {first} {last}" for first, last, state in spans)])
            for name, spans in sorted(known.items())
        )
        files.write_atomic(path, "".join(f"{line}\n" for line in lines))


def _parse(path: str) -> Spans:
    try:
        text = files.read_text(path, limit=monitor_table.MAX_BYTES)
    except FileNotFoundError:
        return {}
    found: Spans = {}
    for name, *cells in (line.split("\t") for line in text.split("\n") if line):
        spans = [(int(cell[2]), int(cell[3]), cell[1]) for cell in map(SPAN.fullmatch, cells) if cell]
        if (
            not spans
            or len(spans) < len(cells)
            or any(not 0 <= last - first < DAY for first, last, _ in spans)
        ):
            raise files.Unreadable(path, "is damaged")
        found[name] = spans
    return found
