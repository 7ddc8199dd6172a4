"""Teams of the real clients, whose turns fail, hang and die."""

import json
import os
import threading

import psutil
import pytest
from support import model as scripted
from support.hubs import APP
from support.model import text_of, tool
from support.pane import Pane
from support.shell import script, wait_for, write
from support.teams import ALLOWED, Cast, hub_command, processes_under, start

from hub_checks.base.hub import Hub
from hub_checks.flows.teams import manifest
from hub_checks.model.sessions import seats

LONG_HOSTS = [
    pytest.param(host, marks=pytest.mark.long) for host in ("codex", "gemini", "copilot", "opencode")
]
LEAD = "orchestrator"
# Gemini makes ten attempts with its flash model, whatever its settings say.
OPTIONS = {"claude": ["--", *ALLOWED], "gemini": ["--model", "gemini-2.5-pro"]}


class Night:
    """A team whose one agent has had its first turn."""

    def __init__(self, client, hub, repo, play=lambda name, event: [], own_retries=False):
        self.client, self.hub = client, hub
        _prepare(client, hub, repo, own_retries)
        self.cast = Cast(client, play)
        self.team = start(hub, "--host", client.name, *OPTIONS.get(client.name, []))
        self.address, self.pane = f"{LEAD}-{self.team.id}", Pane(self.team.tmux, LEAD)
        if client.name == "codex":
            self.pane.trust_hooks()
        self.wait(lambda: self.cast.saw and self.member()["state"] == "idle")

    def wait(self, condition):
        return self.team.wait(condition, 150)

    def member(self):
        return self.team.status()["members"][0]

    def send(self, text):
        self.hub.run("send", self.address, text)

    def fail_with(self, step, state, words):
        """Have a message start a turn that fails, and wait until its next try is planned."""
        self.client.model.answer = lambda request: step
        self.send("Are you there?")
        self.wait(lambda: (member := self.member())["state"] == state and words in member["problem"])

    def mend(self):
        self.client.model.answer = self.cast.answer

    def skip_waits(self):
        return skip_waits(self.hub, self.team)

    def recovers(self, words):
        self.cast.saw.clear()
        self.mend()
        self.wait(lambda: self.skip_waits() or words in self.cast.saw.get(LEAD, ""))
        self.wait(lambda: self.member()["state"] == "idle")
        assert broken(self.hub) == ""

    def takes_a_message(self, text):
        self.send(text)
        self.wait(lambda: text in self.cast.saw[LEAD] and self.member()["state"] == "idle")


def _prepare(client, hub, repo, own_retries=False):
    """Trust the folders, and cut the client's own retries short."""
    for directory in (repo, hub.root, os.path.expanduser("~/Project")):
        client.trust(directory)
    if client.name == "codex":
        path = client.config_dir / "config.toml"
        write(
            path,
            path.read_text().replace("wire_api", "request_max_retries = 0\nstream_max_retries = 0\nwire_api"),
        )
    elif client.name == "gemini" and not own_retries:
        settings = json.loads((path := client.config_dir / "settings.json").read_text())
        settings["general"]["maxAttempts"] = 1
        # Otherwise it repeats a failed request for ever, which shows as a stall.
        settings["ui"] = {"errorVerbosity": "full"}
        write(path, json.dumps(settings))
    elif client.name == "opencode":
        hub.run("connect", "opencode")


@pytest.fixture(autouse=True)
def few_retries(monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "0")


def skip_waits(hub, team):
    """Make every planned try due now."""
    with manifest.editing(Hub(str(hub.root)), team.id) as stored:
        for member in stored.members.values():
            if member.trouble and member.trouble.due and not member.trouble.is_tried:
                member.trouble.due = 1


def broken(hub):
    return "\n".join(item["text"] for item in json.loads(hub.run("status", "--json").stdout)["broken"])


@pytest.mark.parametrize("host", ["claude", *LONG_HOSTS])
def test_a_turn_that_ends_on_an_error_is_reported_and_tried_again(request, host, hub, repo):
    night = Night(request.getfixturevalue(host), hub, repo)
    step = scripted.OVERLOADED if host == "claude" else scripted.SERVER_ERROR
    night.fail_with(step, "failed", "try 1 of 12 follows at")
    assert f"{night.address} is failed: its turn ended on an error" in broken(hub)
    night.wait(lambda: "its turn ended on an error" in hub.context())
    night.recovers("Carry on where you were")

    night.fail_with(scripted.RATE_LIMIT, "rate-limited", "try 1 of 16 follows at")
    assert "rate or usage limit" in broken(hub)
    night.recovers("Carry on where you were")
    night.takes_a_message("Good morning")


@pytest.mark.long
def test_gemini_is_not_working_while_it_repeats_a_failed_request(gemini, hub, repo):
    night = Night(gemini, hub, repo, own_retries=True)
    night.fail_with(scripted.SERVER_ERROR, "stalled", "repeats them by itself")
    assert "its requests to the model fail" in broken(hub)
    night.recovers("Are you there?")


@pytest.mark.long
@pytest.mark.parametrize("host", ["claude", *LONG_HOSTS])
def test_a_lost_connection_a_lost_sign_in_and_a_refused_conversation(request, host, hub, repo):
    night = Night(request.getfixturevalue(host), hub, repo)
    night.fail_with(scripted.DROP, "failed", "ended on an error")
    night.recovers("Carry on where you were")

    night.fail_with(scripted.SIGNED_OUT, "failed", "signed in again")
    assert "team resume" in night.member()["problem"]
    night.mend()
    night.team.run("resume")
    night.recovers("You were restarted")

    night.takes_a_message("The blue valve")
    # opencode shortens a conversation that is too long for as long as it is told so.
    step = (
        scripted.TOO_LONG._replace(type="invalid", message="No") if host == "opencode" else scripted.TOO_LONG
    )
    night.cast.saw.clear()
    night.client.model.answer = lambda asked: (
        step if "blue valve" in text_of(asked) else night.cast.answer(asked)
    )
    night.send("Go on")
    night.wait(lambda: night.skip_waits() or (night.cast.saw and night.member()["state"] == "idle"))
    assert "blue valve" not in night.cast.saw[LEAD]


@pytest.mark.long
@pytest.mark.parametrize("host", ["claude", *LONG_HOSTS])
def test_an_interrupted_turn_a_stalled_stream_and_a_crash(request, host, hub, repo):
    night = Night(request.getfixturevalue(host), hub, repo)
    model = night.client.model

    def stall():
        count, model.answer = len(model.requests), lambda request: scripted.STALL
        night.send("Think hard")
        night.wait(lambda: len(model.requests) > count)

    stall()
    night.pane.press("C-c" if host == "copilot" else "Escape")
    if host == "opencode":
        night.pane.wait_for("again to interrupt")
        night.pane.press("Escape")
    night.wait(lambda: night.member()["state"] == "interrupted")
    assert "try " not in night.member()["problem"]
    night.mend()
    if "Think hard" in night.pane.screen() or host in ("gemini", "copilot"):
        night.pane.press("C-u")  # Some put the prompt back into the box.
    night.takes_a_message("After the interruption")

    stall()
    hub.configure(teams__stall_minutes=0.05)
    night.wait(lambda: "try 1 of 3 follows at" in broken(hub))
    assert night.member()["state"] == "stalled"
    night.mend()
    night.skip_waits()
    night.wait(lambda: night.member()["state"] != "stalled")
    hub.configure(teams__stall_minutes=30)
    night.wait(lambda: "outlasted" in night.cast.saw[LEAD])
    night.wait(lambda: night.member()["state"] == "idle")

    top = psutil.Process(int(night.team.tmux("display", "-p", "-t", LEAD, "#{pane_pid}")))
    for process in [*top.children(recursive=True), top]:
        process.kill()
    night.wait(lambda: "is dead" in broken(hub))
    night.send("While it was dead")
    night.recovers("While it was dead")


@pytest.mark.long
def test_a_tool_that_never_returns_is_ended(claude, hub, repo, home):
    night = Night(claude, hub, repo, lambda name, event: ["tail -f /dev/null"] if event == "hang" else [])
    night.send("hang")
    night.wait(lambda: ["tail", "-f", "/dev/null"] in processes_under(home))
    hub.configure(teams__stall_minutes=0.1)
    night.wait(lambda: night.member()["state"] == "stalled")
    night.recovers("outlasted teams.stall_minutes")
    assert ["tail", "-f", "/dev/null"] not in processes_under(home)


@pytest.mark.long
def test_the_tries_end_and_then_no_call_is_made(claude, hub, repo):
    night = Night(claude, hub, repo)
    before = len(claude.model.requests)
    night.fail_with(scripted.SERVER_ERROR, "failed", "500")
    night.wait(lambda: night.skip_waits() or "tried again 12 times" in night.member().get("problem", ""))
    night.wait(lambda: "tried again 12 times" in hub.context())
    assert len(claude.model.requests) == before + 13
    night.mend()
    night.team.run("resume")
    night.recovers("Carry on where you were")
    assert len(claude.model.requests) == before + 14


@pytest.mark.long
def test_an_agent_that_the_hub_stopped_is_not_tried_again(claude, hub, repo):
    resume = f"{hub_command(hub)} team resume reviewer1"
    night = Night(claude, hub, repo, lambda name, event: [resume] if "is halted" in event else [])
    night.team.run("add", "reviewer")
    night.wait(lambda: "reviewer1" in night.cast.saw and night.team.states()["reviewer1"] == "idle")
    address = f"reviewer1-{night.team.id}"
    seats.halt(Hub(str(hub.root)), address, "the budget is spent")
    night.wait(lambda: "reviewer1" not in night.team.tmux("list-windows"))
    hub.run("send", address, "Still there?")
    # The orchestrator is told, and cannot bring it back alone.
    night.wait(lambda: f"resume {address}" in hub.run("approvals").stdout)
    night.skip_waits()
    night.wait(lambda: night.team.states() == {LEAD: "idle", "reviewer1": "halted"})
    assert f"{address} is halted: the hub has stopped it (the budget is spent)" in broken(hub)
    assert manifest.load(Hub(str(hub.root)), night.team.id).members["reviewer1"].trouble.due == 0
    night.team.run("resume")
    night.wait(lambda: "Still there?" in night.cast.saw["reviewer1"])
    assert broken(hub) == ""


@pytest.mark.long
def test_an_order_that_is_left_unfinished_is_reported_once(claude, hub, repo):
    night = Night(claude, hub, repo)
    terms = ("--title=T", "--check=true", "--no-proof", "--json")
    order = json.loads(hub.run("order", "new", APP, *terms).stdout)["id"]
    night.team.run("add", "worker", "--order", order)
    hub.configure(teams__stall_minutes=0.1)
    told = f"worker1-{night.team.id} has ended its turn with {order} unfinished"
    night.wait(lambda: told in night.cast.saw[LEAD])
    assert told in hub.run("status").stdout

    hub.run("send", f"worker1-{night.team.id}", "Go on")
    night.wait(lambda: "Go on" in night.cast.saw["worker1"])
    night.wait(lambda: told in hub.run("status").stdout)
    night.takes_a_message("Good morning")
    assert night.cast.saw[LEAD].count(f"> {told}") == 1


@pytest.mark.long
def test_an_idle_agent_hears_why_its_request_was_rejected(claude, hub, repo):
    push = f"{hub_command(hub)} push infra main release"
    night = Night(claude, hub, repo, lambda name, event: [push] if event == "start" else [])
    (asked,) = json.loads(hub.run("approvals", "--json").stdout)
    hub.run("reject", asked["id"], "--why", "Not before Friday")
    night.wait(lambda: "The reason: Not before Friday" in night.cast.saw[LEAD])
    assert "was rejected by the owner" in night.cast.saw[LEAD]


SUBAGENTS = {
    "claude": tool("Agent", description="Look", prompt="Dig for ever", subagent_type="general-purpose"),
    "codex": {"namespace": "multi_agent_v1", **tool("spawn_agent", message="Dig for ever")},
    "gemini": tool("invoke_agent", agent_name="generalist", prompt="Dig for ever"),
    "copilot": tool(
        "task",
        name="dig",
        description="Dig",
        prompt="Dig for ever",
        agent_type="general-purpose",
        mode="background",
    ),
    "opencode": tool("task", description="Dig", prompt="Dig for ever", subagent_type="general"),
}


@pytest.mark.long
@pytest.mark.parametrize("host", ["claude", *LONG_HOSTS])
def test_a_subagent_shows_as_working_and_its_calls_count(request, host, hub, repo):
    client = request.getfixturevalue(host)
    night, steps, calls = Night(client, hub, repo), [SUBAGENTS[host]], []
    may_go_on = threading.Event()

    def answer(asked):
        if "Send one down" in text_of(asked):
            return steps.pop() if steps else "It is on its way."
        calls.append(may_go_on.wait(150))
        return client.shell(f"echo {len(calls)}")

    client.model.answer = answer
    count = len(client.model.requests)
    night.send("Send one down")
    try:
        night.wait(lambda: len(client.model.requests) > count + 1)
        if host in ("claude", "codex"):
            (live,) = (hub / ".git/hub/sessions").glob("*.live")
            night.wait(lambda: json.loads(live.read_text())["state"] == "idle")
        assert night.member()["state"] == "working"
        hub.configure(teams__most_turns=6)
    finally:
        may_go_on.set()
    night.wait(lambda: night.team.status()["state"] == "stopped (it reached teams.most_turns, 6)")
    assert len(calls) >= 3


@pytest.mark.long
def test_a_client_that_dies_at_launch_leaves_its_error(hub, repo, on_path, tmp_path):
    launches = tmp_path / "launches"
    dies = f'echo x >> {launches}; echo "Error: the config is not TOML" >&2; exit 7'
    script(
        on_path / "codex", f'[ "$1" = --version ] && exit; [ -e {tmp_path}/mended ] && exec sleep 300; {dies}'
    )
    team = start(hub, "--host", "codex")
    team.wait(lambda: "Error: the config is not TOML [status 7]" in broken(hub))
    team.wait(lambda: skip_waits(hub, team) or "tried again 5 times" in hub.context(), 90)
    assert launches.read_text().count("x") == 6
    team.tmux("kill-server")
    assert "the config is not TOML" in team.run("screen", LEAD).stdout
    assert "the config is not TOML" in team.run("status").stdout
    wait_for(lambda: "has lost its watcher" in hub.context())
    assert "has lost its watcher" in broken(hub)

    (tmp_path / "mended").touch()
    team.run("resume")
    team.run("add", "reviewer")
    team.run("stop", "reviewer1")
    assert broken(hub) == ""
    assert "has lost its watcher" not in hub.context()
    team.run("stop")
    team.run("resume")
    assert team.states() == {LEAD: "starting", "reviewer1": "starting"}

    team.run("stop", "reviewer1")
    hub.configure(teams__most_per_team=1)
    assert f"there is no room: reviewer1-{team.id}" in team.run("resume").stdout
