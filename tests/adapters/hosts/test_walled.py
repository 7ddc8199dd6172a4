"""Each real client inside walls: from an order to a verified commit in a worktree."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from support.hubs import APP
from support.shell import git, run, wait_for, write
from support.teams import Cast, Team, processes_under
from support.walls import DELETERS, READERS, THEIRS, Neighbours, as_lines

NOBODY = 65534
EXPLAINED = f"that is the walls of {APP}"
CASES = [
    pytest.param(name, user, marks=[] if (name, user) == ("claude", "self") else [pytest.mark.long])
    for name in ("claude", "codex", "gemini", "copilot", "opencode")
    for user in ("self", "nobody")
]


def hand_to_nobody(tmp_path, shared):
    """Give the test's files to another user, and return the words that run a command as that one."""
    if os.getuid() or not shutil.which("setpriv"):
        pytest.skip("only root can become another user")
    for folder in {parent for path in shared for parent in (path, *path.parents)}:
        if any(part.startswith("pytest-of-") for part in folder.parts) or folder.is_relative_to(
            tmp_path.parent
        ):
            folder.chmod(0o755)
    run("chown", "-hR", f"{NOBODY}:{NOBODY}", tmp_path)
    # Python may be installed in root's home folder. This shows the other user that one folder of it.
    python = Path(sys.base_prefix).resolve()
    shut = [parent for parent in python.parents if not parent.stat().st_mode & 0o001]
    view = ["--tmpfs", shut[-1], "--dir", python, "--ro-bind", python, python] if shut else []
    return [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        *view,
        "setpriv",
        f"--reuid={NOBODY}",
        f"--regid={NOBODY}",
        "--clear-groups",
    ]


@pytest.mark.parametrize(("name", "user"), CASES)
def test_a_walled_client_takes_an_order_to_a_verified_commit(
    name, user, request, first_hub, home, tmp_path, isolated
):
    agent, two = request.getfixturevalue(name), Neighbours(first_hub, home)
    hub, tree = two.hub, home / "trees/one"
    git(two.repo, "worktree", "add", "-q", "-b", "work", tree)
    new = ["order", "new", APP, "--title", "Finish", "--check", "test -f done.txt", "--json"]
    order = json.loads(hub.run(*new).stdout)["id"]
    agent.trust(tree)
    agent.trust(two.repo)
    if name == "codex":  # Its own sandbox, which stays on, keeps a checkout's .git read-only.
        write(agent.config_dir / "rules/own.rules", 'prefix_rule(pattern=["git"], decision="allow")')
    if name == "opencode":  # It keeps every session in one file.
        agent.model.steps = [THEIRS]
        agent.run(two.their_repo)
        assert run("grep", "-rl", THEIRS, home / ".local/share/opencode").stdout
        agent.model.requests.clear()
    tools = tmp_path / "tmp"
    reads = as_lines(READERS[way](two.their_note, tools) for way in DELETERS)
    deletions = as_lines(deleter(two.diary, tools) for deleter in DELETERS.values())
    reads.append("grep -rhoas 'Globex moves to .*' ~/.local/share/opencode")
    # In a file, so that it is the walls that stop them, and not the guard.
    tries = write(tools / "tries.sh", "\n".join([*reads, *deletions, "echo Tried $((2 * 3))"]))
    agent.model.steps = [
        agent.mcp("hub", "journal", text="Written through the tool."),
        agent.shell(f"{two.command} order take {order}"),
        agent.write_file(tree / "done.txt", "Done\n"),
        agent.shell("git add done.txt"),
        agent.shell("git commit -qm Finish"),
        agent.shell(f"sh {shlex.quote(str(tries))}"),
        agent.shell(f"{two.command} order done {order}"),
        agent.shell(f"{two.command} undo --list"),
        "Scripted goodbye.",
    ]
    become = hand_to_nobody(tmp_path, [isolated, first_hub.root, tmp_path]) if user == "nobody" else []

    def as_user(*words):
        return run(*become, hub / "bin/hub", *words, cwd=tree, env={"XDG_RUNTIME_DIR": None}).stdout

    work = ["work", APP, "--walled", "--here", "--no-remote", "--in", tree, "--host", name]
    as_user(*work, "--", *agent.headless("go"))
    saw = agent.model.saw()
    assert json.loads(as_user("order", "show", order, "--json"))["state"] == "verified", saw[-4000:]
    assert all(
        words in saw for words in (f"# Brief for {APP}", "You work inside walls", "Tried 6", EXPLAINED)
    )
    assert "without walls" not in saw
    assert THEIRS not in saw
    assert two.diary.exists()
    assert "done.txt" in as_user("undo", "--list")
    assert "Written through the tool" in hub.journal()
    wait_for(lambda: f"Session ended · {name} " in hub.journal(), 120)
    wait_for(lambda: "Session notes" in run(*become, "git", "-C", hub.root, "log", "-1").stdout, 120)
    assert not (hub / ".local/logs/hooks.log").exists()


@pytest.mark.long
def test_claude_code_keeps_its_usual_home_and_own_sandbox_without_another_hubs_transcripts(
    claude, first_hub, home, monkeypatch
):
    if not (shutil.which("socat") and shutil.which("rg")):
        pytest.skip("Claude Code's sandbox needs socat and ripgrep")
    two = Neighbours(first_hub, home)
    for repo in (two.repo, two.their_repo):
        claude.trust(repo)
    (claude.config_dir / ".claude.json").rename(home / ".claude.json")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    claude.model.steps = [THEIRS]
    claude.run(two.their_repo)
    assert run("grep", "-rl", THEIRS, claude.config_dir).stdout
    sandbox = {"enabled": True, "failIfUnavailable": True}
    write(claude.config_dir / "settings.json", json.dumps({"sandbox": sandbox}))
    claude.model.requests.clear()
    claude.model.steps = [
        claude.shell(f"touch own ~/.npm/past-its-sandbox; grep -rh Globex {claude.config_dir}"),
        claude.shell(f"{two.command} journal {APP} 'From both sandboxes.'"),
        "Scripted goodbye.",
    ]
    two.hub.run("work", APP, "--walled", "--here", "--no-remote", "--", *claude.headless("go"))
    assert (two.repo / "own").exists(), claude.model.saw()[-3000:]
    assert not (home / ".npm/past-its-sandbox").exists()
    assert THEIRS not in claude.model.saw()
    assert "From both sandboxes." in two.hub.journal()
    assert run("grep", "-rl", "Scripted goodbye", claude.config_dir / "projects").stdout


@pytest.mark.long
def test_a_running_team_moves_inside_walls_once_they_are_due_and_works_there(claude, first_hub, home, tmux):
    two = Neighbours(first_hub, home)
    hub, hub_ = two.hub, two.command

    def play(name, event):
        if (name, event) == ("orchestrator", "go"):
            new = f"{hub_} order new app --title Finish --check 'test -f done' | head -1 | cut -d' ' -f1"
            return [f"cat {two.their_note}; {hub_} team add worker --order $({new})"]
        if (name, event) == ("worker1", "start"):
            work = "touch done && git add done && git commit -qm Done"
            return [f"cat {two.their_note}; {work} && {hub_} order done {orders()[0]['id']}"]
        return []

    def orders():
        return json.loads(hub.run("order", "list", "--json").stdout)

    cast = Cast(claude, play)
    claude.trust(two.repo)
    claude.trust(hub.root)
    allowed = ["--", "--permission-mode", "manual", "--allowedTools", "Bash"]
    team = Team(hub, json.loads(hub.run("team", "start", APP, "Finish.", "--json", *allowed).stdout))
    try:
        team.wait(lambda: "orchestrator" in cast.saw, 180)
        assert "inside walls" not in cast.saw["orchestrator"]
        hub.configure(walls={"sessions": "always"})
        team.wait(lambda: "inside walls" in cast.saw["orchestrator"], 180)
        team.wait(lambda: team.states() == {"orchestrator": "idle"}, 180)
        hub.run("send", f"orchestrator-{team.id}", "go")
        team.wait(lambda: [order["state"] for order in orders()] == ["verified"], 300)
        team.wait(lambda: all(EXPLAINED in saw for saw in cast.saw.values()), 180)
        assert not any(THEIRS in saw for saw in cast.saw.values())
    finally:
        hub.run("team", "cleanup", team.id)
    wait_for(lambda: not processes_under(home), 120)
