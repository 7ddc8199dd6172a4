import json

from support.hubs import APP


def test_claude_code_calls_a_tool_as_its_own_session(hub, claude):
    hub.configure(private=[APP])
    servers = json.dumps({"mcpServers": {"hub": {"command": str(hub / "bin/hub"), "args": ["mcp"]}}})
    claude.trust(hub.root)
    claude.model.steps = [
        claude.mcp("hub", "set_state", folder=APP, section="Live", add=["Blue valve"]),
        "Bye",
    ]
    claude.run(hub.root, "go", "--mcp-config", servers, "--allowedTools", "mcp__hub")
    assert "Live has 1 item" in claude.model.saw()
    assert "- Blue valve" in (hub / APP / "STATE.md").read_text()
    assert (hub / ".git/hub/hooks-seen/claude.tool_server").exists()
