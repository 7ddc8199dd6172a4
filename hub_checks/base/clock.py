"""Spans of time on a clock that may jump, and times as they are written down, in UTC."""

import time

HOUR = 3600
DAY = 24 * HOUR


def is_within(when: float, seconds: float) -> bool:
    """Whether a time is within `seconds` of now.

    One far ahead was noted before the clock was set back, and is over too.
    """
    return abs(time.time() - when) < seconds


def day_of(when: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(when))


def minute_of(when: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.gmtime(when))


def second_of(when: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(when))


def utc(when: float) -> str:
    return f"{minute_of(when)} UTC"
