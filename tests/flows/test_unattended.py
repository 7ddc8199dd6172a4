"""Starting teams with nobody there. Only the opening of tmux panes is stood in for."""

import json

import pytest
from support.hubs import APP
from support.shell import commit, git
from support.standing import Killed, die, give_word_in_process, stand_in_for_panes

from hub_checks.base.hub import Hub
from hub_checks.features.guard import standing
from hub_checks.features.orders import issuing, receipts
from hub_checks.features.orders.ledger import Editing, Ledger
from hub_checks.flows.teams import manifest, members
from hub_checks.flows.unattended import starts
from hub_checks.model.sessions.caller import Caller

NIGHTLY = standing.Trigger("nightly", ["Every night"])


@pytest.fixture
def opened(monkeypatch, on_path):
    return stand_in_for_panes(monkeypatch, on_path)


@pytest.fixture
def allow(tmp_path, monkeypatch):
    def give(hub, **terms):
        give_word_in_process(Hub(str(hub.root)), [NIGHTLY], tmp_path / "etc", monkeypatch, **terms)

    return give


@pytest.fixture
def issue(hub, tmp_path, opened):
    commit(hub.add_repo(APP, tmp_path / "infra"), "Start", {"a.txt": "a"})
    own = Hub(str(hub.root))
    return lambda: (
        issuing.issue(own, Caller(own, None, None), issuing.Wanted(APP, "Work", checks=["true"])).id
    )


def start(hub, *orders, trigger=NIGHTLY, **more):
    return starts.start(Hub(str(hub.root)), starts.Wanted(trigger, APP, "Do it.", orders, **more))


def drop(hub, order):
    own = Hub(str(hub.root))
    issuing.drop(own, Caller(own, None, None), order, "Not needed.")


def test_only_the_owners_word_for_these_terms_starts_a_team(hub, issue, allow, opened, tmp_path):
    order = issue()
    assert start(hub, order).state == starts.NO_WORD
    assert "only the owner" in hub.run("standing", "on", code=1).stderr
    allow(hub)
    assert "has changed" in start(hub, order, trigger=standing.Trigger("nightly", ["Every hour"])).reason
    assert start(hub, order, trigger=standing.Trigger("other", NIGHTLY.terms)).state == starts.NO_WORD
    # To any other process the file is not root's.
    assert json.loads(hub.run("standing", "--json").stdout)["until"] is None
    hub.configure(teams__most_turns=1001)
    assert "was raised" in start(hub, order).reason
    hub.configure(teams__most_turns=1000)
    assert not opened
    first = start(hub, order)
    assert (first.state, start(hub, order)) == (starts.STARTED, (starts.ALREADY, first.team, ""))
    own = Hub(str(hub.root))
    team = manifest.load(own, first.team)
    assert order in team.task
    assert not members.may_bypass(own, team)
    allow(hub, bypass=True)
    assert members.may_bypass(own, team)
    standing.take_back(own)
    assert not members.may_bypass(own, team)
    assert starts.tend(own) == [f"Team {team.id} has ended: the standing word has ended."]
    assert manifest.load(own, team.id).stopped


def test_caps_hold_and_a_team_that_is_done_makes_room(hub, issue, allow, opened):
    allow(hub, at_once=1, per_day=3)
    one, two, three = issue(), issue(), issue()
    team = start(hub, one).team
    assert start(hub, two)[::2] == (starts.LATER, "the standing word allows 1 team(s) at once")
    assert start(hub, one, occasion="ci") == (starts.STARTED, team, "")
    drop(hub, one)
    opened.clear()
    assert start(hub, two).state == starts.STARTED
    assert team not in [left.id for left in manifest.load_all(Hub(str(hub.root)))]
    drop(hub, two)
    opened.clear()
    assert "3 start(s) a day" in start(hub, three).reason


def test_a_team_holds_no_place_while_its_pull_request_waits(hub, issue, allow, opened, tmp_path):
    allow(hub)
    order, own = issue(), Hub(str(hub.root))
    team, caller = start(hub, order).team, Caller(own, None, None)
    git(tmp_path / "infra", "switch", "-qc", "work")
    work = commit(tmp_path / "infra", "Work", {"b.txt": "b"})
    receipts.submit(own, caller, order, receipts.Receipt("pass", work, 0, 0, 0, "Nothing"))
    with Editing(own) as ledger:
        facts = {"receipt": ledger.order(order).receipt["at"], "checks": "pass", "detail": ""}
        ledger.add("verify", "terminal-test", order=order, commit=work, findings=[], **facts)
    opened.clear()
    assert starts.tend(own) == []
    hub.configure(orders__pull_requests=["acme/infra"])
    opened.clear()
    assert starts.tend(Hub(str(hub.root))) == [f"Team {team} has ended: its work is done."]
    assert git(tmp_path / "infra", "rev-parse", "work") == work


@pytest.mark.long
def test_one_clone_of_two_starts_it(hub, issue, allow, remote, tmp_path):
    order = issue()
    hub.sync()
    other = hub.clone(tmp_path / "other")
    theirs = Hub(str(other.root))
    allow(hub)
    allow(other)
    assert "order accept" in start(other, order).reason
    issuing.accept(theirs, Ledger.read(theirs).order(order))
    remote.rename(gone := remote.with_name("gone"))
    assert start(hub, order).state == starts.LATER
    gone.rename(remote)
    team = start(hub, order).team
    assert "on another clone" in start(other, order, occasion="ci").reason
    hub.sync()
    other.sync(status=None)
    assert start(other, order) == (starts.ALREADY, team, "")
    assert "being worked on" in start(other, order, occasion="ci").reason


@pytest.mark.parametrize("step", ["shifts.begin", "tending.launch", "starting._start_watcher"])
def test_a_start_that_is_cut_off_is_finished_once(hub, issue, allow, opened, monkeypatch, step):
    allow(hub)
    order = issue()

    with monkeypatch.context() as patch:
        patch.setattr(f"hub_checks.flows.{'teams' if 'starting' in step else 'unattended'}.{step}", die)
        patch.setattr("hub_checks.flows.teams.cleanup.clean_up", die)
        with pytest.raises(Killed):
            start(hub, order)
    team = start(hub, order).team
    assert sorted(opened.values()) == [(team, "orchestrator"), (team, "status")]
    opened.clear()
    starts.tend(Hub(str(hub.root)))
    assert sorted(opened.values()) == [(team, "orchestrator"), (team, "status")]
