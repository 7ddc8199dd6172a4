"""Spans of time on a clock that may jump, and moments as they are written down, in UTC."""

import time

HOUR = 3600
DAY = 24 * HOUR


def is_within(moment: float, seconds: float) -> bool:
    """On either side of now. A moment far ahead was noted before the clock was set back, and is over too."""
    return abs(time.time() - moment) < seconds


def day_of(moment: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(moment))


def minute_of(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(moment))


def second_of(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def utc(moment: float) -> str:
    return f"{minute_of(moment)} UTC"
