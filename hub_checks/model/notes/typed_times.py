"""A time as people type it: 4h, tomorrow, friday 14:00 CET. Without a zone, it is this machine's time."""

import datetime
import re
import zoneinfo

from hub_checks.base.clock import DAY, HOUR
from hub_checks.base.errors import UsageError

UNITS = {"minutes": 60, "mins": 60, "hours": HOUR, "hrs": HOUR, "days": DAY, "weeks": 7 * DAY}
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
SPAN = r"(?:in |\+)?(\d{1,4}) ?([a-z]+)"
CLOCK = r"(?i:\d\d?(?::\d\d)? ?[ap]m\b|\d\d?:\d\d(?::\d\d)?)"
# Hours from UTC. CST, IST and BST are left out, since each names several zones.
ABBREVIATIONS = {
    "PST": -8,
    "PDT": -7,
    "MST": -7,
    "MDT": -6,
    "CDT": -5,
    "EST": -5,
    "EDT": -4,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "JST": 9,
    "AEST": 10,
    "AEDT": 11,
}
REGIONS = {"PT": "America/Los_Angeles", "ET": "America/New_York"}
OFFSET = r"[+-]\d\d?(?::?\d\d)?"
AREAS = "Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific"
NAMED_ZONE = "|".join([*ABBREVIATIONS, *REGIONS])
ZONE = rf"(?:(?:UTC|GMT)(?:{OFFSET})?|Z|[+-][01]\d:?(?:00|30|45)|{NAMED_ZONE}|(?:{AREAS})/[\w/-]+)\b"
DAY_AND_TIME = rf"(?i:(.*?)(?:(?:^|[ t]| at )({CLOCK})(?-i: ?({ZONE}))?)?)"


def parse(typed: str, now: datetime.datetime | None = None) -> float:
    """The seconds since 1970 that a typed time means. A day without a time means its start."""
    now, text = now or datetime.datetime.now(), " ".join(typed[:100].split())
    if (span := re.fullmatch(SPAN, text.lower())) and (unit := _starting(span[2], tuple(UNITS))):
        return now.timestamp() + int(span[1]) * UNITS[unit]
    match = re.fullmatch(DAY_AND_TIME, text)
    assert match
    try:
        clock, zone = time_of_day(match[2]), zone_of(match[3])
        now = now.astimezone(zone) if zone else now
        if match[2] and not match[1]:
            day = now.date() + datetime.timedelta(days=clock <= now.time())
        else:
            day = _day(match[1].lower(), now.date(), is_time_ahead=clock > now.time())
        return datetime.datetime.combine(day, clock, zone).timestamp()
    except (ValueError, OverflowError):
        raise UsageError(
            "say when as 4h, 3d, 2w, tomorrow, friday or 2027-03-01, with an optional 14:30"
        ) from None


def time_of_day(typed: str | None) -> datetime.time:
    """The time from what matches CLOCK, or midnight. Raises ValueError."""
    hour, minute, *_ = *map(int, re.findall(r"\d+", typed or "0")), 0
    half = (typed or "").lower()[-2:]
    if half in ("am", "pm") and hour <= 12:
        hour = hour % 12 + (12 if half == "pm" else 0)
    return datetime.time(hour, minute)


def zone_of(typed: str | None) -> datetime.tzinfo | None:
    """The zone from what matches ZONE; None for this machine's own. Raises ValueError."""
    if not typed:
        return None
    if "/" in (name := REGIONS.get(typed, typed)):
        try:
            return zoneinfo.ZoneInfo(name)
        except (zoneinfo.ZoneInfoNotFoundError, OSError):
            raise ValueError(name) from None
    seconds = ABBREVIATIONS.get(typed, 0) * HOUR
    if offset := re.search(r"([+-])(\d\d??):?(\d\d)?$", typed):
        seconds = (int(offset[2]) * HOUR + int(offset[3] or 0) * 60) * (-1 if offset[1] == "-" else 1)
    return datetime.timezone(datetime.timedelta(seconds=seconds))


def _day(text: str, today: datetime.date, is_time_ahead: bool) -> datetime.date:
    if text in ("today", "tomorrow"):
        return today + datetime.timedelta(days=text == "tomorrow")
    if len(text) > 2 and (weekday := _starting(text, WEEKDAYS)):
        days = (WEEKDAYS.index(weekday) - today.weekday()) % 7
        return today + datetime.timedelta(days=days if days or is_time_ahead else 7)
    return datetime.datetime.strptime(text, "%Y-%m-%d").date()


def _starting(start: str, words: tuple[str, ...]) -> str | None:
    return next((word for word in words if word.startswith(start)), None)
