"""Time that the owner adds or removes: a meeting, or a stretch that the client is not to pay for."""

import contextlib
import datetime
import re
import time
from typing import Literal

from hub_checks.adapters.system import owner
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import safe

from . import rows
from .other_hubs import OtherHubs
from .rows import CORRECTIONS, MINUTES_A_DAY, Correction
from .sheets import as_clock
from .timesheet import Sheet

ACTION = "correct hours"
CLOCK = r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)"
SPAN = re.compile(rf"{CLOCK} ?[-–] ?{CLOCK}", re.ASCII)
AMOUNT = re.compile(r"(?:(\d{1,2}(?:[.,]\d{1,2})?)h)? ?(?:(\d{1,4})m(?:in)?)?", re.ASCII)
LONGEST_NOTE = 200
DAYS_AGO = {"": 0, "today": 0, "yesterday": 1}


def plan(
    hub: Hub, action: Literal["add", "remove"], folder: str, typed_day: str, typed: str, note: str
) -> Correction:
    """Read a correction as it was typed."""
    day = _read_day(typed_day.strip().lower())
    if len(note := " ".join(note.split())) > LONGEST_NOTE:
        raise UsageError(f"a note has at most {LONGEST_NOTE} characters")
    if safe(note) != note:
        raise HubError("the note seems to hold a secret, so nothing was changed")
    start, minutes = _read_time(day, typed.strip().lower())
    person = rows.this_person(hub)
    return Correction(
        day=day,
        start=start,
        minutes=minutes,
        action=action,
        folder=folder,
        person=person.name,
        mail=person.mail,
        made=datetime.datetime.now(datetime.UTC),
        note=note,
    )


def make(hub: Hub, correction: Correction) -> str:
    """Show the owner what it changes, and record it once they agree. Returns the changes."""
    owner.require_terminal(ACTION)
    changes = effect(hub, correction)
    owner.confirm(ACTION, f"{changes}\nMake this correction?")
    record(hub, correction)
    return changes


def effect(hub: Hub, correction: Correction) -> str:
    """A line for each row that it changes. Raises if it cannot be made as asked."""
    days = [str(correction.day + datetime.timedelta(offset)) for offset in (-1, 1)]
    if correction.action == "add" and correction.start:
        months = sorted({day[:7] for day in days})
        if not OtherHubs(hub).added(months).isdisjoint(rows.covered(correction)):
            raise HubError("a part of that time is added in another hub", next_step="remove it there first")
    sheet = Sheet(hub, *days)
    before, after = ({row[:3]: row.minutes for row in sheet.rows(extra)} for extra in (None, correction))
    changed = [cell for cell in sorted({*before, *after}) if before.get(cell, 0) != after.get(cell, 0)]
    if not changed:
        state = "counts already" if correction.action == "add" else "does not count"
        raise HubError(f"that time {state} for {correction.folder}, so nothing was changed")
    counted = before.get(changed[0], 0)
    if correction.action == "remove" and not correction.start and counted < correction.minutes:
        raise HubError(f"{correction.folder} has only {as_clock(counted)} on {correction.day}")
    return "\n".join(
        f"{cell[0]} {cell[2]}: from {as_clock(before.get(cell, 0))} to {as_clock(after.get(cell, 0))}"
        for cell in changed
    )


def record(hub: Hub, correction: Correction) -> None:
    """Only for a caller that has passed the owner check."""
    month = f"{correction.day:%Y-%m}"
    with hub.lock("corrections"):
        CORRECTIONS.write(hub, month, [*CORRECTIONS.read(hub, month, hub.clone_id()), correction])


def _read_day(typed: str) -> datetime.date:
    today = datetime.date.today()
    with contextlib.suppress(ValueError):
        day = (
            today - datetime.timedelta(DAYS_AGO[typed])
            if typed in DAYS_AGO
            else datetime.date.fromisoformat(typed)
        )
        if datetime.date(2000, 1, 1) <= day <= today:
            return day
    raise UsageError("--day takes today, yesterday or a past day as YYYY-MM-DD")


def _read_time(day: datetime.date, typed: str) -> tuple[datetime.datetime | None, int]:
    """The start, if the time of day is given, and the minutes that passed, also where the clocks changed."""
    start, minutes = None, 0
    if span := SPAN.fullmatch(typed):
        since, until = (int(span[1]), int(span[2])), (int(span[3]), int(span[4]))
        first = _minute(day, *since)
        start, minutes = rows.moment(first), _minute(day + datetime.timedelta(until < since), *until) - first
    elif amount := AMOUNT.fullmatch(typed):
        minutes = round(float((amount[1] or "0").replace(",", ".")) * 60) + int(amount[2] or 0)
    if not 0 < minutes <= (MINUTES_A_DAY + 60 if start else MINUTES_A_DAY):
        raise UsageError(
            "give a time of day such as 14:00-15:30, or an amount up to 24h such as 1h30m or 1.5h"
        )
    return start, minutes


def _minute(day: datetime.date, hour: int, minute: int) -> int:
    return int(time.mktime((day.year, day.month, day.day, hour, minute, 0, 0, 0, -1))) // 60
