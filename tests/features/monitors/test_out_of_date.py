"""A monitor is OK only if the version that the owner wrote has run lately."""

import json
import shutil
import time

import pytest
from support.hubs import CI
from support.shell import run, write

from hub_checks.base.machine import machine_name

DAY = 86_400


def states(hub):
    rows = json.loads(hub.run("monitor", "status", "--json").stdout)
    return {row["monitor"].partition("monitors.d/")[2]: (row["state"], row["detail"]) for row in rows}


def run_days_from_now(hub, days):
    if not shutil.which("faketime"):
        pytest.skip("faketime is not installed")
    run("faketime", "-f", f"{days:+}d", hub / "bin/hub", "monitor", cwd=hub.root)


@pytest.mark.long
@pytest.mark.parametrize(("days", "words"), [(-90, "it last ran"), (400, "dated in the future")])
def test_an_old_or_future_run_is_unknown_on_every_front_until_the_next(hub, monitors, days, words):
    monitors.script("disk.sh", "echo fine")
    run_days_from_now(hub, days)
    state, detail = states(hub)["disk.sh"]
    assert (state, words in detail) == ("unknown", True)
    assert words in hub.context()
    assert words in hub.run("status", "--json").stdout
    assert words in str(hub.doctor("--offline", "-k", "synced"))
    assert words in hub.run("handover", "-o", "-", code=None).stdout
    monitors.run()
    assert states(hub) == {"disk.sh": ("ok", "fine")}
    assert "disk.sh is unknown" not in hub.context()
    assert len(monitors.entries()) == 1


def test_running_one_monitor_does_not_vouch_for_another(hub, monitors):
    monitors.script("a.sh", "echo fine")
    monitors.script("b.sh", "echo fine")
    run_days_from_now(hub, -3)
    monitors.run("a.sh")
    assert (states(hub)["a.sh"][0], states(hub)["b.sh"][0]) == ("ok", "unknown")


def test_a_table_without_run_times_is_judged_by_when_it_was_written(hub, monitors):
    rows = ""
    for name, days in (("new.sh", 0), ("old.sh", 90)):
        monitors.script(name, "echo fine")
        moment = int(time.time() - days * DAY)
        rows += f"{moment}\tok\t{CI}/monitors.d/{name}\t{moment}\tfine\t\n"
    write(hub / "monitors/0a0a0a0a.tsv", rows)
    assert {name: state for name, (state, _) in states(hub).items()} == {"new.sh": "ok", "old.sh": "unknown"}


def test_one_that_never_ran_or_is_gone_is_unknown(hub, monitors):
    path = monitors.script("disk.sh", "echo fine")
    monitors.python("helper.py", "X = 1")
    assert states(hub) == {"disk.sh": ("unknown", "it has never run; run bin/monitor")}
    assert "never run" in hub.context()
    monitors.run()
    path.unlink()
    assert states(hub)["disk.sh"][0] == "unknown"
    monitors.run()
    assert states(hub) == {}


@pytest.mark.long
def test_one_that_waits_for_the_owner_where_it_runs_is_unknown_everywhere(hub, other, monitors):
    hub.configure(schedule__machine=machine_name())
    other.configure(schedule__machine=machine_name())
    laptop, server = monitors, monitors.on(other)
    for clone in (laptop, server):
        clone.script("disk.sh", "echo fine")
        clone.script("same.sh", "echo fine")
        clone.hub.sync()
    laptop.script("disk.sh", "echo fine; : a stricter limit")
    laptop.script("new.sh", "echo fine")
    laptop.run()
    hub.sync(None)
    other.sync(None, code=None)
    expected = {"disk.sh": "unknown", "new.sh": "unknown", "same.sh": "ok"}
    assert {name: state for name, (state, _) in states(other).items()} == expected
    assert server.run(code=3)["disk.sh"][0] == "unknown"
    other.sync(None, code=None)
    hub.sync(None)
    assert {name: state for name, (state, _) in states(hub).items()} == expected
    assert f"bin/sync --accept on {machine_name()}" in states(hub)["new.sh"][1]
    assert "bin/sync --accept" in hub.context()
