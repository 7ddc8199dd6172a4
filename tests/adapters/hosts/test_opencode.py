"""The real opencode, through the plugins that `connect` gives it."""

import json

import pytest
from support import recall
from support.hubs import APP, CI
from support.model import Tokens, tool
from support.shell import git, new_repo, wait_for, write

from hub_checks.adapters.hosts import records

BRIEF, RULES = f"# Brief for {APP}", "Done means verified"


@pytest.fixture
def checkout(hub, tmp_path):
    return hub.add_repo(APP, tmp_path / "the $code/infra")


@pytest.fixture
def claimed(hub, checkout):
    """A file that another session holds."""
    other = hub.session(CI, "other")
    other.start()
    other.run("claim", checkout / "README.md", "--why", "Rewording the title")
    return checkout / "README.md"


def open_folders(hub):
    return [session["folder"] for session in json.loads(hub.run("who", "--json").stdout)]


@pytest.mark.long
def test_a_session_is_briefed_guarded_served_and_counted(opencode, hub, checkout, claimed):
    draft = write(checkout / "draft.txt", "unsaved")
    hub.run("send", APP, "The blue valve is open.")
    clean = opencode.shell(f"git -C '{checkout}' clean -f")
    opencode.model.steps = [
        Tokens(100, 2000, 7),
        opencode.mcp("hub", "journal", text="Written through the tool."),
        opencode.edit_file(claimed, "# infra", "# edited"),
        opencode.write_file(checkout / "free.txt", "mine"),
        tool("task", description="Look", prompt="Look", subagent_type="general"),
        [clean, "The subagent is done."],
        clean,
        recall.failing_command(opencode),
    ]
    recall.write_notes(hub)
    hub.run("work", APP, "--here", "--host", "opencode", "--", *opencode.headless(recall.PROMPT))
    recall.check(opencode.model)
    saw, subagent_saw = opencode.model.saw(), opencode.model.saw(5)
    assert (saw.count(BRIEF), saw.count(RULES), saw.count("The blue valve is open.")) == (1, 1, 1)
    assert "Rewording the title" in saw
    assert "uncommitted work in" in saw
    assert BRIEF in subagent_saw
    assert "uncommitted work in" in subagent_saw
    assert draft.exists()
    assert git(checkout, "status", "--porcelain", "--ignored").split() == [
        "??",
        "draft.txt",
        "??",
        "free.txt",
    ]
    wait_for(lambda: hub.git("log", "-1", "--format=%s") == f"Session notes for {APP}")
    hub.wait_for_write_up()
    assert "Written through the tool" in hub.journal()
    assert open_folders(hub) == [CI]
    assert not (hub / ".local/logs/hooks.log").exists()
    rows = json.loads(hub.run("usage", "--json", code=3).stdout)
    [row] = [row for row in rows if row["host"] == "opencode"]
    assert row["unpriced"] == "no price for plain"
    count = len(opencode.model.requests)
    assert (row["input"], row["cached"], row["output"]) == (100 * count, 2000 * count, 7 * count)
    [counts] = opencode.home.glob(".local/share/opencode/agent-hub/*.jsonl")
    assert records.context_share("opencode", str(counts)) == 2107 / opencode.WINDOW


@pytest.mark.long
def test_the_terminal_ui_started_by_hand_goes_on_for_a_message(opencode, hub, checkout, claimed, tmux):
    hub.run("connect", "opencode", "--checkout", checkout)
    patch = f"*** Begin Patch\n*** Delete File: {claimed}\n*** End Patch"
    opencode.model.steps = [
        tool("apply_patch", patchText=patch),
        opencode.mcp("hub", "who"),
        opencode.shell(f"'{hub / 'bin/hub'}' claim mine.txt --why 'From its shell'"),
    ]

    def answer(_):
        # The message comes after the last tool call, so only the stop hook can hand it over.
        if len(opencode.model.requests) == 4:
            hub.run("send", APP, "The red valve is shut.")
        return opencode.model.next_step()

    opencode.model.answer = answer
    pane = opencode.open_ui(tmux, checkout, "--model=scripted/gpt-5")
    pane.say("Start the work")
    wait_for(lambda: len(opencode.model.requests) == 5)
    assert "The red valve is shut." in opencode.model.saw()
    assert "Rewording the title" in opencode.model.saw(1)
    assert claimed.exists()
    [own] = [row for row in json.loads(hub.run("who", "--json").stdout) if row["folder"] == APP]
    assert "From its shell" in (hub / ".git/hub/claims" / own["address"]).read_text()
    assert hub.doctor("-k", "host_is_ready")["host_is_ready[opencode]"]["status"] == "passed"
    pane.say("/exit")
    wait_for(lambda: hub.git("log", "-1", "--format=%s") == f"Session notes for {APP}")
    hub.wait_for_write_up()


@pytest.mark.long
def test_outside_any_hub_it_works_as_before(opencode, hub, tmp_path):
    hub.run("connect", "opencode")
    repo = new_repo(tmp_path / "elsewhere")
    opencode.model.steps = [opencode.write_file(repo / "a.txt", "line\n" * 100_000)]
    opencode.run(repo)
    assert (repo / "a.txt").exists()
    assert RULES not in opencode.model.saw()
    assert not (hub / ".git/hub/hooks-seen").exists()
    assert not (opencode.home / ".local/share/opencode/agent-hub").exists()


def test_a_server_of_the_same_name_stops_the_connecting(hub, home):
    write(home / ".config/opencode/opencode.jsonc", '{ // mine\n"mcp": {"hub": {"enabled": true,},},}')
    assert "has another mcp.hub" in hub.run("connect", "opencode", code=1).stderr
