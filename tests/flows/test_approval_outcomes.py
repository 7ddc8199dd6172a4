"""What becomes of an approval: who is told, what is kept, and what can be tried again."""

import os
import signal

import pytest
from support.bare_hubs import bare_hub
from support.hubs import APP
from support.secrets import token
from support.shell import commit, git, new_repo, script

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.orders import pushing
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.peers.messages import mailbox, post
from hub_checks.features.peers.messages.delivery import Delivery
from hub_checks.features.usage.hours import timesheet
from hub_checks.flows import approval_outcomes, status
from hub_checks.flows.operations.approvals import approve, reject
from hub_checks.flows.operations.call import Call
from hub_checks.model import approvals, settled_approvals
from hub_checks.model.approvals import Approval
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions import activity, registry, seats
from hub_checks.model.sessions.caller import Caller

WORKER = "worker1-3fa9c1"


@pytest.fixture
def bare(tmp_path, home):
    hub = Hub(str(bare_hub(new_repo(tmp_path / "hub"))))
    seats.put(hub, WORKER, APP, "", "", [])
    return hub


def ask(hub, directory, command, by=WORKER):
    action = {"command": command, "directory": str(directory), "commits": []}
    approvals.add(hub, approval := Approval("command", action, "run a command", APP, by))
    return approval.id


def as_owner(hub):
    return Call(hub, Caller(hub, None, None))


def say_yes(hub, approval_id):
    return approve(as_owner(hub), approval_id, confirm=lambda _: None).text


def inbox(hub, address=WORKER):
    delivery = Delivery(hub, address, APP)
    text = delivery.take(9000)
    delivery.settle()
    return text


def broken(hub):
    found = status.look(hub, Viewer.of_owner(hub), only_counts=True).broken
    return [item.text for item in found if "bin/setup" not in item.text]


def settled(hub):
    return [(one.outcome, one.decided_by) for one in settled_approvals.latest(Viewer.of_owner(hub))]


def test_a_member_that_is_down_is_told_of_each_outcome(bare, tmp_path):
    say_yes(bare, ask(bare, tmp_path, "true"))
    assert "was approved by the owner. Done: run a command." in inbox(bare)

    secret = token()
    reject(as_owner(bare), ask(bare, tmp_path, "true"), f"Not before\nFriday {secret}")
    assert post.outgoing(bare) == []
    assert inbox(bare, "claude-aaaaaa") == ""
    told = inbox(bare)
    assert told.startswith("From the hub itself")
    assert "rejected by the owner" in told
    assert "The reason: Not before Friday" in told
    assert secret not in told + str(settled_approvals.latest(Viewer.of_owner(bare)))

    with pytest.raises(HubError, match="void"):
        say_yes(bare, ask(bare, tmp_path / "missing", "true"))
    assert "is void, and was not carried out" in inbox(bare)
    assert settled(bare) == [("void", ""), ("rejected", "owner"), ("done", "owner")]
    assert broken(bare) == []


def test_an_idle_session_is_woken_and_an_ended_ones_folder_is_told(bare, tmp_path):
    idle = registry.begin(bare, "claude", "one", APP, os.getpid(), 0)
    idle.wakes = 99
    idle.save()
    ask(bare, tmp_path, "true", by=idle.address)
    reject(as_owner(bare), ask(bare, tmp_path, "true"))
    assert os.path.exists(idle.side_file("wake"))
    assert "No reason was given" in inbox(bare)

    idle.retire()
    assert f"of {idle.address} (run a command) was rejected" in inbox(bare, "claude-aaaaaa")


def test_an_agents_rejection_does_not_pass_for_the_owners(bare, tmp_path):
    other = registry.begin(bare, "claude", "one", APP, os.getpid(), 0)
    reject(Call(bare, Caller(bare, other)), ask(bare, tmp_path, "true"))
    assert f"rejected by {other.address}" in inbox(bare)
    for asker in (other.address, "a terminal", as_owner(bare).caller.address):
        reject(Call(bare, Caller(bare, other)), ask(bare, tmp_path, "true", by=asker))
    assert mailbox.queued(bare) == []


@pytest.mark.parametrize("decide", [say_yes, lambda hub, approval_id: reject(as_owner(hub), approval_id)])
def test_the_owners_decision_counts_as_their_time_and_an_agents_does_not(bare, tmp_path, decide):
    other = registry.begin(bare, "claude", "one", APP, os.getpid(), 0)
    reject(Call(bare, Caller(bare, other)), ask(bare, tmp_path, "false"))
    assert activity.months(bare) == []
    decide(bare, ask(bare, tmp_path, "true"))
    rows = timesheet.between(Viewer.of_owner(bare), "2000-01-01", "9999-01-01")
    assert ({row.folder for row in rows}, sum(row.minutes for row in rows)) == ({APP}, 5)


def test_a_failed_action_stays_until_it_is_done_or_dropped(bare, tmp_path):
    approval = ask(bare, tmp_path, "test -e ready && echo ran >> log")
    for _ in range(2):
        with pytest.raises(HubError, match="exit code 1"):
            say_yes(bare, approval)
        assert "but it failed: the command failed with exit code 1" in inbox(bare)
        (alert,) = broken(bare)
        assert f"bin/hub approve {approval} tries again" in alert
    (tmp_path / "ready").touch()
    say_yes(bare, approval)
    with pytest.raises(HubError, match="nothing called"):
        say_yes(bare, approval)
    assert (tmp_path / "log").read_text() == "ran\n"
    assert [outcome for outcome, _ in settled(bare)] == ["done", "failed", "failed"]

    with pytest.raises(HubError):
        say_yes(bare, dropped := ask(bare, tmp_path, "false"))
    reject(as_owner(bare), dropped)
    assert broken(bare) == []


def test_an_action_whose_process_is_killed_is_unknown(bare, tmp_path):
    approval = ask(bare, tmp_path, "true")
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            with approvals.running(bare, approvals.get(bare, approval)):
                os.write(writing, b"x")
                signal.pause()
        finally:
            os._exit(1)
    os.close(writing)
    try:
        assert os.read(reading, 1)
        assert broken(bare) == []
        ask(bare, tmp_path, "true")
        with pytest.raises(HubError, match="being carried out already"):
            say_yes(bare, approval)
        approvals.withdraw(bare, approvals.get(bare, approval))
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    assert "may or may not have been done" in broken(bare)[0]
    for _ in range(2):
        approval_outcomes.announce_cut_off(bare)
    assert inbox(bare).count("it was cut off while it ran") == 1
    say_yes(bare, approval)
    assert broken(bare) == []


@pytest.mark.parametrize("has_arrived", [False, True])
def test_a_push_can_be_tried_again(bare, tmp_path, has_arrived):
    git(tmp_path, "init", "--bare", remote := tmp_path / "remote.git")
    work = commit(repo := new_repo(tmp_path / "infra", str(remote)), "Work", {"a": "a"})
    approval = pushing.request(bare, Caller(bare, None, APP), str(repo), work, "main", "origin")
    approvals.add(bare, approval)
    script(remote / "hooks/pre-receive", "echo Closed for the night >&2; exit 1")
    with pytest.raises(HubError):
        say_yes(bare, approval.id)
    assert "Closed for the night" in broken(bare)[0]
    (remote / "hooks/pre-receive").unlink()
    if has_arrived:
        git(repo, "push", "origin", "main")
    assert "Done: push" in say_yes(bare, approval.id)
    assert git(remote, "rev-parse", "main") == work


def test_what_was_done_and_not_recorded_is_not_called_failed(bare, tmp_path, monkeypatch):
    really_add = Ledger.add

    def add(ledger, kind, *words, **fields):
        if kind == "command":
            raise HubError("the ledger is damaged")
        return really_add(ledger, kind, *words, **fields)

    monkeypatch.setattr(Ledger, "add", add)
    with pytest.raises(HubError, match="it was carried out"):
        say_yes(bare, ask(bare, tmp_path, "touch done"))
    assert ((tmp_path / "done").exists(), settled(bare)) == (True, [("unknown", "owner")])
