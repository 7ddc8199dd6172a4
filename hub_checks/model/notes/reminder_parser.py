"""From the text of a REMINDERS.md to its open items, as the hub, people and Obsidian's plugins write them."""

from __future__ import annotations

import datetime

from hub_checks.base import quick_re as re

from . import markdown, typed_times

BULLET = r"\s*(?:[-*+•–]|\d{1,3}[.)])\s+"
DAY = r"(?P<year>\d{4})[-/.–](?P<month>\d\d?)[-/.–](?P<day>\d\d?)"
# "14:00-15:00" is no offset, and "2027-03-01 UTC migration" names no zone.
WHEN = (
    rf"{DAY}(?:[]*_`}}]*(?:(?P<iso>T)|[ ,|]+(?:at |@\{{?)?)(?P<clock>{typed_times.CLOCK})(?:\.\d+)?"
    rf"(?(iso)|(?:[-–]{typed_times.CLOCK})?))?"
    rf"(?: ?(?P<zone>{typed_times.ZONE})(?(clock)|(?=:)))?(?!\d)"
)
OPENING = r"[*_`|=#\s[-]*"
CLOSING = r"[*_`=\]})]*"
# A dash that touches the next word, as in -5%, is part of the text.
BEFORE_TEXT = r"(?:[\s:,·|–—]|-+(?=\s))*"
# What says that a date is the due one. The first that a line has counts.
MARKS = (r"⏰\ufe0f?|\(?@\{?", r"[📅📆🗓]\ufe0f?|[(\[]?\b(?i:due)(?: on| by|::?)?", "[⏳🛫]")
# These dates say when an item or the file was made, changed, done or cancelled.
OTHER_DATES = rf"(?:[➕✅❌]|(?i:updated|created|modified)(?: on)?)[*_: ]*{DAY}"
# Prose with one of these is meant as a reminder.
MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DAY_WORDS = "|".join(["tomorrow", "next week", "next month", *typed_times.WEEKDAYS])
SOUNDS_DATED = (
    rf"(?i)\b(?:\d\d?[/.]\d\d?[/.]\d|\d\d?/\d|{MONTH}\.? \d|\d\d?(?:st|nd|rd|th)? {MONTH}\b|{DAY_WORDS})"
)


class _Item:
    def __init__(self, when: str, text: str, number: int, is_done: bool) -> None:
        self.when, self.parts, self.first, self.end, self.is_done = when, [text], number, number + 1, is_done


def open_items(text: str) -> list[tuple[str, str, int, int]]:
    """The time, text and range of lines of each reminder that is not done.

    A time is 2027-03-01 or 2027-03-01 14:30, then for one with a zone, @ and the seconds since 1970. It is
    empty if none can be read. An item with no date takes its heading's, or goes on with the item above.
    """
    text = markdown.plain(text)
    body = markdown.split_front_matter(text)[1]
    skipped, rows = text.count("\n") - body.count("\n"), markdown.rows(body)
    items: list[_Item] = []
    heading = ""
    for at, (number, row, kind) in enumerate(rows):
        line, number = markdown.unquoted(row), number + skipped
        bullet = re.match(BULLET, line)
        rest, is_done = markdown.task(line[bullet.end() if bullet else 0 :].strip())
        following = markdown.unquoted(rows[at + 1][1]) if at + 1 < len(rows) else ""
        callout = markdown.callout(rest)
        is_layout = markdown.is_rule(line) or any(map(markdown.is_table_rule, (line, following)))
        if not rest or is_layout or kind == markdown.FENCE:
            continue
        is_listed = bool(bullet) or rest.startswith("|")
        is_sequel = bool(items) and items[-1].end == number and (not is_listed or line[:2].isspace())
        is_heading = kind == markdown.TEXT and (bool(callout) or rest.lstrip("#")[:1] == " ")
        when, words = _dated(callout[1] if callout else rest, is_anywhere=is_heading or not is_sequel)
        if is_heading or (when and not words and not is_listed):
            heading = when or ""
            # With no list under it, a heading is the reminder itself.
            below = next((row for _, row, _ in rows[at + 1 : at + 4] if row), "#")
            if when is not None and words and not re.match(BULLET, markdown.unquoted(below)):
                items.append(_Item(when, words.lstrip("# "), number, is_done))
        elif when is None and is_sequel:
            items[-1].parts += [] if is_done else [rest]
            items[-1].end += 1
        elif when is not None or is_listed or heading or re.search(SOUNDS_DATED, rest):
            items.append(_Item(heading if when is None else when, words, number, is_done))
    return [
        (item.when, " ".join(" ".join(item.parts).split()), item.first, item.end)
        for item in items
        if not item.is_done
    ]


def _dated(line: str, is_anywhere: bool) -> tuple[str | None, str]:
    """A line's time and its other words. The time is None without a date, and empty with a wrong one."""
    if found := re.match(OPENING + WHEN + CLOSING + BEFORE_TEXT, line):
        return _when(found), line[found.end() :].rstrip("| ")
    if not re.search(DAY, line):
        return None, line
    for mark in MARKS:
        if found := re.search(rf"(?:{mark}) ?\[{{0,2}}{WHEN}{CLOSING}", line):
            return _when(found), line[: found.start()] + line[found.end() :]
    dates = list(re.finditer(WHEN, re.sub(OTHER_DATES, "", line))) if is_anywhere else []
    if not dates:
        return None, line
    # Of two dates, either could be the due one.
    return _when(dates[0]) if len(dates) == 1 else "", line.strip("| ")


def _when(found: re.Match[str]) -> str:
    try:
        day = datetime.date(int(found["year"]), int(found["month"]), int(found["day"]))
        typed = datetime.datetime.combine(day, typed_times.time_of_day(found["clock"]))
        zone = typed_times.zone_of(found["zone"])
    except ValueError:
        return ""
    text = typed.isoformat(" ", "minutes").removesuffix(" 00:00")
    return f"{text}@{int(typed.replace(tzinfo=zone).timestamp())}" if zone else text
