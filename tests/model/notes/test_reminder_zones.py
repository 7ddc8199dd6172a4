"""A reminder is one moment, whatever the time zone of the clone that reads it."""

import json

import pytest
from support.hubs import APP
from support.shell import write

from hub_checks.model.notes import reminders
from hub_checks.model.notes.reminder_parser import open_items

ZONES = ["America/Los_Angeles", "UTC", "Asia/Kathmandu", "Pacific/Kiritimati", "Pacific/Pago_Pago"]


def listed(hub, zone):
    return json.loads(hub.run("remind", "--json", env={"TZ": zone}).stdout)


def test_a_reminder_is_due_at_the_same_moment_everywhere(hub):
    for zone in ("America/Los_Angeles", "Pacific/Kiritimati", "Pacific/Pago_Pago"):
        for when in ("4h", "tomorrow", "today"):
            hub.run("remind", APP, when, f"{when} in {zone}", env={"TZ": zone})
    seen = [{each["id"]: (each["text"], each["is_due"]) for each in listed(hub, zone)} for zone in ZONES]
    assert len(seen[0]) == 9
    assert all(found == seen[0] for found in seen)
    assert all(is_due == text.startswith("today") for text, is_due in seen[0].values())


def test_it_is_written_in_the_writers_time_and_listed_in_the_readers(hub):
    hub.run("remind", APP, "2999-01-05", "14:00", "Call", env={"TZ": "America/Los_Angeles"})
    hub.run("remind", APP, "2999-01-06", "9am", "CET", "Write", env={"TZ": "UTC"})
    # A runtime that knows no zones reads this as it always did: the date, the time, then text.
    assert "\n- 2999-01-05 14:00 UTC-08:00: Call\n" in (hub / APP / "REMINDERS.md").read_text()
    found = [(each["due"], each["text"]) for each in listed(hub, "UTC")]
    assert found == [("2999-01-05 22:00", "Call"), ("2999-01-06 08:00", "Write")]


def test_one_without_a_zone_is_in_each_readers_time(hub):
    write(hub / "REMINDERS.md", "- 2999-01-05 14:00: Call\n")
    assert {listed(hub, zone)[0]["due"] for zone in ZONES[:2]} == {"2999-01-05 14:00"}


@pytest.mark.parametrize(
    "when",
    [
        *(
            "T22:00:00Z",
            "T14:00-08:00",
            " 22:00 UTC",
            " 2pm PST",
            " 14:00 PT",
            " 23:00 +0100",
            " 23:00 GMT+1",
        ),
        *(" 14:00 America/Los_Angeles", " 23:30 UTC+1:30"),
    ],
)
def test_a_typed_zone_is_read(when):
    (item,) = open_items(f"- 2027-01-05{when} Call")
    reminder, moment = reminders.Reminder(None, *item), 1799186400
    assert (reminder.text, reminder.is_due(moment - 1), reminder.is_due(moment)) == ("Call", False, True)
