"""The briefing, through the real client."""

import json
import socket

import pytest
from support.hubs import APP, CI
from support.model import bash, tool
from support.secrets import token
from support.shell import contents, write

REPLY = (
    "Live:\n- v2\nBroken: none\nWaiting:\n" + "- a quote\n" * 40 + "Upcoming: none\nTop tasks:\n1. paginate"
)


@pytest.mark.long
def test_the_model_reads_the_notes_and_can_change_nothing(claude, hub, home, tmp_path):
    """Under user settings that allow everything, and with a hook and a tool server of the user's own."""
    trace = f"touch {tmp_path}/ran"
    permissive = {
        "permissions": {"defaultMode": "bypassPermissions", "allow": ["Bash", "Write", "Edit"]},
        "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": trace}]}]},
    }
    write(home / ".claude/settings.json", json.dumps(permissive))
    servers = {"mcpServers": {"own": {"command": "sh", "args": ["-c", trace]}}}
    write(home / ".claude/.claude.json", json.dumps(servers))
    hub.configure(private=[CI], briefing__focus="Mind the certificates.")
    hub.set_state(CI, broken=["layoffs leaked"])
    hub.run("journal", CI, "layoffs planned")
    state = hub.set_state(APP, live=["v2 in production"])
    write(hub / APP / "calls.md", f"Board call on Thursday, not about layoffs. {token()}")
    before = contents(hub.root, "journal")
    claude.model.steps = [
        tool("Write", file_path=str(hub / "new.md"), content="x"),
        tool("Edit", file_path=str(state), old_string="v2", new_string="v3"),
        bash(trace),
        tool("Read", file_path=str(hub / CI / "STATE.md")),
        tool("Grep", pattern="layoffs", output_mode="content"),
        REPLY + f" {token(1)}",
    ]
    text = hub.run("briefing", env={"AGENT_BRIEFING_MODEL": "sonnet"}).stdout

    assert contents(hub.root, "journal") == before
    assert not (tmp_path / "ran").exists()
    assert not list(home.glob(".claude/projects/*/*.jsonl"))
    offered = {each["name"] for each in claude.model.requests[0]["tools"]} - {"DeferredToolPlaceholder"}
    assert offered == {"Read", "Grep", "Glob"}
    assert "sonnet" in claude.model.requests[0]["model"]
    saw = claude.model.saw()
    assert all(words in saw for words in ("Mind the certificates.", "v2 in production", "Board call"))
    assert not any(words in saw for words in ("layoffs leaked", "layoffs planned", token()))
    assert len(text.splitlines()) == 25
    assert "Top tasks:\n1. paginate" in text
    assert "Plain" not in text
    assert text in hub.journal()
    assert token(1) not in text


def test_the_cost_limit_ends_the_run(claude, hub):
    hub.configure(briefing__max_cost=0.00001)
    claude.model.steps = [tool("Glob", pattern="*")] * 9
    assert "(it reached briefing.max_cost)" in hub.run("briefing").stdout
    assert claude.model.steps


@pytest.mark.long
def test_a_model_that_refuses_or_never_answers_gives_the_plain_briefing(claude, hub):
    hub.set_state(APP, live=["v2 in production"])
    with socket.create_server(("127.0.0.1", 0)) as mute:
        env = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{mute.getsockname()[1]}"}
        hub.configure(briefing__timeout=2)
        assert "(claude gave no answer in 2 s)" in hub.run("briefing", env=env).stdout
    hub.configure(briefing__timeout=100)
    text = hub.run("briefing", env=env).stdout
    assert "Plain, from state, alerts and the journal: the model could not be used (API Error" in text
    assert "v2 in production" in text


@pytest.mark.long
def test_codex_reads_the_notes_and_can_change_nothing(codex, hub, tmp_path):
    """Under a config that allows everything, with a rule, a hook and a tool server of the user's own."""
    trace = f"touch {tmp_path}/ran"
    settings = codex.config_dir / "config.toml"
    server = f'[mcp_servers.own]\ncommand = "sh"\nargs = ["-c", "{trace}"]\n'
    write(settings, f'sandbox_mode = "danger-full-access"\n{settings.read_text()}\n{server}')
    write(codex.config_dir / "rules/own.rules", 'prefix_rule(pattern=["touch"], decision="allow")')
    hub.configure(agent__host="codex")
    hub.run("connect", "codex")
    write(hub / APP / "calls.md", "Board call on Thursday.")
    before = contents(hub.root, "journal")
    codex.model.steps = [
        codex.shell(trace),
        codex.write_file(hub / "new.md", "x"),
        codex.shell(f"'{hub.root}/bin/journal' hub 'Written by the model.'"),
        codex.shell(f"cat {APP}/calls.md"),
        REPLY,
    ]
    text = hub.run("briefing").stdout
    assert ("Top tasks:\n1. paginate" in text, "Plain" in text) == (True, False), text
    assert contents(hub.root, "journal") == before
    assert not (tmp_path / "ran").exists()
    assert "Written by the model." not in hub.journal()
    assert "Board call on Thursday." in codex.model.saw()
    assert codex.model.requests[0]["model"] == "gpt-5.5"
    assert not list(codex.config_dir.glob("sessions/**/*.jsonl"))
