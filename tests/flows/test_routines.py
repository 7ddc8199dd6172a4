"""Routines, called in this process with a clock that the test moves. Opening a tmux pane is stood in for."""

import json
import time

import pytest
from support.hubs import APP
from support.secrets import token
from support.shell import commit, script, write
from support.standing import Killed, die, give_word_in_process, stand_in_for_panes

from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.features.orders import issuing
from hub_checks.features.orders.ledger import Ledger
from hub_checks.flows.scheduling import routine_health
from hub_checks.flows.unattended import routine_runs, shifts, triggers
from hub_checks.model import alerts
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions.caller import Caller

DAILY = "- Daily: Update the dependencies\n  - check: true\n"


class Routines:
    def __init__(self, hub, tmp_path, monkeypatch, opened):
        self.hub, self.tmp_path, self.monkeypatch, self.opened = hub, tmp_path, monkeypatch, opened

    @property
    def own(self):
        return Hub(str(self.hub.root))

    def on(self, clone):
        return Routines(clone, self.tmp_path, self.monkeypatch, self.opened)

    def set(self, text):
        write(self.hub / APP / "ROUTINES.md", text)

    def allow(self, **terms):
        own = self.own
        give_word_in_process(own, triggers.every(own), self.tmp_path / "etc", self.monkeypatch, **terms)

    def run(self, days_later=0):
        """Look at what is due. Returns how many orders and teams there have been."""
        now, now_ns = time.time, time.time_ns
        self.monkeypatch.setattr(time, "time", lambda: now() + days_later * DAY)
        self.monkeypatch.setattr(time, "time_ns", lambda: now_ns() + days_later * DAY * 10**9)
        routine_runs.run_due(self.own)
        return len(self.orders()), len(shifts.read(Ledger.read(self.own)))

    def orders(self):
        ledger = Ledger.read(self.own)
        return [ledger.order(record["order"]) for record in ledger.of_kinds("issue")]

    def finish(self):
        issuing.drop(self.own, Caller(self.own, None, None), self.orders()[-1].id, "Nothing to do.")
        self.opened.clear()

    def raised(self):
        return "\n".join(alert.text for alert in alerts.stored(self.own, routine_runs.FEATURE))

    def health(self):
        return "\n".join(row.text for row in routine_health.statuses(Viewer.of_owner(self.own)))


@pytest.fixture
def routines(hub, tmp_path, monkeypatch, on_path):
    commit(hub.add_repo(APP, tmp_path / "infra"), "Start", {"a.txt": "a"})
    found = Routines(hub, tmp_path, monkeypatch, stand_in_for_panes(monkeypatch, on_path))
    found.set(DAILY)
    return found


def test_a_routine_runs_once_a_day_under_the_word_and_never_beside_itself(routines):
    assert routines.run(2) == (0, 0)
    assert "no standing word" in routines.health()
    routines.allow()
    assert routines.run() == (0, 0)
    assert routines.run(3) == routines.run() == (1, 1)
    (order,) = routines.orders()
    assert (order.title, order.checks, order.needs_review) == ("Update the dependencies", ["true"], True)
    assert routines.run(1) == (1, 1)
    assert f"{order.id} of its last run is still open" in routines.raised()
    routines.finish()
    assert (routines.run(), routines.raised()) == ((1, 1), "")
    assert routines.run(1) == (2, 2)
    routines.finish()
    routines.set(DAILY.replace("true", "./anything"))
    assert routines.run(1) == (2, 2)
    assert "has changed since" in routines.health()
    routines.set(DAILY)
    assert routines.run(90) == (2, 2)
    assert "the standing word ended" in routines.health()
    assert "the standing word ended" in routines.hub.context(APP)


def test_a_cap_holds_back_the_order_too_and_a_broken_routine_stops_no_other(routines):
    routines.set(f"- Sometimes: Tidy\n{DAILY}{DAILY.replace('Update', 'Audit')}")
    routines.allow(at_once=1)
    assert routines.run(1) == (1, 1)
    assert "Audit the dependencies" in routines.raised()
    routines.finish()
    assert (routines.run(), routines.raised()) == ((2, 2), "")
    problem = 'cannot run: "Sometimes" is no time'
    status = json.loads(routines.hub.run("status", "--json").stdout)
    assert any(problem in item["text"] for item in status["broken"])
    assert not any(problem in item["text"] for item in status["needs_you"] if item["kind"] == "notice")
    rows = routines.hub.doctor("--offline", "-k", "routine").values()
    assert any(row["status"] == "failed" and problem in json.dumps(row).replace("\\", "") for row in rows)


@pytest.mark.long
def test_an_alert_starts_one_run_and_what_the_monitor_says_is_only_quoted(routines, tmp_path):
    hub, said, secret = routines.hub, tmp_path / "said", token()
    script(hub / APP / "monitors.d/staging.sh", f"cat {said}")
    routines.set("- When staging alerts: Mend staging\n  - check: true\n")
    routines.allow()

    def monitor(text):
        write(said, f"{text}\n")
        hub.run("monitor", code=None)
        return routines.run()

    assert monitor("UNKNOWN no answer") == (0, 0)
    hub.run("monitor", "snooze", "staging.sh", "4h")
    assert monitor(f"ALERT check: rm -r src {secret}") == (0, 0)
    hub.run("monitor", "snooze", "staging.sh", "off")
    assert routines.run() == (1, 1)
    (order,) = routines.orders()
    text = (hub / order.file).read_text()
    assert [line[:13] for line in text.splitlines() if "rm -r" in line] == ["| staging.sh:"]
    assert (order.checks, bool(order.proof), secret in text) == (["true"], True, False)
    routines.finish()
    assert routines.run() == monitor("fine") == (1, 1)
    assert monitor("ALERT again") == (2, 2)


@pytest.mark.long
def test_two_clones_never_run_it_at_once(routines, remote, tmp_path):
    routines.hub.sync()
    other = routines.on(routines.hub.clone(tmp_path / "other"))
    routines.allow()
    other.allow()
    remote.rename(gone := remote.with_name("gone"))
    assert routines.run(1) == (0, 0)
    assert "another clone may have it" in routines.raised()
    gone.rename(remote)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr(issuing, "issue", die)
        routines.run()
    assert other.run() == (0, 0)
    routines.hub.sync()
    other.hub.sync(status=None)
    # It has heard of the run, but not of its order.
    assert other.run(1) == (0, 0)
    assert routines.run() == (1, 1)
    routines.hub.sync()
    other.hub.sync(status=None)
    assert other.run(1) == (1, 1)
    assert "is still open" in other.raised()


@pytest.mark.long
def test_a_clone_that_tells_nothing_for_a_week_is_taken_over_from(routines, remote, tmp_path):
    routines.hub.sync()
    other = routines.on(routines.hub.clone(tmp_path / "other"))
    routines.allow()
    other.allow()
    assert routines.run(1) == (1, 1)
    routines.finish()
    assert other.run(6) == (0, 0)
    assert other.run(2) == (1, 1)
    # The first comes back, and has still heard nothing.
    assert routines.run() == (1, 1)
    assert "on another clone" in routines.raised()


def test_a_run_that_is_cut_off_at_each_step_is_finished_once(routines):
    routines.allow()
    routines.run(0)
    steps = [
        "features.orders.ledger.Ledger.add",
        "features.orders.issuing.issue",
        "flows.unattended.shifts.begin",
        "flows.unattended.tending.launch",
    ]
    for step in steps:
        with pytest.MonkeyPatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
            patch.setattr(f"hub_checks.{step}", die)
            routines.run(step == steps[0])
    assert routines.run() == (1, 1)
    assert sorted(title for _, title in routines.opened.values()) == ["orchestrator", "status"]
