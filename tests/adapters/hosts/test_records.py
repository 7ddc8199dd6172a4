"""What the real clients write in their transcripts and show on their screens."""

import json
import re

import pytest
from support.hubs import APP
from support.model import RATE_LIMIT, Tokens, tool
from support.pane import Pane
from support.shell import run, wait_for

from hub_checks.adapters.hosts import history, records, screens

WINDOWS = {"claude": 1_000_000, "codex": 258_400, "gemini": 1_048_576, "copilot": 64_000}
SUBAGENT = {
    "claude": [tool("Agent", description="Look", prompt="Look", subagent_type="general-purpose")],
    "codex": [
        {"namespace": "multi_agent_v1", **tool("spawn_agent", message="Look", fork_context=True)},
        # Whichever of the two asks first, the parent outlasts the subagent's first answer.
        [tool("exec_command", cmd="sleep 2")] * 2,
    ],
    "gemini": [
        tool("invoke_agent", agent_name="generalist", prompt="Look"),
        tool("complete_task", result={"response": "Seen"}),
    ],
    "copilot": [tool("task", name="look", description="Look", prompt="Look", agent_type="general-purpose")],
}


def live_session(hub):
    wait_for(lambda: list((hub / ".git/hub/sessions").glob("*.live")))
    return json.loads(next((hub / ".git/hub/sessions").glob("*.live")).read_text())


@pytest.mark.long
def test_every_answer_counts_once_with_subagents_and_after_resuming(agent, hub):
    hub.run("connect", agent.name)
    agent.trust(hub.root)
    agent.model.steps = [Tokens(100, 2000, 7), agent.shell("true"), SUBAGENT[agent.name]]
    agent.run(hub.root)
    hub.wait_for_write_up()
    first = len(agent.model.requests)
    first_id = min(agent.config_dir.rglob("*.jsonl")).stem[-36:]
    again = agent.headless("again")
    resume = [*again[:-1], "resume", first_id, "again"] if agent.name == "codex" else [*again, "--continue"]
    if agent.name == "gemini":
        resume[-1] = "--resume=latest"
    run(agent.name, *resume, cwd=hub.root)
    hub.wait_for_write_up()
    count = len(agent.model.requests)
    assert count > first >= 4
    if agent.name == "codex":
        # It may exit while its subagent's last request is under way, and then never sees that answer.
        written = "".join(path.read_text() for path in agent.config_dir.rglob("*.jsonl"))
        count -= sum(f'"resp_{number}"' not in written for number in range(first - 1, first + 1))
    assert "Look" in agent.model.saw()
    for path in agent.config_dir.rglob("*.jsonl"):
        path.unlink()
    [row] = json.loads(hub.run("usage", "--json").stdout)
    assert (row["host"], row["unknown"]) == (agent.name, None)
    assert (row["input"], row["cached"], row["output"]) == (100 * count, 2000 * count, 7 * count)


@pytest.mark.long
def test_context_and_a_rate_limit_in_the_terminal_ui(agent, hub, tmux):
    hub.run("connect", agent.name)
    pane = agent.open_ui(tmux, hub.root)
    agent.model.steps = [Tokens(1000, 30_000, 500), "First answer."]
    pane.say("Say something")
    pane.wait_for("First answer.")
    wait_for(lambda: live_session(hub)["state"] == "idle")
    where = agent.name, live_session(hub)["transcript"]
    share = 31_500 / WINDOWS[agent.name]
    wait_for(lambda: records.context_share(*where) == share)
    assert not records.is_rate_limited(*where)

    agent.model.steps = [RATE_LIMIT]
    pane.say("Say more")
    if agent.name == "gemini":
        pane.wait_for("Keep trying")
        assert not screens.has_empty_prompt("gemini", pane.screen())
        pane.press_until("2", lambda: "Keep trying" not in pane.screen())
    wait_for(lambda: records.is_rate_limited(*where))
    assert records.context_share(*where) == share

    agent.model.steps = ["Second answer."]
    pane.say("Try again")
    pane.wait_for("Second answer.")
    wait_for(lambda: not records.is_rate_limited(*where) and live_session(hub)["state"] == "idle")
    pane.type("/compress" if agent.name == "gemini" else "/compact")
    if agent.name == "gemini":  # Enter takes its first suggestion, which lags.
        wait_for(lambda: "Compresses the" in (screen := pane.screen()) and "Clear the" not in screen)
    pane.press("Enter")
    wait_for(lambda: (records.context_share(*where) or 0) < share)
    steps = list(history.steps(history.locate(None, agent.name, "", where[1])))
    said = ["Say something", "First answer.", "Say more", "Try again", "Second answer."]
    assert [step.text for step in steps if step.kind != "error"] == said
    assert steps[3].kind == "error"


@pytest.mark.parametrize(
    ("name", "window"),
    [("claude-sonnet-4-6", 200_000), ("claude-sonnet-4-5[1m]", 1_000_000), ("claude-opus-4-7", 1_000_000)],
)
def test_claude_codes_window_is_the_one_it_states(claude, tmp_path, name, window):
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "cat >stop.json"}]}]}
    claude.model.steps = [Tokens(1000, 99_000, 0)]
    claude.run(tmp_path, "go", "--model", name, "--settings", json.dumps({"hooks": hooks}))
    stop = json.loads((tmp_path / "stop.json").read_text())
    assert stop["context_window"]["context_window_size"] == window
    assert records.context_share("claude", stop["transcript_path"]) == 100_000 / window


@pytest.mark.long
@pytest.mark.parametrize("colour", ["", "truecolor"])
@pytest.mark.parametrize("host", ["gemini", "copilot"])
def test_the_prompt_is_empty_only_with_no_draft_dialog_or_turn(request, host, colour, hub, tmux, tmp_path):
    client, checkout = request.getfixturevalue(host), hub.add_repo(APP, tmp_path / "infra")
    client.trust(checkout)
    client.trust(hub.root)
    client.model.steps = ["Started."]
    work = [hub / "bin/hub", "work", APP, "--host", host, "--here", "--prompt", "The first task"]
    if colour:
        # Both draw another box once the terminal tells them its background.
        Pane.start(tmux, tmp_path, "cat")
        tmux("set-option", "-g", "window-style", "bg=#101010,fg=#eeeeee")
    pane = Pane.start(tmux, hub.root, "env", f"COLORTERM={colour}", *work)

    def is_empty():
        return screens.has_empty_prompt(host, tmux("capture-pane", "-p", "-t", pane.target))

    pane.wait_for("Started.")
    assert "The first task" in client.model.saw()
    for width in (60, 80, 200):
        tmux("resize-window", "-t", pane.target, "-x", str(width))
        wait_for(lambda width=width: re.search(rf"(?m)^(─{{{width}}}|╻▄{{{width - 1}}})$", pane.screen()))
        wait_for(is_empty)
    assert ("▄" * 20 in pane.screen()) == bool(colour)
    assert not screens.has_empty_prompt("claude", pane.screen())

    client.model.steps = [client.shell("touch began; sleep 3"), "Finished."]
    pane.type("One fixed line")
    assert not is_empty()
    pane.press("Enter")
    wait_for(lambda: re.search(r"1\. (Yes|Allow once)", pane.screen()))
    assert "One fixed line" in client.model.saw()
    assert not is_empty()
    pane.press_until("Enter", (checkout / "began").exists)
    assert not is_empty()
    pane.wait_for("Finished.")
    wait_for(is_empty)
    # Here a pasted line would run as a command.
    pane.press("!")
    pane.wait_for("shell mode")
    assert not is_empty()
