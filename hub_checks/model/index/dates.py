"""The days that a question names, and the day that a note is about. A day is written YYYY-MM-DD."""

from __future__ import annotations

import time

from hub_checks.base.clock import DAY, day_of
from hub_checks.base.errors import UsageError

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
UNITS = {"day": 1, "week": 7, "month": 30, "year": 365}
DAYS_AGO = {
    "day before yesterday": 2,
    "yesterday": 1,
    "last night": 1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
}
# Things are often written down a few days after they happen.
LAG_DAYS = 7
ANY_YEAR = "0000"


class Period:
    """The days from `first` to `last`. One that is relative was counted from today."""

    def __init__(self, first: str, last: str, is_relative: bool = False, lag: int = LAG_DAYS) -> None:
        self.first = first
        self.last = last
        self.is_relative = is_relative
        self.late = _shift(last, lag)
        # Which of the question's words name it and mean nothing else.
        self.words = range(0)

    def fit(self, day: str) -> float:
        """1 inside it, a half for the days just after, else 0."""
        skip = 5 if self.first.startswith(ANY_YEAR) else 0
        day, first, last, late = (date[skip:] for date in (day, self.first, self.last, self.late))
        return 1.0 if first <= day <= last else 0.5 if last < day <= late else 0.0


def in_name(path: str) -> str:
    """The date that a file's name starts with, as a journal's does; empty if there is none."""
    return at_start(path.rpartition("/")[2])


def at_start(text: str) -> str:
    start = text[:10]
    is_date = len(start) == 10 and start[4:8:3] == "--" and (start[:4] + start[5:7] + start[8:]).isdecimal()
    return start if is_date and "01" <= start[5:7] <= "12" and "01" <= start[8:] <= "31" else ""


def in_question(question: str, now: float) -> Period | None:
    """The first period that a question names. `now` counts in the zone whose today is meant."""
    words = [word.strip(".,;:?!()'\"`").removesuffix("'s") for word in question.lower().split()]
    if len(words) == 1 and words[0] in WEEKDAYS:
        words.insert(0, "last")
    for read in (_written_out, _named_day, _weekday, _counted, _last_or_this):
        for at in range(len(words)):
            if period := read(words, at, now):
                if {"since", "after"} & set(words[max(at - 2, 0) : at]) and period.is_relative:
                    period.last = period.late = day_of(now)
                return period
    return None


def typed(text: str, now: float = 0) -> tuple[str, str]:
    """The first and last day of what was typed as an option, such as 2026-05-03, 7d or last tuesday."""
    now, text = now or time.time(), text.strip().lower()
    if text[:-1].isdecimal() and len(text) < 6 and text[-1] in "dw":
        return (day := day_of(now - int(text[:-1]) * (7 if text[-1] == "w" else 1) * DAY)), day
    if at_start(f"{text}-01") == f"{text}-01":
        return f"{text}-01", f"{text}-31"
    period = in_question(text, now) if len(text.split()) <= 4 else None
    if period is None:
        raise UsageError("write a day as YYYY-MM-DD, or as yesterday, last tuesday, 3 May or 7d")
    if not period.first.startswith(ANY_YEAR):
        return period.first, period.last
    year = time.gmtime(now).tm_year - (period.first[4:] > day_of(now)[4:])
    return f"{year}{period.first[4:]}", f"{year}{period.last[4:]}"


def typed_range(since: str, until: str) -> tuple[str, str]:
    """The days that two such options span. One that is empty stays empty."""
    first, last = since and typed(since)[0], until and typed(until)[1]
    if last and first > last:
        raise UsageError(f"the range starts on {first}, after it ends on {last}")
    return first, last


def _written_out(words: list[str], at: int, now: float) -> Period | None:
    """2026-05-03, 3 May or in March 2026. "May" is a month only beside a number or after "in"."""
    word = words[at]
    if (day := at_start(word.replace("/", "-"))) and word[10:11] in ("", "t"):
        return Period(day, day)
    month = next((n for n, name in enumerate(MONTHS, 1) if word in (name, name[:3], name[:4])), 0)
    if not month:
        return None
    before, after = words[max(at - 2, 0) : at], words[at + 1 : at + 3]
    year = next((word for word in after if len(word) == 4 and word.isdecimal()), ANY_YEAR)
    beside = [word.rstrip("stndrh") for word in [*after[:1], *[word for word in before if word != "of"][-1:]]]
    number = next((int(n) for n in beside if n.isdecimal() and len(n) < 3 and 0 < int(n) < 32), 0)
    if not number and year == ANY_YEAR and before[-1:] not in (["in"], ["during"], ["of"], ["last"]):
        return None
    return Period(f"{year}-{month:02}-{number or 1:02}", f"{year}-{month:02}-{number or 31:02}")


def _named_day(words: list[str], at: int, now: float) -> Period | None:
    for phrase, days in DAYS_AGO.items():
        end = at + phrase.count(" ") + 1
        if " ".join(words[at:end]) == phrase:
            return _back(now, days, days, range(at, end))
    return None


def _weekday(words: list[str], at: int, now: float) -> Period | None:
    """Last Tuesday, or Tuesday last week. Alone it may be any, as in "the Friday freeze"."""
    day = next((n for n, name in enumerate(WEEKDAYS) if words[at] in (name, name[:3], name[:4])), None)
    if day is None:
        return None
    today, before = time.gmtime(now).tm_wday, words[at - 1] if at else ""
    for start in (at + 1, at + 2, max(at - 2, 0), max(at - 3, 0)):
        if words[start : start + 2] == ["last", "week"]:
            days = today + 7 - day
            return _back(now, days, days, range(min(at, start), max(at + 1, start + 2)))
    days = (today - day) % 7
    if before in ("last", "past"):
        return _back(now, days or 7, days or 7, range(at - 1, at + 1))
    # "Can we deploy on Friday" may be about any Friday, so the word is still looked for.
    return _back(now, days, days, range(0)) if before in ("on", "this", "since", "from") else None


def _counted(words: list[str], at: int, now: float) -> Period | None:
    """Three days ago, or the last two weeks."""
    unit = UNITS.get(words[at].removesuffix("s"))
    if not unit or not at:
        return None
    number = words[at - 1]
    if number.isdecimal() and len(number) < 4:
        least = most = int(number)
    elif number in NUMBERS or number in ("a", "past"):
        least = most = NUMBERS.index(number) + 1 if number in NUMBERS else 1
    elif number in ("few", "couple"):
        least, most = 2, 5
    else:
        return None
    if words[at + 1 : at + 2] == ["ago"]:
        return _back(now, most * unit + unit // 2, least * unit - unit // 2, range(at - 1, at + 2))
    start = at - 1 if number == "past" else at - 2
    if start >= 0 and words[start] in ("last", "past"):
        return _back(now, most * unit, 0, range(start, at + 1))
    return None


def _last_or_this(words: list[str], at: int, now: float) -> Period | None:
    """A week, month or year of the calendar. The days since fit a little: some mean the last seven."""
    if not at or words[at - 1] not in ("last", "this") or words[at] not in ("week", "month", "year"):
        return None

    def days_into(when: float) -> int:
        date = time.gmtime(when)
        return {"week": date.tm_wday, "month": date.tm_mday - 1, "year": date.tm_yday - 1}[words[at]]

    start, named = days_into(now), range(at - 1, at + 1)
    if words[at - 1] == "this":
        return _back(now, start, 0, named)
    period = _back(now, start + 1 + days_into(now - (start + 1) * DAY), start + 1, named)
    period.late = day_of(now)
    return period


def _back(now: float, oldest: int, newest: int, words: range) -> Period:
    first, last = (day_of(max(now - days * DAY, 0)) for days in (oldest, newest))
    period = Period(first, last, is_relative=True, lag=0)
    period.words = words
    return period


def _shift(day: str, days: int) -> str:
    """Months are taken to have 31 days, which is near enough for a grace period."""
    year, month, number = int(day[:4]), int(day[5:7]), int(day[8:]) + days
    if number > 31:
        month, number = month + 1, number - 31
    return f"{year + 1:04}-01-{number:02}" if month > 12 and year else f"{year:04}-{month:02}-{number:02}"
