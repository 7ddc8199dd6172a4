"""The days that a report covers, in one time zone for every clone."""

import calendar
import datetime
import time
from dataclasses import dataclass
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from hub_checks.base import config
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.model.index import dates

ONE_DAY = datetime.timedelta(days=1)
WEEK, MOST_DAYS = 7, 3660
# Up to so many days, a chart has a bar for each day, or for each week. Beyond, it has one for each month.
BY_DAY, BY_WEEK = 14, 98


@dataclass
class Period:
    """From the start of `first` to the end of `last`."""

    first: datetime.date
    last: datetime.date
    zone: datetime.tzinfo

    @property
    def start(self) -> float:
        return datetime.datetime.combine(self.first, datetime.time(), self.zone).timestamp()

    @property
    def end(self) -> float:
        return datetime.datetime.combine(self.last + ONE_DAY, datetime.time(), self.zone).timestamp()

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    @property
    def step(self) -> str:
        return "day" if self.days <= BY_DAY else "week" if self.days <= BY_WEEK else "month"

    def __str__(self) -> str:
        if self.first == self.last:
            return in_full(self.last)
        start, end = in_full(self.first).split(), in_full(self.last).split()
        kept = 3 if start[2] != end[2] else 2 if start[1] != end[1] else 1
        return f"{' '.join(start[:kept])} to {' '.join(end)}"

    def day_of(self, when: float) -> datetime.date:
        return datetime.datetime.fromtimestamp(when, self.zone).date()

    def day_name(self, when: float) -> str:
        day = self.day_of(when)
        year = f" {day.year}" if abs(self.last - day).days > 300 else ""
        return f"{day:%a} {day.day} {day:%b}{year}"

    def time_name(self, when: float) -> str:
        return f"{self.day_name(when)}, {datetime.datetime.fromtimestamp(when, self.zone):%H:%M}"

    def totals(self, amounts: list[tuple[datetime.date, float]]) -> dict[str, float]:
        """The sum for each day, week or month of the period, by its name."""
        sums = {self._step_name(self.first + ONE_DAY * number): 0.0 for number in range(self.days)}
        for day, amount in amounts:
            sums[self._step_name(day)] += amount
        return sums

    def _step_name(self, day: datetime.date) -> str:
        if self.step == "week":
            monday = max(day - ONE_DAY * day.weekday(), self.first)
            return f"{monday.day} {monday:%b}"
        return f"{day:%a} {day.day}" if self.step == "day" else f"{day:%b %Y}"


def in_full(day: datetime.date) -> str:
    return f"{day.day} {day:%B %Y}"


def zone_of(hub: Hub) -> datetime.tzinfo:
    """The hub's zone. The machine's own would give each clone other figures, so without one it is UTC."""
    name = config.require(hub).comms.timezone
    try:
        return ZoneInfo(name) if name else datetime.UTC
    except (ZoneInfoNotFoundError, ValueError, OSError):
        step = "set comms.timezone in hub.yml to one such as Europe/Berlin"
        raise HubError(f"there is no time zone {name}", next_step=step) from None


def chosen(hub: Hub, days: int | None, week: str | None, since: str | None, until: str | None) -> Period:
    """The period that the options mean: without any, the last seven days. It ends today at the latest."""
    zone = zone_of(hub)
    today = datetime.datetime.now(zone).date()
    if days is not None and not 1 <= days <= MOST_DAYS:
        raise UsageError(f"--days takes a number from 1 to {MOST_DAYS}")
    if (week and (days or since or until)) or (days and since):
        raise UsageError("give --week alone, or --until with one of --days and --since")
    if week:
        day = _typed({"this": "today", "last": "7d"}.get(week, week), today)[0]
        first = day - ONE_DAY * day.weekday()
        last = first + ONE_DAY * (WEEK - 1)
    else:
        last = _typed(until, today)[1] if until else today
        first = _typed(since, today)[0] if since else last - ONE_DAY * ((days or WEEK) - 1)
    if first > (last := min(last, today)):
        raise UsageError(f"the report would start on {first}, after it ends on {last}")
    if (last - first).days >= MOST_DAYS:
        raise UsageError(f"a report covers up to {MOST_DAYS} days")
    return Period(first, last, zone)


def _typed(text: str, today: datetime.date) -> tuple[datetime.date, datetime.date]:
    """The first and last day of what was typed, such as 2027-01-04, yesterday or 2026-12."""
    noon = calendar.timegm((*today.timetuple()[:3], 12, 0, 0))
    first, last = dates.typed(text, noon)
    try:
        start, month = datetime.date.fromisoformat(first), time.strptime(last[:7], "%Y-%m")
        if start.year < 2000:
            raise ValueError(first)
    except ValueError:
        raise UsageError(f"there is no day {first} to report on") from None
    # Every month is given as ending on its 31st.
    return start, datetime.date(*month[:2], min(int(last[8:]), calendar.monthrange(*month[:2])[1]))
