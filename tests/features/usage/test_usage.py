"""Token totals and the alert, from transcripts in Claude Code's format."""

import json
import os
import time
from datetime import UTC, datetime

import pytest
from support.hubs import APP, CI
from support.notifications import web_hook
from support.shell import write

from hub_checks.base.hub import Hub
from hub_checks.features.usage import report, spikes
from hub_checks.features.usage.totals import day_of

MILLION = 1_000_000


def answer(key, fresh=100, output=5, ago=0):
    usage = {"input_tokens": fresh - 10, "cache_creation_input_tokens": 10, "cache_read_input_tokens": 1000}
    moment = datetime.fromtimestamp(time.time() - ago, UTC).isoformat()
    message = {"id": key, "model": "claude-haiku-4-5", "usage": {**usage, "output_tokens": output}}
    return json.dumps({"type": "assistant", "timestamp": moment, "message": message}) + "\n"


def add(path, *lines):
    with path.open("a") as file:
        file.writelines(lines)


@pytest.fixture
def begin(hub, tmp_path):
    def begin(folder=APP, name="one"):
        session = hub.session(folder, name)
        session.transcript = tmp_path / f"{name}.jsonl"
        session.start(transcript_path=str(session.transcript))
        session.prompt()
        session.stop()
        return session

    return begin


def usage(hub, *args, code=0):
    rows = json.loads(hub.run("usage", "--json", *args, code=code).stdout)
    return [(row["folder"], row["input"], row["cached"], row["output"]) for row in rows]


def test_each_read_starts_where_the_last_one_stopped(hub, begin):
    path = begin().transcript
    whole = answer("b")
    add(path, answer("a", output=1), 'not JSON, with "usage"\n', whole[:40])
    assert usage(hub) == [(APP, 100, 1000, 1)]
    with path.open("r+") as file:
        file.write(answer("z", output=1))
    add(path, whole[40:], answer("a", output=9), answer("a", output=9))
    assert usage(hub) == [(APP, 200, 2000, 14)]

    write(path.with_suffix(".new"), answer("a") + answer("c"))
    os.replace(path.with_suffix(".new"), path)
    assert usage(hub) == [(APP, 300, 3000, 19)]
    assert f"{day_of(time.time())}  {APP}  claude    300   3,000      19" in hub.run("usage").stdout


@pytest.mark.long
def test_forks_and_earlier_use_do_not_count_and_totals_outlive_transcripts(hub, begin):
    first = begin()
    add(first.transcript, answer("from before the hub", ago=600), answer("a"))
    first.end()
    resumed, fork = begin(CI), begin(CI, "fork")
    add(resumed.transcript, answer("b"))
    add(fork.transcript, resumed.transcript.read_text(), answer("c"))
    for session in (resumed, fork):
        session.end()
        session.transcript.unlink()
    assert sorted(usage(hub)) == sorted([(APP, 100, 1000, 5), (CI, 200, 2000, 10)])


def test_days_and_a_moment_select_what_is_shown(hub, begin):
    path, record = begin().transcript, hub / ".git/hub/sessions/one.live"
    write(record, json.dumps({**json.loads(record.read_text()), "started": time.time() - 20 * 86_400}))
    add(path, answer("a", 500, ago=10 * 86_400), answer("b", 200))
    since = time.time()
    add(path, answer("c", 4000))
    assert usage(hub) == [(APP, 4200, 2000, 10)]
    assert usage(hub, "--days", "12") == [(APP, 500, 1000, 5), (APP, 4200, 2000, 10)]
    expected = f"{APP}, claude: 4,000 input, 1,000 cached and 5 output tokens, about <$0.01"
    assert report.lines(Hub(str(hub.root)), since) == [expected]
    assert "from 1 to" in hub.run("usage", "--days", "0", code=2).stderr


def test_what_cannot_be_read_is_unknown_until_it_can(hub, begin):
    hub.session(CI, "silent").start()
    assert "No token use" in hub.run("usage").stdout
    path = begin().transcript
    assert usage(hub, code=3) == [(APP, None, None, None)]
    add(path, '{"type": "of a later version"}\n')
    assert "unknown: a transcript holds no token counts" in hub.run("usage", code=3).stdout
    add(path, answer("a"))
    assert usage(hub) == [(APP, 100, 1000, 5)]

    payload = json.dumps({"conversation_id": "c", "workspace_roots": [str(hub.root)], "prompt": "go"})
    hub.run("hook", "cursor", "beforeSubmitPrompt", stdin=payload)
    assert "hub, cursor: unknown: the hub cannot read this host's records" in report.lines(
        Hub(str(hub.root)), 0
    )


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("content", ["damaged " * 100, ""], ids=["overwritten", "emptied"])
def test_a_damaged_store_is_unknown_and_notes_are_still_committed(hub, begin, content):
    session = begin()
    write(hub / ".git/hub/usage.sqlite", content)
    hub.set_state(APP, Now="Halfway.")
    session.end()
    assert hub.git("log", "-1", "--format=%s") == f"Session notes for {APP}"
    assert "delete it to start again" in hub.run("usage", code=3).stderr
    assert "token use is unknown" in hub.run("context", "--all").stdout


@pytest.mark.long
def test_a_private_folder_and_its_alert_are_hidden_from_other_folders(hub, begin):
    hub.configure(private=[APP], notify__desktop=False)
    private, other = begin(), begin(CI, "other")
    add(private.transcript, answer("a", 40 * MILLION))
    add(other.transcript, answer("b"))
    assert [row["folder"] for row in other.data("usage")] == [CI]
    assert len(usage(hub)) == 2
    assert "weighted tokens" in hub.run("context").stdout
    assert "weighted tokens" not in other.start()


@pytest.mark.long
def test_a_runaway_first_night_is_told_once(hub, begin, keyring):
    with web_hook() as server:
        hub.run("secret", "--set", "phone", stdin=f"json://{server.address}/hook")
        hub.configure(notify__apprise=["phone"], notify__desktop=False)
        session = begin()
        add(session.transcript, answer("a", 20 * MILLION))
        usage(hub)
        assert not server.received
        add(session.transcript, answer("b", 20 * MILLION))
        session.end()
        usage(hub)
        [sent] = server.received
    text = f"{APP} used 40 million weighted tokens on {day_of(time.time())}"
    assert text in sent["message"]
    assert hub.run("context").stdout.count(text) == 1


@pytest.mark.parametrize(
    ("earlier", "today", "is_spike"),
    [
        ([0.01, 0.01], 29, False),
        ([], 31, True),
        ([0.01] * 5, 9, False),
        ([1] * 5, 11, True),
        ([20] * 5, 99, False),
        ([20] * 5, 101, True),
        ([2, 2, 500], 11, True),
    ],
)
def test_what_is_far_above_normal(earlier, today, is_spike):
    rows = [(f"2027-03-0{day}", APP, each * MILLION, 0, 0) for day, each in enumerate(earlier, 1)]
    rows += [("2027-03-09", APP, 0, today * 5 * MILLION, 0)] * 2
    rows += [
        ("2027-03-08", APP, 0, 0, 0),
        ("2027-03-09", CI, MILLION, 0, 0),
    ]
    assert [spike.folder for spike in spikes.find(rows, "2027-03-08")] == [APP] * is_spike
