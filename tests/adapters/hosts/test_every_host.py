"""Each real client on the hub, through the wiring that `connect` and `work` give it."""

import json
import re
import shlex
import time

import pytest
from support import recall
from support.hubs import APP, CI, Hub
from support.pane import Pane
from support.shell import git, new_repo, wait_for, write

BRIEF, RULES = f"# Brief for {APP}", "Done means verified"


@pytest.fixture
def checkout(hub, tmp_path):
    return hub.add_repo(APP, tmp_path / "the $code/infra")


def follow_script(agent, hub, directory, start, more=()):
    """Another session holds README.md, and writes to this one while it works."""
    other = hub.session(CI, "other")
    other.start()
    other.run("claim", directory / "README.md", "--why", "Rewording the title")
    hub.run("send", APP, "The blue valve is open.")
    agent.trust(directory)
    agent.model.steps = [
        agent.mcp("hub", "journal", text="Written through the tool."),
        agent.edit_file(directory / "README.md", "# infra", "# edited"),
        *more,
        "Scripted goodbye.",
    ]
    result = start()
    saw = agent.model.saw()
    assert (saw.count(BRIEF), saw.count(RULES), saw.count("The blue valve is open.")) == (1, 1, 1)
    assert re.search(rf"{APP}.*\n+Written through the tool", hub.journal())
    assert "Rewording the title" in saw
    assert git(directory, "status", "--porcelain", "--ignored") == ""
    wait_for(lambda: hub.git("log", "-1", "--format=%s") == f"Session notes for {APP}")
    hub.wait_for_write_up()
    assert [each["folder"] for each in json.loads(hub.run("who", "--json").stdout)] == [CI]
    assert not (hub / ".local/logs/hooks.log").exists()
    return result


def work(hub, agent, folder=APP, *args):
    return hub.run(
        "work", folder, "--here", "--no-remote", "--host", agent.name, "--", *(args or agent.headless("go"))
    )


@pytest.mark.long(but_first=True)
def test_started_by_work(agent, hub, checkout):
    if agent.name in ("claude", "copilot"):
        # Then Claude Code has two sources of hooks, and Copilot can see the hub's own as well.
        hub.run("connect", "claude")
        agent.trust(hub.root)
    recall.write_notes(hub)
    more = [
        agent.write_file(checkout / "free.txt", "mine"),
        recall.failing_command(agent),
        agent.shell("rm free.txt"),
    ]
    prompt = agent.headless(recall.PROMPT)
    result = follow_script(agent, hub, checkout, lambda: work(hub, agent, APP, *prompt), more)
    recall.check(agent.model)
    assert ("bin/hub disconnect" in result.stderr) == (agent.name != "claude")
    assert "clamp" not in result.stderr
    assert hub.doctor("-k", "host_is_ready")[f"host_is_ready[{agent.name}]"]["status"] == "passed"


@pytest.mark.long
def test_started_by_hand_in_a_worktree_of_a_tied_checkout(agent, hub, checkout, tmp_path):
    hub.run("connect", agent.name, "--checkout", checkout)
    worktree = tmp_path / "it's a [worktree]"
    git(checkout, "worktree", "add", "-b", "side", worktree)
    follow_script(agent, hub, worktree, lambda: agent.run(worktree))
    assert git(checkout, "status", "--porcelain", "--ignored") == ""


@pytest.mark.long(but_first=True)
def test_outside_any_hub_a_connected_client_works_as_before(agent, hub, tmp_path):
    hub.run("connect", agent.name)
    repo = new_repo(tmp_path / "elsewhere")
    agent.trust(repo)
    agent.model.steps = [agent.write_file(repo / "a.txt", "line\n" * 20_000)]
    result = agent.run(repo)
    assert (repo / "a.txt").exists()
    assert RULES not in agent.model.saw()
    assert not re.search(r"(?i)mcp.*(fail|issue|error)|hook.*(fail|error)", result.stdout + result.stderr)
    assert not (hub / ".git/hub/hooks-seen").exists()


@pytest.mark.long
def test_codex_uses_the_hub_from_its_sandbox_and_is_stopped_and_written_up(codex, hub, checkout, tmp_path):
    other = hub.session(CI, "other")
    other.start()
    codex.trust(checkout)
    # The sandbox keeps a checkout's .git read-only.
    write(codex.config_dir / "rules/own.rules", 'prefix_rule(pattern=["git", "commit"], decision="allow")')
    codex.model.steps = [
        codex.shell(f"touch {tmp_path}/escaped"),
        # No rule matches a command with a variable in it, so these stay in the sandbox.
        codex.shell(f'"$AGENT_HUB/bin/journal" {APP} "From the sandbox."'),
        codex.shell(f'"$AGENT_HUB/bin/hub" send {CI} "Sent from the sandbox."'),
        codex.shell('"$AGENT_HUB/bin/hub" claim README.md'),
        codex.shell('"$AGENT_HUB/bin/hub" claim; "$AGENT_HUB/bin/hub" who'),
        codex.shell("git commit --allow-empty -m 'Deploy build 42'"),
        "Done.",
    ]
    work(hub, codex)
    saw = codex.model.saw()
    assert not (tmp_path / "escaped").exists()
    assert re.search(rf"claude-\w+  {CI}", saw)
    assert re.search(rf"codex-\w+ \(you\)  {APP}", saw)
    assert re.search(r"README\.md.*codex-|codex-.*README\.md", saw)
    assert "Deploy build 42) newer than" in saw
    assert re.search(r"(?s)codex-\w+.*Sent from the sandbox", other.prompt())
    wait_for(lambda: "Session ended · codex " in hub.journal())
    hub.wait_for_write_up()
    assert all(words in hub.journal() for words in ("From the sandbox.", "Deploy build 42"))


@pytest.mark.long
def test_codex_started_by_hand_at_the_root_may_run_the_hubs_commands(codex, hub, tmp_path):
    # Codex matches no rule to a program whose name is quoted.
    hub = Hub(hub.root.rename(tmp_path / "hub"))
    hub.run("connect", "codex")
    codex.trust(hub.root)
    codex.model.steps = [
        codex.shell(f"bin/hub send {CI} 'By a relative rule.'"),
        codex.shell(f"{shlex.quote(str(hub / 'bin/hub'))} send {CI} 'By an absolute rule.'"),
    ]
    codex.run(hub.root)
    assert codex.model.saw().count(RULES) == 1
    other = hub.session(CI, "other")
    told = other.start() + other.prompt()
    assert "By a relative rule." in told
    assert "By an absolute rule." in told
    hub.wait_for_write_up()


@pytest.mark.long
def test_work_opens_the_codex_ui_and_the_doctor_waits_for_the_review(codex, hub, checkout, tmux):
    hub.configure(agent__host="codex")
    hub.run("connect", "codex")
    assert "have not been reviewed" in hub.doctor("-k", "host_is_ready")["host_is_ready[codex]"]["detail"]
    codex.model.steps = ["Scripted hello."] * 2
    options = ["--here", "--effort", "high", "--model", "gpt-5.5", "--prompt=--say 'hi'"]
    pane = Pane.start(tmux, hub.root, hub / "bin/work", APP, *options)
    pane.wait_for("Trust this folder?")
    wait_for(lambda: pane.press("Enter") or time.sleep(0.5) or "Trust this folder?" not in pane.screen())
    pane.trust_hooks()
    pane.wait_for("Scripted hello.")
    assert (codex.model.saw(0).count(BRIEF), "--say 'hi'" in codex.model.saw(0)) == (1, True)
    assert codex.model.requests[0]["reasoning"]["effort"] == "high"
    pane.say("/quit")
    wait_for(lambda: not list((hub / ".git/hub/sessions").glob("*.live")))
    hub.wait_for_write_up()
    before = (codex.config_dir / "config.toml").read_text()
    hub.run("disconnect", "codex")
    after = (codex.config_dir / "config.toml").read_text()
    assert ("mcp_servers" in after, after.count("trusted_hash")) == (False, before.count("trusted_hash"))


@pytest.mark.long
def test_only_the_harmless_tools_and_commands_need_no_approval(agent, hub, checkout):
    """With no terminal, each client refuses what it would have asked about."""
    agent.trust(checkout)
    agent.model.steps = [
        agent.mcp("hub", "journal", text="By the tool."),
        agent.mcp("hub", "order", action="show", id="o-listed"),
        agent.mcp("hub", "order_new", title="Unasked", why="None", checks=["true"], bounds="None"),
        agent.mcp("hub", "order_run", action="verify", id="o-unlisted"),
        agent.shell(f"{shlex.quote(str(hub / 'bin/journal'))} {APP} 'By the command.'"),
        agent.shell(f"{shlex.quote(str(hub / 'bin/hub'))} new projects/unasked"),
    ]
    work(hub, agent, APP, *(agent.headless("go") if agent.name == "codex" else ["-p", "go", *agent.ui_args]))
    hub.wait_for_write_up()
    assert "By the tool." in hub.journal()
    assert "By the command." in hub.journal(), agent.model.saw()[-1500:]
    assert "no order o-listed" in agent.model.saw()
    assert "no order o-unlisted" not in agent.model.saw()
    assert hub.run("order", "list").stdout == "No orders.\n"
    # Codex's sandbox lets any command write the hub.
    assert (hub / "projects/unasked").exists() == (agent.name == "codex")
