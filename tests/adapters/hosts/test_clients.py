"""Each real client follows the same script."""

import json

import pytest
from support.shell import new_repo, run, write

pytestmark = pytest.mark.slow

SERVER = """
import json, sys
for request in map(json.loads, sys.stdin):
    params = request.get("params") or {}
    result = {
        "initialize": {
            "protocolVersion": params.get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "hub", "version": "1"},
        },
        "tools/list": {"tools": [{"name": "shout", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": str(params.get("arguments")).upper()}]},
    }.get(request["method"])
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "No such method"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
"""


def add_server(agent, directory):
    server = write(directory / "server.py", f"#!/usr/bin/env python3{SERVER}")
    server.chmod(0o755)
    if agent.name == "codex":
        with open(agent.config_dir / "config.toml", "a") as config:
            config.write(f'[mcp_servers.hub]\ncommand = "{server}"\n')
            config.write('default_tools_approval_mode = "approve"\n')
    else:
        separator = [] if agent.name == "gemini" else ["--"]
        run(agent.name, "mcp", "add", "hub", *separator, server, cwd=directory)


@pytest.mark.long
def test_a_headless_client_runs_writes_edits_and_calls_a_tool(agent, tmp_path):
    repo = new_repo(tmp_path / "the repo")
    agent.trust(repo)
    add_server(agent, repo)
    agent.model.steps = [
        agent.shell("echo sum $((40 + 2))"),
        agent.write_file(repo / "a.txt", "one\ntwo\n"),
        agent.edit_file(repo / "a.txt", "two", "three"),
        agent.mcp("hub", "shout", name="blue valve"),
        "Scripted goodbye.",
    ]
    assert "Scripted goodbye." in agent.run(repo, "Follow the script").stdout
    assert "Follow the script" in agent.model.saw(0)
    assert "sum 42" in agent.model.saw()
    assert "BLUE VALVE" in agent.model.saw()
    assert (repo / "a.txt").read_text() == "one\nthree\n"


@pytest.mark.parametrize(
    ("agent", "hooks_file"), [("claude", "settings.json"), ("codex", "hooks.json")], indirect=["agent"]
)
def test_a_terminal_ui_takes_a_prompt_and_runs_hooks(agent, hooks_file, tmp_path, tmux):
    hook = {"type": "command", "command": "echo from the hook"}
    write(agent.config_dir / hooks_file, json.dumps({"hooks": {"UserPromptSubmit": [{"hooks": [hook]}]}}))
    agent.model.steps = ["Scripted hello."]
    pane = agent.open_ui(tmux, new_repo(tmp_path / "the repo"))
    pane.say("Anyone there?")
    pane.wait_for("Scripted hello.")
    assert "Anyone there?" in agent.model.saw(0)
    assert "from the hook" in agent.model.saw(0)
