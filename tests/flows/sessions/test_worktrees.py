"""A linked worktree of the hub, as `claude --worktree` makes one."""

import json

import pytest
from support.hubs import APP, CI, Hub
from support.shell import commit, git, run, write

LEAK = "DB_PASSWORD=" + "Xk9mQ2" + "vL7pRt4z\n"


@pytest.fixture(params=["inside", "beside"])
def linked(hub, tmp_path, request):
    root = hub / ".claude/worktrees/try" if request.param == "inside" else tmp_path / "try"
    hub.git("worktree", "add", "-b", "try", root)
    return Hub(root)


@pytest.mark.long(but_first=True)
def test_commands_write_to_the_clone_so_their_notes_sync_and_outlast_the_worktree(hub, remote, linked):
    linked.run("journal", APP, "Tried the blue valve.")
    linked.run("remember", APP, "valve", "The valve turns left.")
    linked.run("remind", APP, "tomorrow", "Check the valve.")
    run(linked / "bin/journal", ".", "From the folder.", cwd=linked / CI)
    assert linked.git("status", "--porcelain", "--ignored", "--", ":!.hub") == ""
    linked.sync()
    hub.git("worktree", "remove", "--force", linked.root)
    for text in ("Tried the blue valve.", "The valve turns left.", "Check the valve.", "From the folder."):
        assert git(remote, "grep", "-F", text, "main")
    assert "From the folder." in hub.context(CI)


def test_a_session_there_belongs_to_the_clone_and_to_its_folder(hub, linked):
    hub.configure(private=[CI])
    hub.set_state(APP, open=["not committed yet"])
    hub.set_state(CI, broken=["hush"])
    session = linked.session()
    session.env["CLAUDE_PROJECT_DIR"] = linked / APP
    brief = session.start()
    assert ("not committed yet" in brief, "hush" in brief) == (True, False)
    assert f"notes are in {hub.root}" in brief
    assert [row["folder"] for row in json.loads(hub.run("who", "--json").stdout)] == [APP]


def test_other_hosts_find_the_hub_from_there(hub, linked, home):
    hub.run("connect", "codex")
    hub.set_state(APP, open=["not committed yet"])
    payload = json.dumps({"session_id": "one", "cwd": str(linked / APP), "source": "startup"})
    router = home / ".local/share/agent-hub/route"
    assert (
        "not committed yet"
        in run("sh", router, "codex", "SessionStart", cwd=linked / APP, stdin=payload).stdout
    )


@pytest.mark.long(but_first=True)
def test_notes_edited_there_are_named_until_they_are_merged(hub, remote, linked):
    write(linked / APP / "plan.md", "The plan.\n")
    hub.sync(None)
    assert f"{APP}/plan.md" in hub.run("status").stdout
    commit(linked.root)
    hub.sync(None)
    assert f"{APP}/plan.md" in hub.run("status").stdout
    hub.git("merge", "--no-edit", "try")
    hub.sync()
    assert "plan.md" not in hub.run("status").stdout


@pytest.mark.long
def test_the_gates_judge_the_worktrees_own_branch(hub, linked):
    commit(linked.root, files={f"{APP}/note.md": LEAK})
    assert "note.md" in linked.run("gates", code=1).stdout
    hub.run("gates")
