import concurrent.futures
import json
import shutil
import socket
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP, CI
from support.shell import run, script, write

from hub_checks.base.hub import Hub
from hub_checks.base.machine import machine_name
from hub_checks.features.monitors import network
from hub_checks.model.monitor_table import RAN, Row, Table


@pytest.fixture
def say(monitors, tmp_path):
    """Has site.sh print some lines, and runs it."""
    monitors.script("site.sh", f'echo "$(date -u "+%a %T.%N UTC") | $(cat {tmp_path}/says)"')

    def say(text, on=monitors):
        write(tmp_path / "says", text)
        return on.run()["site.sh"]

    return say


def first_line(brief):
    return brief.partition("## Needs attention\n")[2].partition("\n")[0]


def test_changes_are_journaled_once_and_an_alert_notifies_once(monitors, say, hub):
    for text in ("health 200", "health 200", "health 204", "health 503\nALERT got 503"):
        say(text)
    say("health 503\nALERT got 503 again")
    assert len(monitors.entries()) == 3
    assert len(monitors.notifications()) == 1
    assert "got 503" in monitors.notifications()[0]
    for brief in (hub.context(), hub.context(APP), hub.session(CI).start()):
        assert first_line(brief).startswith(f"- BROKEN: {CI}, monitor site.sh alerts since 2")
        assert first_line(brief).endswith("got 503 again")
    assert "got 503" in hub.doctor()["no_open_alerts"]["detail"]

    assert say("UNKNOWN no data")[0] == "unknown"
    assert "BROKEN" in first_line(hub.context())
    say("health 200")
    say("health 200")
    assert len(monitors.entries()) == 4
    assert monitors.entries()[-1].startswith("monitor site.sh recovered: ")
    assert "BROKEN" not in hub.context()
    say("health 200\nALERT slow")
    assert len(monitors.notifications()) == 2


def test_runs_at_once_still_tell_once(monitors):
    monitors.script("down.sh", "echo ALERT down")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: monitors.run(code=1), range(4)))
    assert monitors.entries() == ["monitor down.sh: ALERT down"]
    assert len(monitors.notifications()) == 1


def test_a_dry_run_and_a_quiet_one(monitors, hub):
    monitors.script("down.sh", "echo ALERT down")
    monitors.run("--dry-run", code=1)
    assert monitors.entries() == []
    monitors.run(env={"MONITOR_QUIET": 1})
    assert (len(monitors.entries()), monitors.notifications()) == (1, [])


@pytest.mark.long
def test_a_monitor_can_ask_for_failures_in_a_row(monitors, say, hub):
    path = hub / CI / "monitors.d/site.sh"
    path.write_text(path.read_text() + "# Monitor: failures = 3\n")
    states = [say(text)[0] for text in ("up", "ALERT", "ALERT", "up", "ALERT", "ALERT")]
    assert states == ["ok", "failing", "failing", "ok", "failing", "failing"]
    assert (len(monitors.entries()), monitors.notifications()) == (1, [])
    assert say("ALERT")[0] == "alert"
    assert len(monitors.notifications()) == 1


@pytest.mark.long
def test_a_snoozed_alert_is_quiet_until_the_snooze_ends(monitors, say, hub):
    say("ALERT down")
    assert "snoozed until" in hub.run("monitor", "snooze", "site", "4h").stdout
    assert "BROKEN" not in hub.context()
    assert "snoozed until" in hub.run("monitor", "status").stdout
    say("up")
    assert say("ALERT down")[0] == "snoozed"
    assert len(monitors.notifications()) == 1
    hub.run("monitor", "snooze", "site.sh", "off")
    assert "BROKEN" in first_line(hub.context())
    say("ALERT down")
    say("ALERT down")
    assert len(monitors.notifications()) == 2
    for words in (["site"], ["other", "4h"], ["site", "soon"], ["site", "200d"], ["site", "2020-01-01"]):
        assert hub.run("monitor", "snooze", *words, code=2).stderr.count("\n") == 1


@pytest.mark.long
def test_an_alert_ends_with_its_monitor_but_not_with_a_broken_file(monitors, hub):
    monitors.python("monitor_db.py", "def test_lag(): assert 9 < 5")
    monitors.run()
    monitors.python("monitor_db.py", "def test_lag(:")
    monitors.run()
    assert hub.context().count("BROKEN") == 2
    monitors.python("monitor_db.py", "def test_other(): pass")
    monitors.run(code=0)
    assert "BROKEN" not in hub.context()
    assert "monitor monitor_db.py recovered: it loads again" in monitors.entries()
    assert "monitor monitor_db.py::test_lag is gone, and so is its alert" in monitors.entries()


@pytest.mark.long
def test_alerts_and_snoozes_travel_between_clones(monitors, say, hub, remote, tmp_path):
    say("ALERT down")
    hub.sync()
    laptop = hub.clone(tmp_path / "laptop")
    assert "monitor site.sh alerts" in first_line(laptop.context())
    say("ALERT down", on=monitors.on(laptop))
    assert len(monitors.notifications()) == 1

    laptop.run("monitor", "snooze", "site.sh", "1d")
    say("ALERT still down")
    laptop.sync()
    hub.sync()
    laptop.sync()
    assert say("ALERT still down")[0] == "snoozed"

    laptop.run("monitor", "snooze", "site.sh", "off")
    say("up")
    hub.sync()
    laptop.sync()
    assert "Needs attention" not in laptop.context()


@pytest.mark.long
def test_other_clones_notice_when_the_scheduled_machine_goes_quiet(monitors, say, hub, tmp_path):
    hub.configure(schedule__machine=machine_name())
    say("up")
    hub.run("monitor", "--auto")
    laptop = hub.copy_to(tmp_path / "laptop")
    assert "no word from" not in laptop.context()
    table = Table(Hub(str(laptop.root)))
    ran = table.time_of(RAN, machine_name())
    (path,) = (laptop / "monitors").iterdir()
    path.write_text(
        path.read_text().replace(f"{machine_name()}\t{ran}", f"{machine_name()}\t{ran - 200_000}")
    )
    assert f"no word from the monitors on {machine_name()}" in laptop.context()


@pytest.mark.long
def test_a_kill_before_the_notification_does_not_lose_it(monitors, hub, on_path):
    working = (on_path / "notify-send").read_text()
    monitors.script("site.sh", "echo ALERT down")
    for program in ("notify-send", "osascript"):
        script(on_path / program, "kill -9 $PPID")
    hub.run("monitor", code=None)
    assert "down" in first_line(hub.context())
    for program in ("notify-send", "osascript"):
        write(on_path / program, working)
    monitors.run()
    monitors.run()
    assert len(monitors.notifications()) == len(monitors.entries()) == 1


def test_a_damaged_table_is_named(hub):
    write(hub / "monitors/0000.tsv", "<<<<<<< HEAD\n")
    assert "monitors/0000.tsv is damaged" in first_line(hub.context())


@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from(["ok", "alert", "gone"]), st.integers(0, 2)))
)
def test_the_last_write_of_any_clone_counts(tmp_path_factory, writes):
    root, expected = tmp_path_factory.mktemp("table"), {}
    for clone, kind, name in writes:
        hub = Hub(str(root))
        hub.clone_id = lambda clone=clone: clone
        table = Table(hub)
        table.put(Row(kind, str(name), time.time()))
        table.save()
        expected[str(name)] = kind
    found = {row.name: row.kind for row in Table(Hub(str(root))).recorded_states()}
    assert found == {name: kind for name, kind in expected.items() if kind != "gone"}


def test_with_no_network_only_what_needs_one_is_unknown(monitors, hub):
    cut_off = ["unshare", "--map-root-user", "--net"]
    if not (shutil.which("unshare") and shutil.which("curl")) or run(*cut_off, "true", code=None).returncode:
        pytest.skip("needs curl and a network namespace")
    monitors.script("site.sh", "curl -s -m 5 https://198.51.100.7/ || echo ALERT staging is down")
    monitors.script("disk.sh", "echo ALERT disk is full")
    monitors.script("told.sh", "# monitor: network=yes\necho ALERT no answer")
    monitors.python(
        "monitor_site.py",
        """
        def test_site(http):
            assert http("https://198.51.100.7/").status == 200
        def test_local():
            assert 1 > 2
        """,
    )
    rows = json.loads(run(*cut_off, hub / "bin/monitor", "--json", code=1).stdout)
    unknown = [
        row["monitor"].rpartition("/")[2] for row in rows if row["detail"] == "this machine is offline"
    ]
    assert unknown == ["monitor_site.py::test_site", "site.sh", "told.sh"]
    assert len(monitors.entries()) == len(monitors.notifications()) == 2
    assert "3 monitor(s) are unknown, as this machine was offline" in hub.context()


@pytest.mark.long
def test_online_check_decides_and_an_open_alert_stays_open(monitors, say, hub):
    path = hub / CI / "monitors.d/site.sh"
    path.write_text(path.read_text() + "# monitor: network=yes\n")
    with socket.create_server(("127.0.0.1", 0)) as vpn:
        hub.configure(monitors__online_check=f"127.0.0.1:{vpn.getsockname()[1]}")
        assert say("ALERT down") == ("alert", "down")
    assert say("ALERT down") == ("unknown", "this machine is offline")
    assert "site.sh alerts" in first_line(hub.context())
    assert say("up") == ("ok", "up")
    assert "offline" not in hub.context()


def test_a_closed_network_is_not_offline_but_a_lost_one_is(tmp_path):
    hub, closed = Hub(str(tmp_path)), {"link": True, "route": True, "names": False}
    assert not network.is_offline(hub, closed)
    assert not network.is_offline(hub, {**closed, "names": True})
    assert network.is_offline(hub, closed)
    assert network.is_offline(hub, None)


def test_a_machine_that_counts_as_offline_does_not_vouch_for_its_monitors(monitors, hub):
    monitors.script("up.sh", "echo up")
    monitors.script("site.sh", "# monitor: network=yes\necho ALERT down")
    with socket.create_server(("127.0.0.1", 0)) as vpn:
        address = f"127.0.0.1:{vpn.getsockname()[1]}"
    hub.configure(schedule__machine=machine_name(), monitors__online_check=address)
    hub.run("monitor", "--auto")
    assert not Table(Hub(str(hub.root))).time_of(RAN, machine_name())


@pytest.mark.long
def test_a_monitor_that_waits_to_be_accepted_is_not_taken_for_gone(monitors, hub, other):
    monitors.on(other).script("new.sh", "echo ALERT down")
    monitors.on(other).run(code=1)
    other.sync()
    hub.sync()
    hub.configure(schedule__machine=machine_name())
    assert monitors.run() == {}
    assert "new.sh alerts" in hub.context()
    assert monitors.entries() == ["monitor new.sh: ALERT down"]
