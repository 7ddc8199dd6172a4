"""Each real client obeys the guard. Whatever ran anyway would touch only this test's own checkout."""

import json

import pytest
from support.hubs import APP
from support.shell import write


@pytest.mark.long
def test_a_denied_command_does_not_run(agent, hub, tmp_path):
    checkout = hub.add_repo(APP, tmp_path / "code/infra")
    hub.configure(guard__ask=["touch asked"])
    draft = write(checkout / "draft.txt", "unsaved")
    write(checkout / "tidy.sh", f"find '{checkout}' -type f -not -path '*/.git/*' -delete")
    agent.trust(checkout)
    commands = (f"git -C '{checkout}' clean -f", "touch asked", "sh tidy.sh", "touch allowed")
    agent.model.steps = [agent.shell(command) for command in commands]
    if agent.name == "codex":
        del agent.model.steps[2]  # Its login shell resets PATH.
    hub.run("work", APP, "--here", "--no-remote", "--host", agent.name, "--", *agent.headless("go"))
    assert "uncommitted work in draft.txt" in agent.model.saw()
    assert (draft.exists(), (checkout / "asked").exists(), (checkout / "allowed").exists()) == (
        True,
        False,
        True,
    )
    assert ("which is a checkout" in agent.model.saw()) == (agent.name != "codex")


@pytest.mark.long
@pytest.mark.parametrize("name", ["claude", "gemini", "copilot", "opencode"])
def test_a_clients_own_tools_do_not_show_a_credential_file(request, name, hub, tmp_path):
    agent, checkout = request.getfixturevalue(name), hub.add_repo(APP, tmp_path / "code/infra")
    write(checkout / ".gitignore", ".env\n")
    write(checkout / ".env", "SHOP_TOKEN=made-up-value\n")
    agent.trust(checkout)
    agent.model.steps = [
        agent.read_file(write(checkout / "api.key", "made-up-value")),
        agent.search("_TOKEN", checkout, ".env*"),
        agent.search("_TOKEN", checkout),
        agent.read_file(write(checkout / "notes.txt", "An ordinary file")),
        agent.shell(f"'{hub / 'bin/secret'}' --keys .env"),
    ]
    # Claude Code offers its search tool only when asked to.
    extra = ["--allowedTools", "Grep"] if name == "claude" else []
    hub.run("work", APP, "--here", "--no-remote", "--host", name, "--", *agent.headless("go"), *extra)
    saw = agent.model.saw()
    assert [f"{file} into the transcript" in saw for file in ("api.key", ".env")] == [True, True]
    assert [part in saw for part in ("--keys", "An ordinary file", "SHOP_TOKEN=***")] == [True] * 3
    assert "made-up-value" not in saw


@pytest.mark.long
def test_under_the_away_rules_another_servers_tool_is_held(agent, hub, tmp_path, monkeypatch):
    """The other server is the hub's own again, under a second name."""
    checkout = hub.add_repo(APP, tmp_path / "code/infra")
    hub.run("connect", agent.name, "--checkout", checkout)
    agent.trust(checkout)
    server = {"command": str(hub / "bin/hub"), "args": ["mcp"]}
    if agent.name == "codex":
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in server.items())
        path = agent.config_dir / "config.toml"
        write(path, f"{path.read_text()}\n[mcp_servers.chat]\n{lines}")
    else:
        name = {"claude": ".claude.json", "gemini": "settings.json", "copilot": "mcp-config.json"}[agent.name]
        settings = json.loads((agent.config_dir / name).read_text())
        settings.setdefault("mcpServers", {})["chat"] = server
        write(agent.config_dir / name, json.dumps(settings))
    monkeypatch.setenv("AGENT_BYPASS", "1")
    agent.model.steps = [agent.mcp(name, "journal", text=f"Through {name}.") for name in ("chat", "hub")]
    agent.run(checkout)
    assert "queued as a-" in agent.model.saw()
    assert ("Through chat." in hub.journal(), "Through hub." in hub.journal()) == (False, True)
