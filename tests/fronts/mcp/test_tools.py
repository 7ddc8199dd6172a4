import json
import re

import pytest
from support.hubs import APP, CI
from support.secrets import token
from support.shell import git, new_repo, replace, wait_for, write


def test_the_definitions_are_small_and_plain(tools):
    listed = tools.listed()
    text = json.dumps([each.model_dump(by_alias=True, exclude_none=True) for each in listed], separators=",:")
    assert len(text) + len(tools.client.instructions) < 6000
    assert not re.search(r"\$ref|\$defs|anyOf|oneOf", text)
    assert {each.name for each in listed if each.annotations} == {"brief", "search", "who"}
    assert all(each.name in tools.client.instructions for each in listed)


def test_notes_go_to_the_callers_folder_masked_and_are_found(hub, tools):
    hub.session(APP).start()
    replies = [
        tools("journal", text=f"Opened the blue valve with {token()}"),
        tools("set_state", section="live", add=[f"Pump runs on {token()}"], items=[], folder=None),
        tools("remember", name="Pipe size", fact=f"Pipes are wide: {token()}", rests_on=["STATE.md"]),
    ]
    assert all(APP in reply and "Masked 1 secret" in reply for reply in replies)
    brief = tools("brief")
    assert all(words in brief for words in ("blue valve", "Pump runs", "Pipes are wide"))
    assert "RECHECK" not in brief
    assert f"{APP}/memory/pipe-size.md:" in tools("search", query="pipes")
    assert tools("search", query="pipes", folder=CI) == "No match."
    assert not any(token() in path.read_text() for path in hub.root.glob("[jp]*/**/*.md"))
    assert "has 0 item" in tools("set_state", section="Live", items=[])


def test_a_session_hears_of_others_writes_and_not_of_its_own(hub, tools, stranger):
    own, other = hub.session(None, "own"), hub.session(CI, "other", pid=stranger)
    own.start(), other.start()
    tools("journal", text="my entry")
    tools("set_state", folder=APP, section="Open", add=["my item"])
    assert own.prompt() == ""
    assert "my item" in other.prompt()
    other.run("state", APP, "Open", "--add", "their item")
    tools("set_state", folder=APP, section="Open", add=["my second"], remove=["my item"])
    news = own.prompt()
    assert "their item" in news
    assert "(1 new, 0 removed)" in news


@pytest.mark.long(but_first=True)
@pytest.mark.parametrize("is_known", [True, False])
def test_a_private_folder_is_hidden_whatever_the_server_inherited(hub, connect, is_known, stranger):
    hub.set_state(CI, broken=["hush alarm"])
    hub.session(CI, "private", pid=stranger).start()
    if is_known:
        hub.session(APP).start()
    tools = connect(AGENT_HUB=str(hub.root), AGENT_FOLDER=CI, CLAUDE_CODE_SESSION_ID="private")
    assert "hush" in tools("search", query="alarm")
    hub.configure(private=[CI])
    assert tools("search", query="alarm") == "No match."
    assert "hush" not in tools("brief", folder="hub")
    assert CI not in tools("who") + tools.refusal("brief", folder="ops/ci-c")
    assert CI not in tools.refusal("send", to="ops/ci-c", text="x")
    for name, arguments in {
        "brief": {},
        "search": {"query": "alarm"},
        "journal": {"text": "x"},
        "set_state": {"section": "Live", "add": ["x"]},
        "remember": {"name": "x", "fact": "x"},
    }.items():
        assert "private" in tools.refusal(name, folder=CI, **arguments)
    assert "private" in tools.refusal("send", to=CI, text="x")
    assert "private" in tools.refusal("claim", paths=[CI])
    # Codex names the session in each call.
    assert "hush" in tools("search", query="alarm", meta={"sessionId": "private"})
    assert tools("search", query="alarm", meta={"sessionId": "unheard-of"}) == "No match."


def test_no_input_reaches_outside_the_hub(hub, tools, tmp_path):
    outside = new_repo(tmp_path / "outside")
    note = write(outside / "STATE.md", "## Live\n- theirs\n")
    hub.session(APP).start()
    (hub / "projects/link").symlink_to(outside)
    (hub / APP / "memory/linked.md").symlink_to(note)
    (hub / CI / "STATE.md").unlink()
    (hub / CI / "STATE.md").symlink_to(note)
    for folder in (str(outside), "../outside", "projects/link", "a\0b", CI):
        tools.refusal("set_state", folder=folder, section="Live", items=[])
    tools.refusal("brief", folder="link")
    for name in ("../../x", "/tmp/x", ".hidden", "MEMORY", "CLAUDE.md", "linked", token()):
        assert token() not in tools.refusal("remember", name=name, fact="x", replace=True)
    for path in (str(note), "../outside/STATE.md", "~/x", "projects/link/STATE.md", "a\0b"):
        tools.refusal("remember", name="x", fact="x", rests_on=[path])
    for path in (str(note), "../outside/STATE.md", "projects/link/STATE.md", "a\0b"):
        assert "outside the hub" in tools.refusal("claim", paths=[path])
    assert note.read_text() == "## Live\n- theirs\n"


def test_claims_hold_in_a_checkout_and_its_worktrees(hub, tools, tmp_path, stranger):
    repo = hub.add_repo(APP, tmp_path / "infra")
    git(repo, "worktree", "add", tmp_path / "tree")
    hub.session(APP).start(cwd=str(repo), env={"CLAUDE_PROJECT_DIR": repo})
    hub.session(APP, "two", pid=stranger).start()
    assert "acme/infra:db.sql" in tools("claim", paths=["db.sql"], why="splitting users")
    rival = {"paths": [str(tmp_path / "tree/db.sql")], "meta": {"sessionId": "two"}}
    assert "splitting users" in tools.refusal("claim", **rival)
    assert "Released 1" in tools("claim", mode="release")
    assert "Claimed" in tools("claim", **rival)


def test_a_message_is_read_once_and_answered(hub, tools, stranger):
    hub.session(APP).start()
    other = hub.session(CI, "other", pid=stranger)
    other.start()
    assert re.search(rf"\(you\)  {APP}", tools("who"))
    message = json.loads(other.run("send", APP, "Rebase first", "--json").stdout)["id"]
    assert "> Rebase first" in tools("inbox")
    assert tools("inbox") == "No new messages."
    assert "delivered" in tools("inbox", show="earlier")
    assert "Queued" in tools("send", to=message, text="Done")
    assert "> Done" in other.prompt()


def test_bad_input_gets_one_line(hub, tools):
    assert "no tool" in tools.refusal("nothing")
    assert "`query`" in tools.refusal("search")
    assert "unknown field" in tools.refusal("who", colour="red")
    assert "$.limit" in tools.refusal("search", query="x", limit=0)
    assert "YYYY-MM-DD" in tools.refusal("search", query="x", since="May")
    assert "$.text" in tools.refusal("journal", text="x" * 100_000)
    assert "at most" in tools.refusal("set_state", folder=APP, section="Live", add=["x" * 2000])
    assert "name a folder" in tools.refusal("set_state", section="Live", add=["x"])
    assert "either" in tools.refusal("set_state", folder=APP, section="Live")
    hub.session(APP).start()
    replace(hub / "hub.yml", "format: 1", "format: 2")
    assert "newer" in tools.refusal("set_state", folder=APP, section="Live", add=["x"])
    assert "newer" in tools.refusal("remember", name="x", fact="x")


@pytest.mark.long
def test_search_by_meaning_follows_new_notes_and_each_callers_scope(hub, tools, stranger):
    pytest.importorskip("onnxruntime")
    hub.configure(brain__meaning="auto", private=[CI])
    write(hub / CI / "sms.md", "The customer chose to stop sending text messages to phones.")
    hub.run("setup")
    hub.run("brain", "index")
    hub.session(CI, "private", pid=stranger).start()
    assert "sms.md" in tools("search", query="client SMS decision", meta={"sessionId": "private"})
    assert "sms.md" not in tools("search", query="client SMS decision")
    write(hub / "notes/food.md", "Lunch is pizza on Fridays.")
    assert "food.md" in tools("search", query="pizza")
    wait_for(lambda: "food.md" in tools("search", query="what do we eat"))
