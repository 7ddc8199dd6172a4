"""The days that a question names, and the day that a note is about. A day is written YYYY-MM-DD."""

from __future__ import annotations

from hub_checks.base.clock import DAY, day_of

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
# Things are often written down a few days after they happen.
LAG_DAYS = 7
RELATIVE = {
    "today": (0, 0),
    "yesterday": (1, 1),
    "this week": (7, 0),
    "last week": (14, 1),
    "last month": (62, 1),
}


class Period:
    def __init__(self, first: str, last: str) -> None:
        self.first = first
        self.last = last
        # A date with no year matches it in any year.
        self.skip = 5 if first.startswith("0000") else 0
        self.late = _shift(last, LAG_DAYS)

    def fit(self, day: str) -> float:
        """1 inside it, a half for the week after, else 0."""
        day, first, last, late = (date[self.skip :] for date in (day, self.first, self.last, self.late))
        return 1.0 if first <= day <= last else 0.5 if last < day <= late else 0.0


def in_name(path: str) -> str:
    """The date that a file's name starts with, as a journal's does; empty if there is none."""
    start = path.rpartition("/")[2][:10]
    is_date = len(start) == 10 and start[4:8:3] == "--" and (start[:4] + start[5:7] + start[8:]).isdecimal()
    return start if is_date and "01" <= start[5:7] <= "12" and "01" <= start[8:] <= "31" else ""


def in_question(question: str, now: float) -> Period | None:
    words = [word.strip(".,;:?!()'\"") for word in question.lower().split()]
    for at, word in enumerate(words):
        if day := in_name(word) if len(word) == 10 else "":
            return Period(day, day)
        month = next((n for n, name in enumerate(MONTHS, 1) if word in (name, name[:3])), 0)
        before, after = words[max(at - 2, 0) : at], words[at + 1 : at + 3]
        if month and (period := _month_period(month, before, after)):
            return period
    for phrase, (oldest, newest) in RELATIVE.items():
        if f" {phrase} " in f" {' '.join(words)} ":
            return Period(*(day_of(now - days * DAY) for days in (oldest, newest)))
    return None


def _month_period(month: int, before: list[str], after: list[str]) -> Period | None:
    """The period that a month's name stands for.

    "May" and "march" are months only beside a number or after "in".
    """
    year = next((word for word in after if len(word) == 4 and word.isdecimal()), "0000")
    beside = [*after[:1], *[word for word in before if word != "of"][-1:]]
    numbers = (word.rstrip("stndrh") for word in beside)
    day = next(
        (
            int(number)
            for number in numbers
            if number.isdecimal() and len(number) < 3 and 0 < int(number) < 32
        ),
        0,
    )
    if not day and year == "0000" and before[-1:] not in (["in"], ["during"], ["of"], ["last"]):
        return None
    return Period(f"{year}-{month:02}-{day or 1:02}", f"{year}-{month:02}-{day or 31:02}")


def _shift(day: str, days: int) -> str:
    """Months are taken to have 31 days, which is near enough for a grace period."""
    year, month, number = int(day[:4]), int(day[5:7]), int(day[8:]) + days
    if number > 31:
        month, number = month + 1, number - 31
    return f"{year + 1:04}-01-{number:02}" if month > 12 and year else f"{year:04}-{month:02}-{number:02}"
