"""Reading a ROUTINES.md, and when each routine is due."""

import datetime
from zoneinfo import ZoneInfo

import pytest

from hub_checks.model.notes.routine_parser import parse

BERLIN = ZoneInfo("Europe/Berlin")


@pytest.mark.parametrize(
    ("line", "weekdays", "clock"),
    [
        ("- Mondays: Update", {0}, "06:00"),
        ("Mondays: Update", {0}, "06:00"),
        ("1. **Every Monday and Thursday at 7pm:** Update", {0, 3}, "19:00"),
        ("* [ ] weekdays, 07:30 UTC: Update", {0, 1, 2, 3, 4}, "07:30"),
        ("- Weekly on Fri – Update", {4}, "06:00"),
        ("- Daily at 0:15:Update", set(range(7)), "00:15"),
    ],
)
def test_days_and_times_as_people_write_them(line, weekdays, clock):
    (routine,) = parse(f"# Routines\n\nWhat runs by itself.\n\n{line}\n")
    assert (routine.problem, routine.title) == ("", "Update")
    assert (routine.weekdays, f"{routine.time:%H:%M}") == (weekdays, clock)


@pytest.mark.parametrize(
    "text",
    [
        "- Update the dependencies",
        "- Every other Monday: Update",
        "- Mondays at 25:00: Update",
        "- Hourly: Update",
        "- Mondays:",
        "| Mondays | Update |",
        "- Mondays: Update\n  - proof: maybe",
        "- Mondays: Update\n  - repo: a\n  - repo: b",
        "- Mondays: Update\n  - check:",
        f"- Mondays: {'a' * 201}",
    ],
)
def test_what_is_not_understood_is_named_and_never_guessed(text):
    (routine,) = parse(text)
    assert routine.problem


def test_options_reasons_and_what_is_off():
    alert, monthly, twin = parse(
        "---\ntags: [a]\n---\n"
        "- When `monitor_web.py::test_up` alerts: Mend: the site\n"
        "  - check: `make test`\n  - Check: make lint\n  - **repo:** web\n  - Start with the logs.\n"
        "- [x] Daily: Ticked\n  - check: false\n"
        "<!--\n- Daily: Hidden\n-->\n```\n- Daily: An example\n```\n"
        "- Monthly: Prune\n- Daily: prune\n"
    )
    assert (alert.line, alert.monitor, alert.title) == (4, "monitor_web.py::test_up", "Mend: the site")
    assert (alert.checks, alert.options) == (["make test", "make lint"], {"repo": "web"})
    assert alert.why == ["Start with the logs."]
    assert (monthly.is_monthly, monthly.checks) == (True, [])
    assert "another routine has this title" in twin.problem


@pytest.mark.parametrize(("when", "count"), [("Daily", 365), ("Sundays", 52), ("Monthly", 12)])
def test_each_day_is_due_once_whatever_daylight_saving_does(when, count):
    (routine,) = parse(f"- {when} at 2:30 Europe/Berlin: Update")
    start = datetime.datetime(2027, 1, 1, 3, tzinfo=BERLIN).timestamp()
    looks = [(now, *routine.last_due(now)) for now in range(int(start), int(start) + 364 * 86400 + 1, 3600)]
    assert all(at <= now for now, _, at in looks)
    assert looks == sorted(looks, key=lambda look: look[1])
    assert len({(day, at) for _, day, at in looks if day.year == 2027}) == count
