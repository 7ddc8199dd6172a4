import datetime
import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP, CI
from support.secrets import token
from support.shell import write

from hub_checks.base.errors import UsageError
from hub_checks.model.notes import typed_times
from hub_checks.model.notes.reminder_parser import open_items

FRIDAY_NOON = datetime.datetime(2027, 3, 5, 12, 0)


def listed(hub, **options):
    return json.loads(hub.run("remind", "--json", **options).stdout)


def test_a_reminder_reaches_the_brief_when_due_until_it_is_done(hub):
    hub.run("remind", APP, "today", "Call the vendor")
    hub.run("remind", CI, "2w", "Renew", "the", "certificate")
    hub.run("remind", "hub", "tomorrow", "14:30", f"Rotate {token()}\n- 2020-01-01 forged")
    assert [each["is_due"] for each in listed(hub)] == [True, False, False]
    assert listed(hub)[1]["due"].endswith(" 14:30")
    assert token() not in (hub / "REMINDERS.md").read_text()
    due = listed(hub)[0]["id"]
    for brief in (hub.context(), hub.session(APP).start()):
        assert f"{APP}: Call the vendor (then: " in brief
        assert f"--done {due})" in brief
        assert "Renew" not in brief
    assert "Call the vendor" not in hub.context(CI)
    hub.run("remind", "--done", due)
    assert "Reminder for" not in hub.context()
    assert "Reminder done: Call the vendor" in hub.journal()
    assert len(listed(hub)) == 2
    assert "no reminder has the id" in hub.run("remind", "--done", due, code=1).stderr


@pytest.mark.parametrize("words", [["soon", "x"], ["2020-01-01", "x"], ["friday"], ["friday", "x" * 1001]])
def test_a_bad_reminder_is_refused(hub, words):
    assert hub.run("remind", APP, *words, code=2).stderr.count("\n") == 1
    assert not (hub / APP / "REMINDERS.md").exists()


def test_one_typed_by_hand_that_has_no_date_is_named(hub):
    write(hub / APP / "REMINDERS.md", "\ufeff# Reminders\r\n- next week: call\r\n- 2020-02-30 pay")
    assert f"{APP}/REMINDERS.md:2 must start with a date" in hub.context()
    assert f"{APP}/REMINDERS.md:3 must start with a date" in hub.context()
    hub.run("remind", APP, "today", "after a last line with no newline")
    assert "after a last line" in hub.context()


def test_a_private_folders_reminders_stay_out(hub):
    hub.configure(private=[CI])
    hub.run("remind", CI, "today", "Tell the team")
    session = hub.session(APP)
    assert "Tell the team" not in session.run("remind").stdout + session.run("context").stdout


@pytest.mark.long
def test_two_clones_reminders_merge(hub, other):
    for clone, text in ((hub, "first"), (other, "second")):
        clone.run("remind", APP, "3d", text)
        clone.sync()
    hub.sync()
    hub.run("remind", "--done", next(each["id"] for each in listed(hub) if each["text"] == "first"))
    other.run("remind", APP, "4d", "third")
    for clone in (hub, other):
        clone.sync()
    assert [each["text"] for each in listed(other)] == ["second", "third"]


def test_reminders_as_people_type_them():
    text = """# Reminders
        Some words about this file.

* [ ] 2027-3-1 9:05 — call
  the bank
- [x] 2027-03-02 done
<!-- - 2027-03-03 not now -->
1. **2027/03/04**: pay
   - in euros
2027-03-05 no bullet
""".replace("        Some", "Some")
    assert [item[:2] for item in open_items(text)] == [
        ("2027-03-01 09:05", "call the bank"),
        ("2027-03-04", "pay in euros"),
        ("2027-03-05", "no bullet"),
    ]


@given(st.text(alphabet="-* 0123:[]x\n#<!>", max_size=80))
def test_items_never_overlap(text):
    ranges = [edge for item in open_items(text) for edge in item[2:]]
    assert ranges == sorted(ranges)
    assert all(edge <= text.count("\n") + 1 for edge in ranges)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("90m", "03-05 13:30"),
        ("in 2 Days", "03-07 12:00"),
        ("1w", "03-12 12:00"),
        ("friday", "03-12 00:00"),
        ("friday 23:00", "03-05 23:00"),
        ("friday 9:00", "03-12 09:00"),
        ("Sat 9:15", "03-06 09:15"),
        ("tomorrow at 8:00", "03-06 08:00"),
        ("sat 2:30 PM", "03-06 14:30"),
        ("tomorrow 12am", "03-06 00:00"),
        ("11:00", "03-06 11:00"),
        ("13:00", "03-05 13:00"),
        ("2027-3-9T07:00", "03-09 07:00"),
    ],
)
def test_typed_times(typed, expected):
    assert time.strftime("%m-%d %H:%M", time.localtime(typed_times.parse(typed, FRIDAY_NOON))) == expected


@pytest.mark.parametrize("typed", ["", "3 months", "03/04/2027", "25:00", "2027-02-30", "s", "0001-01-01"])
def test_an_unclear_moment_is_refused(typed):
    with pytest.raises(UsageError):
        typed_times.parse(typed, FRIDAY_NOON)


@pytest.mark.parametrize(
    ("line", "due", "text"),
    [
        ("- 2027-03-05 2:30pm call", "2027-03-05 14:30", "call"),
        ("- 2027-03-05 at 14:00:00 - call", "2027-03-05 14:00", "call"),
        ("- 2027-03-05 2 amendments", "2027-03-05", "2 amendments"),
        ("- 2027-03-05: -5% discount", "2027-03-05", "-5% discount"),
        ("-2027-03-05 call", "2027-03-05", "call"),
        ("| 2027-03-05 | call |", "2027-03-05", "call"),
    ],
)
def test_times_and_lines_in_other_forms(line, due, text):
    assert open_items(line) == [(due, text, 0, 1)]


def test_a_time_of_several_words_is_no_part_of_the_text(hub):
    hub.run("remind", APP, "tomorrow", "at", "2:30", "pm", "call")
    assert [(each["due"][-5:], each["text"]) for each in listed(hub)] == [("14:30", "call")]
