"""Uptime and incidents in the report's words."""

import itertools
import math
import re
from collections import Counter
from typing import NamedTuple

from hub_checks.base.clock import DAY, HOUR
from hub_checks.base.text import clip
from hub_checks.model.monitor_table import ALERT, OK, short_name

from . import charts
from .period import Period
from .screen import Screen
from .uptime import Incident, Uptime
from .writing import Markdown

CELLS, REASON_CHARACTERS = 28, 160
# A cell is drawn as up if this much of it was.
MOSTLY = 0.9
ACRONYM = r"\b(?:api|aws|cdn|ci|cpu|db|dns|https?|sql|ssh|ssl|tls|url|vpn)\b"


class MonitorLine(NamedTuple):
    name: str
    up: str
    down: str
    unknown: str
    strip: Markdown


class IncidentLine(NamedTuple):
    name: str
    reason: str
    when: str


def values(screen: Screen, uptime: Uptime, period: Period) -> dict[str, object]:
    """The template's values. The monitors that did worst come first."""
    whole, names = (uptime.start, uptime.figures_end), _names(uptime.monitors)
    times = {name: (uptime.seconds(name, ALERT, *whole), uptime.seconds(name, OK, *whole)) for name in names}
    worst_first = sorted(names, key=lambda name: (-times[name][0], times[name][1], names[name]))
    return {
        "monitors": [_line(uptime, name, names[name], *times[name]) for name in worst_first],
        "incidents": [
            IncidentLine(names[one.monitor], _reason(screen, one), _when(one, period))
            for one in uptime.incidents()
        ],
        "legend": charts.LEGEND,
        "readings_end": period.time_name(uptime.figures_end) if uptime.is_cut_short else "",
    }


def duration(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    if minutes * 60 >= 2 * DAY:
        return f"{minutes * 60 // DAY} d {minutes * 60 % DAY // HOUR} h".removesuffix(" 0 h")
    return f"{minutes // 60} h {minutes % 60} min".removeprefix("0 h ").removesuffix(" 0 min")


def _line(uptime: Uptime, monitor: str, name: str, down: float, up: float) -> MonitorLine:
    whole, marks = max(uptime.figures_end - uptime.start, 1), ""
    for start, end in itertools.pairwise(uptime.start + whole * cell / CELLS for cell in range(CELLS + 1)):
        share = uptime.seconds(monitor, OK, start, end) / (end - start)
        if uptime.seconds(monitor, ALERT, start, end):
            marks += charts.DOWN
        else:
            marks += charts.UP if share >= MOSTLY else charts.PARTLY if share else charts.UNKNOWN
    # Of the checked time, or a laptop that sleeps would read as an outage. Rounded down, to hide no outage.
    percent = f"{math.floor(round(1000 * up / (up + down), 6)) / 10:g}%" if up + down else "unknown"
    lengths = (duration(seconds) if seconds else "none" for seconds in (down, round(whole - up - down)))
    return MonitorLine(name, percent, next(lengths), next(lengths), Markdown(f"`{marks}`"))


def _names(monitors: list[str]) -> dict[str, str]:
    """What to call each monitor: the words of its file or test, with its area if another has the same."""
    names = {}
    for monitor in monitors:
        file, _, test = short_name(monitor).partition("::")
        words = test.rpartition("::")[2].removeprefix("test_") or file.rpartition(".")[0] or file
        name, bracket, case = words.removeprefix("monitor_").replace("`", "").partition("[")
        name = re.sub(ACRONYM, lambda word: word[0].upper(), re.sub("[-_]+", " ", name).strip())
        names[monitor] = name[:1].upper() + name[1:] + (f" ({case.removesuffix(']')})" if bracket else "")
    counts = Counter(names.values())
    return {
        monitor: name if counts[name] == 1 else f"{name}, {monitor.split('/')[1]}"
        for monitor, name in names.items()
    }


def _reason(screen: Screen, incident: Incident) -> str:
    """A script's own words. A failed assertion or a crash would tell the client nothing."""
    is_code = re.match(r"assert\b|[\w.]*(?:Error|Exception)\b", incident.reason)
    return "" if is_code else clip(screen.passed(incident.reason, incident.monitor), REASON_CHARACTERS)


def _when(incident: Incident, period: Period) -> str:
    start, end = incident.start, incident.end
    if start < period.start:
        return "Began before these days, " + (
            f"and ended {period.time_name(end)}." if end else "and is still open."
        )
    if end is None:
        return f"Since {period.time_name(start)}; no recovery was seen in these days."
    return f"{period.time_name(start)}; working again {duration(end - start)} later."
