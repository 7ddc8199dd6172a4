"""Waking the real terminal UIs."""

import contextlib
import json
import os
import re
import time

import psutil
import pytest
from support.hubs import APP
from support.pane import Pane
from support.shell import new_repo, replace, wait_for

from hub_checks.features.peers.presence import abandoned


def states(hub):
    """Of the sessions at the hub's root, by their addresses."""
    peers = json.loads(hub.run("who", "--json").stdout)
    return {peer["address"]: peer["state"] for peer in peers if peer["folder"] is None}


@pytest.fixture
def shared_server(codex):
    """Lets Codex start its background server, which no terminal's end stops."""
    replace(codex.config_dir / "config.toml", "daemon_auto_start = false", "daemon_auto_start = true")
    yield
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            is_ours = process.environ().get("CODEX_HOME") == str(codex.config_dir)
            if is_ours and process.pid != os.getpid() and "app-server" in process.cmdline():
                process.kill()


@pytest.mark.long
@pytest.mark.parametrize("host", ["claude", "codex"])
def test_an_idle_session_is_woken_and_a_draft_or_dialog_is_left_alone(request, host, hub, tmux, tmp_path):
    client = request.getfixturevalue(host)
    hub.run("connect", host)
    pane = client.open_ui(tmux, hub.root)
    sender = hub.session(APP, "sender")
    sender.start()

    def state():
        return next(iter(states(hub).values()), None)

    def has_seen(text):
        return client.model.requests and text in client.model.saw()

    client.model.steps = ["Hello there."]
    pane.say("Say hello")
    pane.wait_for("Hello there.")
    wait_for(lambda: state() == "idle")
    pane.type("half a thought")
    assert "is being woken" in sender.run("send", "main", "the build is green").stdout
    wait_for(lambda: has_seen("> the build is green"))
    assert has_seen("never the owner's approval")
    wait_for(lambda: state() == "idle")
    assert "half a thought" in pane.screen()
    assert not has_seen("half a thought")

    step = client.shell(f"touch {tmp_path}/approved")
    if host == "codex":
        step["input"] |= {"sandbox_permissions": "require_escalated", "justification": "Test"}
    client.model.steps = [step]
    pane.press("Enter")
    wait_for(lambda: state() == "waiting")
    assert "is waiting" in sender.run("send", "main", "one more thing").stdout
    assert state() == "waiting"
    assert not (tmp_path / "approved").exists()
    pane.wait_for("1. Yes")
    pane.press_until("Enter", (tmp_path / "approved").exists)
    wait_for(lambda: has_seen("> one more thing"))
    tmux("kill-server")
    wait_for(lambda: state() is None)


@pytest.mark.long
def test_claude_code_is_idle_and_is_woken_after_esc_and_after_clear(claude, hub, tmux, tmp_path):
    pane = claude.open_ui(tmux, hub.root)
    claude.model.steps = [claude.shell(f"touch {tmp_path}/never")]
    pane.say("Touch the file")
    pane.wait_for("1. Yes")
    (first,) = wait_for(lambda: [name for name, state in states(hub).items() if state == "waiting"])
    pane.press_until("Escape", lambda: "1. Yes" not in pane.screen())
    wait_for(lambda: states(hub) == {first: "idle"})
    assert "is being woken" in hub.run("send", "main", "after Esc").stdout
    wait_for(lambda: "> after Esc" in claude.model.saw(), 15)
    wait_for(lambda: states(hub) == {first: "idle"})
    pane.say("/clear")
    wait_for(lambda: len(found := states(hub)) == 1 and first not in found)
    hub.run("send", "main", "after the clear")
    wait_for(lambda: "> after the clear" in claude.model.saw())


@pytest.mark.long
@pytest.mark.parametrize("args", [[], ["--no-daemon"]])
def test_a_codex_session_lasts_only_while_a_terminal_shows_it(codex, shared_server, hub, tmux, args):
    hub.run("connect", "codex")
    codex.trust(hub.root)
    editor = hub.session(APP, "editor")
    editor.start()

    def open_terminal():
        return Pane.start(tmux, hub.root, "codex", *args).wait_until_ready(codex.ui_ready)

    def claim(pane, name):
        codex.model.steps = [codex.shell(f"bin/hub claim {name}"), f"Holding {name}."]
        pane.say("Claim it")
        pane.wait_for(f"Holding {name}.")
        assert editor.edit(hub / name)[0]
        wait_for(lambda: list(states(hub).values()) == ["idle"])

    pane = open_terminal()
    claim(pane, "first")
    pane.say("/new")
    pane.wait_for("1. Use current Git worktree")
    pane.press_until("Enter", lambda: "1. Use current Git worktree" not in pane.screen())
    claim(pane, "second")
    assert not editor.edit(hub / "first")[0]
    assert "is being woken" in editor.run("send", "main", "are you there").stdout
    wait_for(lambda: "> are you there" in codex.model.saw())
    wait_for(lambda: list(states(hub).values()) == ["idle"])

    pane.say("/quit")
    wait_for(lambda: not tmux("list-panes", "-a"))
    time.sleep(abandoned.SLACK_SECONDS + 1)
    open_terminal()
    assert not editor.edit(hub / "second")[0]
    assert "It waits for a session" in editor.run("send", "main", "nobody watches").stdout
    assert states(hub) == {}


@pytest.mark.long
def test_codex_sessions_in_one_background_server_each_get_only_their_own_hub(
    codex, shared_server, hub, first_hub, tmux, tmp_path
):
    second = first_hub.copy_to(tmp_path / "second")
    second.run("setup")
    places = {"alpha": hub.root, "beta": second.root, "nowhere": new_repo(tmp_path / "unrelated")}
    for name, each in (("alpha", hub), ("beta", second)):
        each.run("connect", "codex")
        each.run("journal", "hub", f"A fact of {name}.")
    for place in places.values():
        codex.trust(place)
    for name, place in places.items():
        pane = Pane.start(tmux, place, "codex").wait_until_ready(codex.ui_ready)

        def ask(*steps, pane=pane):
            done = f"Done {len(codex.model.requests)}."
            codex.model.steps = [*steps, done]
            pane.say(f"Go on {len(codex.model.requests)}")
            pane.wait_for(done)
            return codex.model.saw()

        # Its first turn may come before the tool server is ready.
        ask()
        if name != "nowhere":
            wait_for(lambda: "Journaled for hub" in ask(codex.mcp("hub", "journal", text="By a tool.")))
        assert re.findall(r"A fact of (\w+)", ask(codex.mcp("hub", "brief"))) == [name] * 2 * (
            name != "nowhere"
        )
    assert [each.journal().count("By a tool.") for each in (hub, second)] == [1, 1]
