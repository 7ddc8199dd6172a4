"""Two clones and a real bare remote."""

import concurrent.futures
import json
import os
import random
import re
import subprocess
import threading
import time

import psutil
import pytest
from support.hubs import APP, CI
from support.secrets import token
from support.shell import age_file, every_object, git, replace, script, wait_for

MESSAGES = int(os.environ.get("HUB_TEST_KILLS", 200))


def exchange(*hubs):
    for hub in hubs:
        hub.run("exchange")


def exchanges(hub, option="--while-active"):
    lines = (" ".join(each.info["cmdline"] or []) for each in psutil.process_iter(["cmdline"]))
    return [line for line in lines if re.search(f"{hub.root}/.* exchange {option}", line)]


@pytest.mark.long
def test_presence_intents_and_messages_travel_and_leave_no_history(hub, other, remote, start, code):
    here, there = start(hub, APP, "same-id"), start(other, CI, "same-id")
    here.prompt(f"Move the key {token()} to the vault")
    here.edit(code[0] / "vault.tf")
    here.edit(code[0] / f"{token(1)}.txt")
    objects = hub.git("count-objects")
    exchange(hub, other, hub)
    (peer,) = [each for each in there.data("who") if each["machine"]]
    assert (peer["address"], peer["state"], peer["folder"]) == (here.address, "busy", APP)
    assert "Test Author on " in peer["machine"]
    is_denied, text = there.edit(code[1] / "vault.tf")
    assert not is_denied
    assert here.address in text

    sent = here.data("send", there.address, f"ping {token(2)}")
    exchange(hub, other)
    assert "> ping" in there.prompt()
    exchange(other, hub, other)
    assert there.prompt() == ""
    assert here.data("inbox", "--sent")[0]["state"] == "delivered"
    there.run("send", sent["id"], "pong")
    exchange(other, hub)
    assert here.data("inbox", "--sent")[0]["state"] == "replied"
    assert "> pong" in here.prompt()

    refs = git(remote, "for-each-ref", "--format=%(refname)", "refs/hub").split()
    assert [git(remote, "rev-list", "--count", ref) for ref in refs] == ["1", "1"]
    assert not any(token(number) in every_object(remote) for number in range(3))
    assert hub.git("count-objects") == objects
    here.end()
    exchange(hub, other)
    assert len(there.data("who")) == 1
    assert there.data("claim")[0]["holder"] == there.address


@pytest.mark.long
def test_a_folders_message_goes_to_one_session_wherever_that_starts(hub, other, start):
    here = start(hub, APP, "here")
    here.run("send", CI, "for whoever comes")
    exchange(hub, other)
    there = start(other, CI, "there")
    assert "> for whoever comes" in there.prompt()
    exchange(other, hub)
    local = start(hub, CI, "local")
    assert local.prompt() == ""
    here.run("send", CI, "for the one next door")
    exchange(hub, other)
    assert there.prompt() == ""
    assert "> for the one next door" in local.prompt()


@pytest.mark.long
def test_an_exclusive_claim_has_one_winner(hub, other, start, code):
    sessions = [
        (start(clone, APP, f"s{n}"), code[at]) for at, clone in enumerate((hub, other)) for n in (1, 2)
    ]
    for name in ("a", "b", "c", "d"):

        def claim(pair, name=name):
            return pair[0].run("claim", pair[1] / name, code=None).returncode

        with concurrent.futures.ThreadPoolExecutor() as pool:
            codes = list(pool.map(claim, sessions))
        assert sorted(codes) == [0, 1, 1, 1]
        assert [session.edit(checkout / name)[0] for session, checkout in sessions] == list(map(bool, codes))
    for session, _ in sessions[:2]:
        session.end()
    staying = {session.address for session, _ in sessions[2:]}
    wait_for(lambda: exchange(other) or staying >= {each["holder"] for each in sessions[2][0].data("claim")})


def test_an_unreachable_remote_is_unknown_and_blocks_no_edit(hub, other, remote, start, code):
    here, there = start(hub, APP, "here"), start(other, CI, "there")
    here.run("claim", code[0] / "a")
    exchange(other)
    assert there.edit(code[1] / "a")[0]
    remote.rename(remote.with_name("away"))
    assert "could not reach origin" in other.run("exchange", code=3).stderr
    is_denied, text = there.edit(code[1] / "a")
    assert not is_denied
    assert "unknown if still so" in text
    assert "Other clones are unknown: could not reach" in there.run("who").stdout
    assert [each["state"] for each in there.data("who")] == ["busy", "unknown"]
    assert "noted as an intent only" in there.run("claim", code[1] / "b", code=3).stderr
    assert not start(other, APP, "third").edit(code[1] / "b")[0]


def test_a_damaged_report_stops_nothing(hub, other, remote, start):
    for name, text in (("clones/0000000a", "not json"), ("clones/0000000b", '{"at": "x"}'), ("claims", "{")):
        blob = git(remote, "hash-object", "-w", "--stdin", stdin=text)
        tree = git(remote, "mktree", stdin=f"100644 blob {blob}\thub.json\n")
        git(remote, "update-ref", f"refs/hub/{name}", git(remote, "commit-tree", "-m", "x", tree))
    here = start(hub, APP, "here")
    here.run("claim", hub / "README.md", code=3)
    here.run("claim", hub / "README.md")
    assert "1 live session" in other.run("exchange").stdout


@pytest.mark.long
def test_only_these_refs_may_be_replaced_by_hand(hub, remote):
    commits = [hub.git("commit-tree", "-m", text, "HEAD^{tree}") for text in ("one", "two", token())]
    for commit in commits[:2]:
        hub.git("push", "--force", "origin", f"{commit}:refs/hub/x")
    hub.git("push", "--force", "origin", f"{commits[2]}:refs/hub/x", code=1)
    hub.git("push", "--force", "origin", f"{commits[1]}:refs/heads/main", code=1)


@pytest.mark.long
def test_hooks_start_the_exchange_unless_auto_sync_is_off(hub, other, remote, start):
    here = start(hub, APP, "here")
    assert not exchanges(hub)
    hub.configure(sync__auto=True)
    for _ in range(3):
        here.prompt()
    wait_for(lambda: git(remote, "for-each-ref", "refs/hub"))
    assert len(exchanges(hub)) == 1
    there = start(other, CI, "there")
    here.run("send", CI, "no waiting for the next round")
    wait_for(lambda: exchange(other) or "no waiting" in there.prompt())
    here.client.kill()
    here.client.wait()
    wait_for(lambda: not exchanges(hub))
    assert "0 live session" in other.run("exchange").stdout


@pytest.mark.long
def test_three_clones_need_nothing_but_hooks(hub, other, start, code, tmp_path):
    clones = [hub, other, hub.clone(tmp_path / "third")]
    for clone in clones:
        clone.configure(sync__auto=True)
    began = time.monotonic()
    sender, receiver, bystander = map(start, clones, (APP, CI, None), "abc")
    sender.run("send", CI, "through the remote")
    sender.edit(code[0] / "shared.tf")
    wait_for(lambda: (other / ".git/hub/sessions/b.wake").read_text(), 60)
    print(f"the message took {time.monotonic() - began:.0f} s")
    assert "> through the remote" in receiver.prompt()
    wait_for(lambda: sender.address in bystander.edit(code[1] / "shared.tf", "PostToolUse", "Read")[1], 60)
    print(f"the intent took {time.monotonic() - began:.0f} s")
    # It has no session in that folder, and a copy there might be handed over again much later.
    assert not list((clones[2] / ".git/hub/mail/queued").glob("*"))
    for session in (sender, receiver, bystander):
        session.client.kill()
        session.client.wait()
    wait_for(lambda: not any(map(exchanges, clones)))


@pytest.mark.long
def test_the_exchange_outlasts_an_idle_holder_so_that_its_claim_ends_with_it(hub, other, start, code):
    replace(hub / ".hub/hub_checks/features/peers/mirror.py", "INTERVAL_SECONDS = 25", "INTERVAL_SECONDS = 2")
    replace(hub / ".hub/hub_checks/features/peers/exchange/rounds.py", "= 60, 600, 3600", "= 0, 0, 0")
    holder, staying = start(hub, APP, "holder"), start(hub, CI, "staying")
    holder.run("claim", code[0] / "a")
    hub.configure(sync__auto=True)
    staying.stop()
    time.sleep(3)
    assert exchanges(hub)
    holder.client.kill()
    holder.client.wait()
    wait_for(lambda: not exchanges(hub))
    exchange(other)
    assert other.run("claim").stdout == "No claims.\n"


@pytest.mark.long
def test_a_hanging_remote_holds_up_no_edit_and_piles_up_no_processes(hub, remote, start, code, tmp_path):
    here = start(hub, APP, "here")
    hang = script(tmp_path / "hang", f"while [ -e {tmp_path}/hang ]; do sleep 0.1; done; exit 1")
    hub.git("config", "remote.origin.uploadpack", hang)
    hub.configure(sync__auto=True, sync__timeout=120)
    try:
        for number in range(5):
            here.run("send", CI, f"note {number}", timeout=10)
        began = time.monotonic()
        assert here.edit(code[0] / "a") == (False, "")
        here.run("claim", "--intent", code[0] / "b", timeout=10)
        assert time.monotonic() - began < 5
        wait_for(lambda: len(exchanges(hub, "--soon")) <= 2, 10)
        assert "Other clones are unknown" in here.run("who", code=3, timeout=20).stdout
    finally:
        hang.unlink()


def test_a_task_that_looks_like_a_secret_once_on_one_line_hides_no_session(hub, other, start, code):
    here, value = start(hub, APP, "here"), "foo" + "1234Bar"
    here.prompt(f"Run it with --password\n{value}")
    here.run("claim", code[0] / "a")
    assert "1 live session" in other.run("exchange").stdout
    assert value not in hub.run("who").stdout


def test_what_only_the_gate_takes_for_a_secret_holds_nothing_back_in_silence(hub, other, start, code):
    here, text = start(hub, APP, "here"), "https://u:" + "\\@h@h@h-pexport API_KEY"
    here.prompt(text)
    here.run("claim", code[0] / "a")
    assert "1 live session" in other.run("exchange").stdout
    assert "would hold this message back" in here.run("send", CI, text, code=2).stderr


def test_a_claim_that_cannot_leave_stops_no_exchange_and_a_deleted_ref_is_forgotten(hub, remote, start, code):
    here = start(hub, APP, "here")
    url = hub.git("config", "remote.origin.url")
    hub.git("remote", "remove", "origin")
    here.run("claim", code[0] / "plain.txt", code[0] / "second.txt")
    # As when the gate has learnt a rule since the claim was made.
    replace(hub / ".git/hub/claims" / here.address, "second", token())
    hub.git("remote", "add", "origin", url)
    exchange(hub)
    shared = git(remote, "show", "refs/hub/claims:hub.json")
    assert "plain.txt" in shared
    assert token() not in shared
    git(remote, "update-ref", "-d", "refs/hub/claims")
    assert "Released 2" in here.run("release").stdout
    assert not list((hub / ".git/hub").rglob("claims.json"))


@pytest.mark.long
def test_a_message_that_is_still_offered_after_a_month_is_not_delivered_again(hub, other, start):
    here, there = start(hub, APP, "here"), start(other, CI, "there")
    sent = here.data("send", CI, "once")
    exchange(hub, other)
    assert "> once" in there.prompt()
    age_file(other / ".git/hub/mail/delivered" / sent["id"], 31)
    exchange(other)
    other.run("finish")
    exchange(other)
    assert "> once" not in there.prompt()


@pytest.mark.long
def test_sixteen_sessions_on_two_clones_lose_no_message_under_kills(hub, other, start):
    sessions = [start(clone, APP, f"s{number}") for clone in (hub, other) for number in range(8)]
    addresses = [session.address for session in sessions]
    exchange(hub, other, hub)
    acknowledged, heard, kills, is_done = [], [[] for _ in sessions], [], threading.Event()

    def attempt(dice, at, *words, stdin=""):
        """Its exit code and all that it printed. One run in five is killed at a random moment."""
        session = sessions[at]
        env = {**os.environ, **{k: str(v) for k, v in session.env.items()}}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        with subprocess.Popen([session.hub / "bin/hub", *words], env=env, text=True, **pipes) as process:
            longest = {"hook": 0.05, "send": 0.15, "exchange": 0.4}[words[0]]
            killer = threading.Timer(dice.uniform(0, longest), process.kill)
            if not is_done.is_set() and dice.random() < 0.2:
                killer.start()
            output, errors = process.communicate(stdin)
            killer.cancel()
        assert process.returncode in (0, -9), errors
        kills.extend([words[0]] * (process.returncode == -9))
        return process.returncode, output

    def listen(dice, at):
        stdin = json.dumps({"session_id": sessions[at].name})
        found = re.findall(
            r"> note (\d+)-(\d+)\.", attempt(dice, at, "hook", "claude", "PostToolUse", APP, stdin=stdin)[1]
        )
        heard[at] += [tuple(map(int, each)) for each in found]
        return found

    def talk(worker):
        dice, number, own = random.Random(worker), 0, range(worker, 16, 4)
        while (len(acknowledged) < MESSAGES or len(set(kills)) < 3) and number < 1000:
            at, number = dice.choice(own), number + 1
            to = dice.choice([each for each in range(16) if each != at])
            if attempt(dice, at, "send", addresses[to], f"note {at}-{number}.")[0] == 0:
                acknowledged.append((to, at, number))
            listen(dice, dice.choice(own))
            if number % 8 == 0:
                attempt(dice, at, "exchange")

    with concurrent.futures.ThreadPoolExecutor() as pool:
        list(pool.map(talk, range(4)))
    is_done.set()
    exchange(hub, other, hub)
    for at in range(16):
        while listen(random, at):
            pass
    exchange(hub, other, hub, other)

    assert len(acknowledged) >= MESSAGES
    assert [each for each in acknowledged if each[1:] not in heard[each[0]]] == []
    for messages in heard:
        first_seen = list(dict.fromkeys(messages))
        assert sorted(first_seen, key=lambda each: each[0]) == sorted(first_seen)
    assert set(kills) == {"hook", "send", "exchange"}
    assert not [path for clone in (hub, other) for path in (clone / ".git/hub/mail/queued").glob("*[!p]")]
    print(f"{len(kills)} kills; {sum(len(each) - len(set(each)) for each in heard)} messages came twice")
