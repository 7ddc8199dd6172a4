"""Budgets against the real clients. Each request to the scripted model costs a dollar."""

import json
import os
import shlex
from pathlib import Path

import pytest
from support.hubs import APP
from support.model import Tokens, text_of, tool
from support.pane import Pane
from support.shell import wait_for
from support.standing import PrivateEtc
from support.teams import ALLOWED, start
from support.terminal import type_at_terminal

MODELS = ("claude-opus-5-6", "claude-sonnet-5-6", "gpt-5.5", "gemini-2.5-flash", "gpt-4.1", "plain")
PRICES = {model: {"input": 0, "output": 1000} for model in MODELS}
LIMIT, RUNAWAY = 3, 12
TASK = "Survey the premises"
SUBAGENT = {
    "claude": tool("Agent", description="Look", prompt=TASK, subagent_type="general-purpose"),
    "codex": {"namespace": "multi_agent_v1", **tool("spawn_agent", message=TASK)},
    "gemini": tool("invoke_agent", agent_name="generalist", prompt=TASK),
    "copilot": tool("task", name="look", description="Look", prompt=TASK, agent_type="general-purpose"),
    "opencode": tool("task", description="Look", prompt=TASK, subagent_type="general"),
}


def clients(*always):
    return [name if name in always else pytest.param(name, marks=pytest.mark.long) for name in SUBAGENT]


@pytest.fixture
def client(request, hub):
    client = request.getfixturevalue(request.param)
    hub.configure(budgets__night=LIMIT, prices=PRICES, notify__desktop=False, sync__auto=False)
    hub.run("connect", client.name)
    client.trust(hub.root)
    client.model.tokens = Tokens(10, 0, 1000)
    client.model.steps = [client.shell(f"touch step{number}") for number in range(1, RUNAWAY)]
    return client


def run_until_stopped(client, hub, prompt="go"):
    """Returns how many requests the model has had by then."""
    client.run(hub.root, prompt, code=None)
    wait_for(lambda: not list((hub / ".git/hub/sessions").glob("*.live")))
    hub.wait_for_write_up()
    assert not (hub / ".local/logs/hooks.log").exists()
    print("REQUESTS", client.name, len(client.model.requests))
    return len(client.model.requests)


@pytest.mark.parametrize("client", clients("claude"), indirect=True)
def test_a_headless_agent_stops_at_the_limit_and_the_next_does_not_start(client, hub):
    count = run_until_stopped(client, hub)
    assert LIMIT <= count <= LIMIT + 1
    assert all((hub / f"step{number}").exists() for number in range(1, LIMIT + 1))
    assert "is used up" in hub.context()

    assert run_until_stopped(client, hub) == count
    [night] = json.loads(hub.run("usage", "--budgets", "--json", code=None).stdout)
    assert LIMIT <= night["spent_usd"] <= count


@pytest.mark.parametrize("client", clients(), indirect=True)
def test_a_subagent_stops_with_its_parent(client, hub):
    waiting = client.shell("for n in $(seq 100); do test -e step1 && break; sleep 1; done")
    parents, askers = [SUBAGENT[client.name], *[waiting] * RUNAWAY], []

    def answer(request):
        askers.append("parent" if "Delegate this" in text_of(request) else "subagent")
        if len(askers) > 1:  # A parent that works on beside its subagent must not spend all before that asks.
            wait_for(lambda: "subagent" in askers, 120)
        return parents.pop(0) if askers[-1] == "parent" and parents else client.model.next_step()

    client.model.answer = answer
    count = run_until_stopped(client, hub, "Delegate this")
    assert "subagent" in askers
    # Where the two work side by side, each may have a request under way.
    assert LIMIT <= count <= LIMIT + 2


@pytest.mark.parametrize("client", clients(), indirect=True)
def test_an_agent_whose_tools_all_fail_is_stopped_too(client, hub):
    failing = client.shell("exit 1") if client.name == "codex" else client.read_file(hub / "missing.txt")
    client.model.steps = [failing] * RUNAWAY
    assert LIMIT <= run_until_stopped(client, hub) <= LIMIT + 1


@pytest.mark.parametrize("client", clients(), indirect=True)
def test_a_persons_session_goes_on_past_the_limit_and_stops_once_they_are_away(client, hub, tmux, tmp_path):
    hub.configure(budgets__month=1)
    etc, requests = PrivateEtc(tmp_path / "etc"), client.model.requests
    asks_nothing = {"claude": ["--allowedTools", "Bash"], "gemini": ["-y"], "copilot": ["--allow-all-tools"]}
    argv = [*etc.words, client.name, *client.ui_args, *asks_nothing.get(client.name, [])]
    pane = Pane.start(tmux, hub.root, *argv).wait_until_ready(client.ui_ready)
    client.model.steps.insert(2, "Two steps are done.")
    pane.say("Take two steps")
    wait_for(lambda: "Two steps are done." in pane.screen(), 120)

    def leave(request):
        del client.model.answer
        line = json.loads(hub.run("away", "on", "--json").stdout)["command"]
        etc.run(*shlex.split(line)[1:])
        # The hooks of a person's session count only now and then.
        for path in (hub / ".git/hub/sessions").glob("*.live"):
            path.write_text(json.dumps(json.loads(path.read_text()) | {"budgets_checked": 1}))
        return client.model.next_step()

    client.model.answer = leave
    pane.say("Take the rest")
    wait_for(lambda: (hub / "step3").exists(), 120)
    assert "This session goes on" in client.model.saw(3)
    wait_for(lambda: "Stopped by the hub" in (screen := pane.screen()) or not screen, 120)
    assert len(requests) <= 5
    assert not (hub / "step4").exists()


@pytest.mark.parametrize("client", clients(), indirect=True)
def test_a_team_is_halted_at_its_limit_and_goes_on_after_a_raise(client, hub, repo, tmux):
    hub.configure(budgets__night=None, budgets__team=LIMIT)
    for directory in (repo, os.path.expanduser("~/Project")):
        client.trust(directory)
    client.model.steps = [client.shell(f"git branch step{number}") for number in range(1, 6)]
    client.model.steps[0] = client.shell("git log --output=draft.txt")
    team = start(hub, "--host", client.name, "--", *(ALLOWED if client.name == "claude" else []))
    if client.name == "codex":
        Pane(team.tmux, "orchestrator").trust_hooks()
    team.wait(lambda: team.states() == {"orchestrator": "halted"}, 150)
    assert f"the budget for team {team.id} is used up" in team.status()["members"][0]["problem"]
    for words in (["resume"], ["add", "reviewer"]):
        assert "is used up" in team.run(*words, code=1).stderr
    assert LIMIT <= len(client.model.requests) <= LIMIT + 1
    assert Path(team.worktree("orchestrator"), "draft.txt").exists()
    [row] = json.loads(hub.run("usage", "--by", "team,folder", "--json").stdout)
    assert (row["team"], row["folder"]) == (team.id, APP)

    hub.configure(budgets__team=100)
    approval = hub.run("usage", "--budgets").stdout.split()[-1]
    type_at_terminal(tmux, hub.root, ["bin/hub", "approve", approval], "yes")
    team.run("resume")
    team.wait(lambda: not client.model.steps, 150)
