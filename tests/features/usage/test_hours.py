"""The person's hours, from transcripts, within one hub and across hubs."""

import csv
import datetime
import io
import itertools
import json
import random
import shutil
import time
from pathlib import Path

import pytest
from support.bare_hubs import bare_hub
from support.past_sessions import Transcript
from support.secrets import token
from support.shell import git, write

from hub_checks.adapters.system import known_hubs
from hub_checks.base import files
from hub_checks.base.clock import DAY
from hub_checks.base.errors import HubError, UnknownError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.features.history import intake
from hub_checks.features.peers.messages.nudge import NUDGE
from hub_checks.features.usage import silent_clones, spreadsheet
from hub_checks.features.usage.hours import correcting, this_clone, timesheet
from hub_checks.features.usage.hours.sharing_out import Act, share_out
from hub_checks.flows.teams.members import FIRST_PROMPT
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import activity

APP, WEB = "projects/app", "projects/web"
DATE = "2026-03-10"


@pytest.fixture(autouse=True)
def zone(home):
    with pytest.MonkeyPatch.context() as patch:

        def move_to(name):
            patch.setenv("TZ", name)
            time.tzset()

        move_to("UTC")
        yield move_to
    time.tzset()


@pytest.fixture
def new_hub(tmp_path):
    def make(name, client="a", person=None, is_here=True):
        root = bare_hub(tmp_path.resolve() / name)
        write(root / "hub.yml", (root / "hub.yml").read_text().replace("0123456789abcdef", client * 16))
        git(root, "init")
        for field, value in zip(("name", "email"), person or (), strict=False):
            git(root, "config", f"user.{field}", value)
        for folder in (APP, WEB):
            (root / folder).mkdir(parents=True)
        if is_here:
            known_hubs.remember(Hub(str(root)))
        return Hub(str(root))

    return make


@pytest.fixture
def acme(new_hub):
    return new_hub("acme")


def at(clock, day=DATE):
    return datetime.datetime.fromisoformat(f"{day}T{clock}Z").timestamp() - 1


def typed(hub, name, *clocks, folder=APP, day=DATE, text="go on"):
    session = Transcript(name, hub.path(folder))
    for clock in clocks:
        session.time = at(clock, day)
        session.prompt(text).answer("Done.")
    return session


def with_fields(session, **fields):
    lines = session.path.read_text().splitlines()
    write(session.path, "".join(f"{json.dumps(json.loads(line) | fields)}\n" for line in lines))


def sheet(hub, folder=None):
    intake.take_all(hub)
    return timesheet.between(Viewer(Hub(hub.root), folder), "2026-01-01", "2026-12-31")


def minutes(hub):
    return sum(row.minutes for row in sheet(hub))


def sync(*clones):
    for clone in clones:
        intake.take_all(clone)
        this_clone.publish(clone)
    for clone in clones:
        for path in Path(clone.root).glob(f"usage/*/*.{clone.clone_id()}.*"):
            for other in (other for other in clones if other is not clone):
                write(other.root / path.relative_to(clone.root), path.read_text())


def correct(hub, action, when, folder=APP, note="", day=DATE):
    correction = correcting.plan(hub, action, folder, day, when, note)
    changes = correcting.effect(hub, correction)
    correcting.record(hub, correction)
    return changes


def test_short_pauses_count_and_long_ones_do_not(acme):
    typed(acme, "one", "09:00", "09:10", "09:25", "09:41", "14:00")
    assert [row[:4] for row in sheet(acme)] == [(DATE, "Test Author", APP, (5 + 25) + 5 + 5)]


def test_parallel_sessions_count_once_and_time_goes_to_the_next_prompt(acme):
    typed(acme, "one", "09:00", "09:10", "09:20")
    typed(acme, "two", "09:03", "09:13", folder=WEB)
    assert {row.folder: row.minutes for row in sheet(acme)} == {APP: 5 + 7 + 7, WEB: 3 + 3}


def test_what_agents_do_alone_is_apart_and_counts_once(acme):
    for name in ("one", "two"):
        session = typed(acme, name, "09:00")
        for clock in ("09:10", "09:20", "09:30", "09:40"):
            session.time = at(clock)
            session.command("make")
    session.time = at("09:42")
    session.prompt("thanks")
    assert [(row.minutes, row.unattended) for row in sheet(acme)] == [(10, 37)]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        (NUDGE, {}),
        (FIRST_PROMPT, {}),
        ("<task-notification>\nIt ended\n</task-notification>", {}),
        (
            '<teammate-message id="a">Hi</teammate-message>\n<teammate-message id="b">Ho</teammate-message>',
            {},
        ),
        ("Stop hook feedback: write it down", {}),
        ("do the nightly run", {"entrypoint": "sdk-cli"}),
        ("a peer's words", {"entrypoint": "cli", "origin": {"kind": "peer"}}),
        ("a subagent's brief", {"isSidechain": True}),
    ],
)
def test_words_that_no_person_typed_are_no_time(acme, text, fields):
    with_fields(typed(acme, "one", "09:00", "09:10", text=text), **fields)
    assert minutes(acme) == 0


def test_a_person_behind_an_editor_counts(acme):
    with_fields(typed(acme, "one", "09:00"), entrypoint="sdk-ts", origin={"kind": "human"})
    assert minutes(acme) == 5


@pytest.mark.parametrize(
    ("tool", "given", "output", "failed"),
    [
        ("ExitPlanMode", {"plan": "First this"}, "Approved", False),
        ("AskUserQuestion", {"questions": [{"question": "Which one of them?"}]}, "The first", False),
        ("Bash", {"command": "rm x"}, "The user doesn't want to proceed with this tool use.", True),
    ],
)
def test_a_decision_counts_when_it_was_made_and_not_when_it_was_asked_for(acme, tool, given, output, failed):
    session = typed(acme, "one", "09:00").call(tool, given, output, failed)
    *before, last = session.path.read_text().splitlines()
    answer = json.dumps(json.loads(last) | {"timestamp": f"{DATE}T09:12:00Z"})
    write(session.path, "\n".join([*before, answer, ""]))
    session.time = at("09:12:30")
    session.answer("Going on.")
    assert minutes(acme) == 5 + 12


def test_hours_outlast_the_transcript_and_the_archive(acme):
    session = typed(acme, "one", "09:00", "09:10")
    intake.take_all(acme)
    session.path.unlink()
    shutil.rmtree(acme.records("history"))
    assert minutes(acme) == 15
    this_clone.publish(acme)
    shutil.rmtree(acme.records("activity"))
    typed(acme, "two", "12:00")
    assert minutes(acme) == 20


def test_two_clients_share_the_minutes_and_neither_hub_holds_anything_of_the_other(acme, new_hub):
    other = new_hub("beta", client="b")
    typed(acme, "acme-one", "09:00", "09:10", "09:20")
    typed(other, "beta-one", "09:04", "09:14", folder=WEB)
    for hub in (acme, other, acme):
        sync(hub)
    assert (minutes(acme), minutes(other)) == (5 + 6 + 6, 4 + 4)
    paths = [path for path in Path(acme.root).rglob("*") if path.is_file()]
    assert not [
        path
        for path in paths
        for mark in (b"beta-one", b"b" * 16, other.root.encode())
        if mark in path.read_bytes()
    ]


def test_a_hub_that_imports_much_later_gets_only_what_is_left(acme, new_hub, monkeypatch):
    typed(acme, "one", "09:00", "09:10", "09:20")
    sync(acme)
    later = time.time() + 3 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    other = new_hub("beta", client="b")
    typed(other, "two", "09:04", "09:14", "09:24")
    assert (minutes(other), minutes(acme)) == (4, 25)


def test_minutes_that_went_to_a_hub_do_not_come_back_when_it_is_deleted(acme, new_hub, monkeypatch):
    other = new_hub("beta", client="b")
    typed(acme, "one", "09:00", "09:10")
    typed(other, "two", "09:08")
    sync(other)
    sync(acme)
    later = time.time() + 3 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    typed(acme, "three", "12:00", day="2026-03-20")
    sync(acme)
    shutil.rmtree(other.root)
    assert minutes(acme) == 5 + 2 + 5


def test_a_minute_that_another_laptop_gave_to_another_client_is_left_out(acme, new_hub):
    other, laptop = new_hub("beta", client="b"), new_hub("laptop", client="b", is_here=False)
    typed(laptop, "two", "09:10")
    sync(laptop, other)
    typed(acme, "one", "09:00", "09:10")
    assert minutes(acme) == 10


def test_two_laptops_that_each_have_both_hubs_give_a_minute_to_one(new_hub, tmp_path, monkeypatch):
    def on(laptop):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / f"state{laptop}"))

    clones = {}
    for laptop, client in itertools.product((0, 1), "ab"):
        on(laptop)
        clones[laptop, client] = new_hub(f"{client}{laptop}", client)
    for laptop, client in ((0, "a"), (1, "b")):
        on(laptop)
        typed(clones[laptop, client], client, "09:00", "09:10")
        sync(clones[laptop, client])
    for _ in range(4):
        for client in "ab":
            for path in tmp_path.glob(f"{client}{int(client == 'b')}/usage/*/*"):
                other = Path(clones[int(client == "a"), client].root)
                files.write_atomic(str(other.joinpath(*path.parts[-3:])), path.read_bytes())
        for laptop, client in ((0, "a"), (1, "b")):
            on(laptop)
            sync(clones[laptop, client])
    for laptop in (0, 1):
        on(laptop)
        assert [minutes(clones[laptop, client]) for client in "ab"] == [15, 0]


def test_a_written_prompt_that_the_transcript_overrules_is_taken_back(acme):
    activity.note(acme, "one", APP, activity.PROMPT, seconds_ago=time.time() - at("12:00"))
    sync(acme)
    assert minutes(acme) == 5
    with_fields(typed(acme, "one", "12:00"), entrypoint="sdk-cli")
    assert minutes(acme) == 0


@pytest.mark.parametrize("seed", range(20))
def test_no_minute_goes_to_two_hubs_and_none_is_far_from_a_prompt(seed):
    chance = random.Random(seed)
    acts = [
        Act(DAY + chance.randrange(2 * DAY), chance.choice("abc"), APP, "", chance.choice([0, DAY, 5 * DAY]))
        for _ in range(chance.randrange(1, 400))
    ]
    shared = share_out(acts)
    assert shared == share_out(chance.sample(acts, len(acts)))
    assert all(0 <= act.at // 60 - minute <= 15 for minute, act in shared.items())
    assert all(act.at // 60 in shared for act in acts)


@pytest.mark.parametrize(
    ("person", "expected"),
    [
        (("Robin", "robin@work.example"), [20]),
        (("robin", "robin@home.example"), [20]),
        (("R. Example", "Robin@work.example"), [20]),
        (("Sam", "sam@work.example"), [15, 15]),
    ],
)
def test_one_person_on_two_laptops_counts_once_and_two_people_apart(new_hub, person, expected):
    first = new_hub("one", person=("Robin", "robin@work.example"))
    second = new_hub("two", person=person, is_here=False)
    typed(first, "one", "09:00", "09:10")
    typed(second, "two", "09:05", "09:15")
    sync(first, second)
    assert sheet(first) == sheet(second)
    assert [row.minutes for row in sheet(first)] == expected


def test_a_new_clone_that_imports_the_same_sessions_adds_nothing(acme, new_hub, zone, tmp_path):
    session = typed(acme, "one", "23:00", "23:10")
    session.time = at("23:20")
    session.command("make")
    sync(acme)
    shutil.move(acme.root, tmp_path / "old")
    again = new_hub("acme", person=("Someone Else", "else@example.org"))
    shutil.copytree(tmp_path / "old/usage", again.path("usage"))
    zone("Asia/Tokyo")
    assert [(row.minutes, row.unattended) for row in sheet(again)] == [(15, 10)]


def test_days_are_those_of_the_place_where_the_work_was_done(acme, zone):
    zone("America/New_York")
    typed(acme, "one", "04:55", "05:05", day="2026-03-01")
    sync(acme)
    zone("Asia/Tokyo")
    typed(acme, "two", "23:00", day="2026-03-01")
    assert [(row.day, row.minutes) for row in sheet(acme)] == [
        ("2026-02-28", 9),
        ("2026-03-01", 6),
        ("2026-03-02", 5),
    ]


def test_a_stretch_reaches_into_the_month_before(acme):
    typed(acme, "one", "00:01", day="2026-04-01")
    sync(acme)
    assert [(row.day, row.minutes) for row in sheet(acme)] == [("2026-03-31", 3), ("2026-04-01", 2)]


def test_the_busiest_month_stays_under_the_size_gate(acme):
    start = int(at("00:00", "2026-03-01")) + 1
    for part, folder in enumerate((APP, WEB)):
        times = range(start + 60 * part, start + 12 * DAY, 120)
        activity.replace(acme, f"part{part}", [folder], [(activity.PROMPT, when, when) for when in times])
    sync(acme)
    sizes = [path.stat().st_size for path in Path(acme.root).glob("usage/2026-03/*")]
    assert max(sizes) < 1_000_000 < sum(sizes)
    shutil.rmtree(acme.records("activity"))
    assert minutes(acme) == 12 * 24 * 60 + 4


def test_a_private_folder_is_not_shown_to_other_folders(acme):
    write(Path(acme.root, WEB, "PRIVATE.md"), "")
    typed(acme, "one", "09:00")
    typed(acme, "two", "12:00", folder=WEB)
    assert [row.folder for row in sheet(acme, APP)] == [APP]
    assert [row.folder for row in sheet(acme, WEB)] == [APP, WEB]


def test_corrections_add_move_and_remove_time(acme):
    typed(acme, "one", "09:00", "09:10")
    assert minutes(acme) == 15
    assert correct(acme, "add", "9:00-10:00", note="call") == f"{DATE} {APP}: from 0:15 to 1:04"
    correct(acme, "add", "09:30-09:45", WEB)
    correct(acme, "remove", "08:00-09:05")
    correct(acme, "add", "1,5h", WEB)
    correct(acme, "remove", "10m", WEB)
    assert [row[2:5] + row[6:] for row in sheet(acme)] == [(APP, 40, 25, "call"), (WEB, 95, 95, "")]
    for action, when in (("remove", "41m"), ("remove", "12:00-13:00"), ("add", "09:10-09:20")):
        with pytest.raises(HubError, match=r"has only 0:40|nothing was changed"):
            correct(acme, action, when)


def test_a_correction_is_as_long_as_the_time_that_passed(acme, zone):
    zone("Europe/Berlin")
    assert correct(acme, "add", "01:00-04:00", day="2026-03-29").endswith("to 2:00")
    assert correct(acme, "add", "23:00-04:00", day="2026-10-24").endswith("to 6:00")


def test_time_added_for_one_client_is_no_other_clients(acme, new_hub):
    other = new_hub("beta", client="b")
    typed(other, "two", "09:00", "09:10")
    sync(other)
    correct(acme, "add", "09:05-10:00")
    assert minutes(other) == 9
    with pytest.raises(HubError, match="added in another hub"):
        correct(other, "add", "09:55-10:30")


@pytest.mark.parametrize(
    "when", ["", "90", "-1h", "0m", "25h", "9:00-9:00", "9:60-10:00", "1e3h", "٣h", "9-10"]
)
def test_a_time_that_is_not_clear_is_refused(acme, when):
    with pytest.raises(UsageError, match="such as 14:00-15:30"):
        correct(acme, "add", when)


def test_a_future_day_and_a_secret_are_refused(acme):
    with pytest.raises(UsageError, match="past day"):
        correct(acme, "add", "1h", day="2999-01-01")
    with pytest.raises(HubError, match="secret"):
        correct(acme, "add", "1h", note=token())


@pytest.mark.parametrize("damage", ["", "<<<<<<< ours\na,b\n", "day,start\nnever,never\n", '"\0'])
def test_a_damaged_file_of_another_clone_is_unknown_and_its_own_is_written_again(acme, damage):
    typed(acme, "one", "09:00")
    sync(acme)
    own = write(Path(acme.root, "usage/2026-03", f"10.{acme.clone_id()}.hours.csv"), damage)
    sync(acme)
    assert APP in own.read_text()
    write(Path(acme.root, "usage/2026-03/10.0badf00d.hours.csv"), damage)
    with pytest.raises(UnknownError, match=r"0badf00d\.hours\.csv cannot be read"):
        sheet(acme)


def test_the_transcript_overrules_the_hook_on_what_was_typed_and_the_hook_on_who_was_there(acme):
    for name, kind in (("timer", activity.PROMPT), ("headless", activity.TASK)):
        activity.note(acme, name, APP, kind, seconds_ago=time.time() - at("12:00"))
    assert minutes(acme) == 5
    session = typed(acme, "timer", "09:00")
    session.time = at("12:01")
    session.answer("Still green.")
    typed(acme, "headless", "12:00")
    assert minutes(acme) == 5
    assert [row.unattended for row in sheet(acme)] == [0]


def test_text_stays_text_in_a_spreadsheet():
    risky = [
        "=1+1",
        "+1",
        "-1",
        "@A1",
        " =1",
        "\t=1",
        "007",
        "1e5",
        "1/2",
        "3-4",
        "12:30",
        "50%",
        "TRUE",
        "Monday, March 2, 2026",
        "'x",
    ]
    plain = ['call, then "demo"', "projects/app", "2 calls", "Zoë", "東京 2"]
    text = spreadsheet.as_csv(["note", "hours"], [{"note": note, "hours": -1.5} for note in risky + plain])
    _, *rows = csv.reader(io.StringIO(text.removeprefix("\ufeff")))
    assert rows == [[note, "-1.5"] for note in [f"'{note}" for note in risky] + plain]


def test_a_clone_of_the_first_version_is_named_until_it_sends_totals(acme):
    for clone, opening in (("0badf00d", "Session ended."), ("00c0ffee", "Called the vendor")):
        write(Path(acme.root, f"journal/{DATE}.{clone}.md"), f"\n## 09:00 UTC · {APP}\n{opening}\nMore\n")
    [warning] = silent_clones.warnings(acme, DATE, DATE)
    assert "0badf00d" in warning
    assert silent_clones.warnings(acme, "2026-03-11", "2026-03-31") == []
    write(Path(acme.root, "usage/2026-03/10.0badf00d.hours.csv"), "day\n")
    assert silent_clones.warnings(acme, DATE, DATE) == []
