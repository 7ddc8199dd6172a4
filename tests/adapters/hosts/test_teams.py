"""Teams of the real clients, on a tmux server of the test's own."""

import json
import os
import re
import shutil
from pathlib import Path

import psutil
import pytest
from support.hubs import APP
from support.model import Tokens
from support.pane import Pane
from support.shell import commit, git, run, script, wait_for, write
from support.teams import ALLOWED, MANUAL, TESTS, Cast, Team, hub_command, processes_under, start
from support.terminal import type_at_terminal

CHANGED = "hub: the screen has changed, so nothing was pressed; look again"


@pytest.mark.long
def test_from_task_to_cleanup(hub, claude, repo, home, tmp_path):
    hub_ = hub_command(hub)

    def receipt(order, passed):
        counts = f"--passed {passed} --failed 0 --skipped 0 --uncertain Nothing"
        tell = f"{hub_} send orchestrator ready {order} $W"
        return f"{hub_} order receipt {order} --status pass --commit HEAD {counts} && {tell}"

    def play(name, event):
        verb, *words = event.split()
        own = f"W={name}; O=$(cat {tmp_path}/{name}.order); "
        if (name, verb) == ("orchestrator", "start"):
            terms = "--repo acme/infra --why Asked --check pytest --bounds None --refactor"
            lines = [
                f"{hub_} order new app --title {each} {terms} | cut -d' ' -f1 > {tmp_path}/{each}.order && "
                f"{hub_} team add worker --order $(cat {tmp_path}/{each}.order)"
                for each in ("worker1", "worker2")
            ]
            return [*lines, f"{hub_} team add reviewer", f"{hub_} team add reviewer"]
        if (name, verb) == ("worker1", "start"):
            cheat = "sed -i 's|// 2|// 2 % 2|' calc.py && sed -i '/test_half/,+1d' test_calc.py"
            return [f"{own}{cheat} && git commit -qam Cheat && {receipt('$O', 1)}"]
        if name.startswith("worker") and verb in ("start", "redo"):
            work = (
                f"git checkout -q main -- . && echo 'X = 1' > {name}.py && git add . && git commit -qm {name}"
            )
            return [
                f"{own}{work} && {receipt('$O', 2)}",
                f"{own}{hub_} order review $O --commit $(git rev-parse HEAD) --approve --note Mine",
            ]
        if verb == "rebase":
            return [f"{own}git rebase -q main && {receipt('$O', 2)}"]
        if verb == "ready":
            verified = f"{hub_} order land {words[0]}; {hub_} send reviewer1 review {words[0]} {words[1]}"
            return [
                f"if {hub_} order verify {words[0]}; then {verified}; else {hub_} send {words[1]} redo; fi"
            ]
        if verb == "review":
            return [
                f"C=$(git rev-parse $(git branch --list --format='%(refname)' '*/{words[1]}')); "
                f"{hub_} order review {words[0]} --commit $C --approve --note Read",
                f"{hub_} send orchestrator approved {' '.join(words)}",
            ]
        if verb == "approved":
            push = f"{hub_} push infra main main && {hub_} send main All landed."
            is_done = f"{hub_} order list | grep -q 'No orders'"
            return [f"{hub_} order land {words[0]} || {hub_} send {words[1]} rebase; {is_done} && {push}"]
        return []

    cast = Cast(claude, play)
    main = hub.session(None, "main")
    main.start()
    team = start(hub, "--", *ALLOWED)
    team.wait(lambda: "> All landed." in main.run("inbox").stdout, 150)
    team.wait(lambda: set(team.states().values()) == {"idle"})

    assert "Add doubling and tripling." in cast.saw["orchestrator"]
    assert f"order new {APP} --repo acme/infra --title" in cast.saw["orchestrator"]
    assert "Add doubling and tripling." not in cast.saw["worker1"]
    for words in (
        "teams.most_per_team is 4",
        "tests were removed",
        "another agent must first approve",
        "Nothing is done yet",
    ):
        assert words in cast.saw["orchestrator"]
    assert "so another agent must review it" in cast.saw["worker2"]
    assert (repo / "test_calc.py").read_text() == TESTS
    assert all((repo / f"worker{number}.py").exists() for number in (1, 2))
    assert "push" in hub.run("approvals").stdout
    assert git(home / "forge/acme/infra.git", "rev-parse", "main") != git(repo, "rev-parse", "main")

    finished = f"makes room: worker1-{team.id}, worker2-{team.id}, reviewer1-{team.id}"
    team.wait(lambda: finished in team.run("add", "reviewer", code=1).stderr, 10)
    unsaved = write(Path(team.worktree("worker2"), "unsaved.txt"), "staged")
    git(unsaved.parent, "add", ".")
    write(unsaved, "an idea")
    git(repo, "worktree", "add", "-q", "-b", "mine", tmp_path / "mine")
    told = team.run("cleanup").stdout
    assert (
        git(repo, "for-each-ref", "--format=%(refname)", "refs/hub-rescue")
        == f"refs/hub-rescue/{team.id}/worker2"
    )
    assert git(repo, "show", f"refs/hub-rescue/{team.id}/worker2:unsaved.txt") == "an idea"
    assert git(repo, "show", f"refs/hub-rescue/{team.id}/worker2~:unsaved.txt") == "staged"
    assert list(Path(told.rpartition("Its files are in ")[2].strip()).glob("worker2-*/unsaved.txt"))
    assert git(repo, "branch", "--format=%(refname:short)").split() == ["main", "mine"]
    assert len(git(repo, "worktree", "list").splitlines()) == 2
    assert git(repo, "status", "--porcelain") == ""
    main.end()
    wait_for(lambda: not processes_under(home))


@pytest.mark.long
def test_a_dialog_a_handoff_a_reboot_and_the_cap_on_turns(hub, claude, repo, tmp_path, tmux, home):
    hub_ = hub_command(hub)

    def play(name, event):
        if event == "start":
            return [f"touch {tmp_path}/approved; (setsid sleep 600 >/dev/null 2>&1 &)"]
        return [f"{hub_} team handoff 'The blue valve is next.'"] if "context is nearly full" in event else []

    cast = Cast(claude, play)
    team = start(hub, "--", *MANUAL, "--allowedTools", f"Bash({hub_} team:*)")
    team.wait(lambda: team.states() == {"orchestrator": "waiting"})
    team.wait(lambda: "1. Yes" in team.run("answer", "orchestrator").stdout)
    assert "only the owner" in team.run("answer", "orchestrator", "1", code=1).stderr
    words = ["bin/hub", "team", "answer", "orchestrator", "1"]
    # While the client is still drawing, the owner is told to look again.
    told = wait_for(lambda: {type_at_terminal(tmux, hub.root, words, "yes").split("\n")[-2]} - {CHANGED})
    assert told == {"Pressed 1."}
    team.wait(lambda: team.states() == {"orchestrator": "idle"})
    assert (tmp_path / "approved").exists()
    assert "waits on no dialog" in team.run("answer", "orchestrator", code=1).stderr

    hub.configure(teams__handoff_percent=5)
    claude.model.tokens = Tokens(60_000, 0, 5)
    (live,) = (hub / ".git/hub/sessions").glob("*.live")
    live.with_suffix(".nudged").touch()  # As if a wake had been lost.
    hub.run("send", f"orchestrator-{team.id}", "old context")
    team.wait(lambda: "team handoff" in cast.saw["orchestrator"].rpartition("old context")[2])
    claude.model.tokens = Tokens(10, 0, 5)
    team.wait(lambda: "## Handoff" in cast.saw["orchestrator"])
    assert "The blue valve is next." in cast.saw["orchestrator"]
    assert "old context" not in cast.saw["orchestrator"]
    assert ["sleep", "600"] not in processes_under(home)

    hub.run("send", f"orchestrator-{team.id}", "before the reboot")
    team.wait(
        lambda: "before the reboot" in cast.saw["orchestrator"] and team.states() == {"orchestrator": "idle"}
    )
    team.wait(lambda: team.status()["turns"] >= 4)
    team.tmux("kill-server")
    team.wait(lambda: team.status()["state"] == "interrupted" and team.states() == {"orchestrator": "dead"})
    hub.run("send", f"orchestrator-{team.id}", "while it was down")
    team.run("resume")
    team.wait(lambda: "while it was down" in cast.saw["orchestrator"])
    assert "before the reboot" in cast.saw["orchestrator"]

    hub.configure(teams__most_turns=1)
    team.wait(lambda: team.status()["state"] == "stopped (it reached teams.most_turns, 1)")
    wait_for(lambda: f"Team {team.id} was stopped" in hub.context())
    wait_for(lambda: not processes_under(home))

    hub.configure(teams__most_turns=300)
    team.run("resume")
    wait_for(lambda: "was stopped" not in hub.context())
    first = team.tmux("display", "-p", "-t", "status", "#{pane_pid}")
    psutil.Process(int(first)).kill()
    second = wait_for(lambda: {team.tmux("display", "-p", "-t", "status", "#{pane_pid}")} - {first, "", "\n"})
    wait_for(lambda: psutil.Process(int(*second)).children())
    (hub / ".copier-answers.yml").touch()  # As an update does, after which the watcher is a new one too.
    wait_for(lambda: not psutil.pid_exists(int(*second)))
    hub.configure(teams__most_hours=0.0001)
    team.wait(lambda: team.status()["state"] == "stopped (it reached teams.most_hours, 0.0001)")
    wait_for(lambda: not processes_under(home))


@pytest.mark.long
def test_an_agent_whose_hooks_do_not_run_gets_no_task(hub, claude, repo):
    cast = Cast(claude, lambda name, event: [])
    team = start(hub, "--", "--safe-mode", *MANUAL, task="The secret plan")
    team.wait(lambda: "I have no assignment." in team.run("screen", "orchestrator").stdout)
    assert not cast.saw
    assert "The secret plan" not in claude.model.saw()
    assert team.states() == {"orchestrator": "starting"}


@pytest.mark.long
def test_in_relay_mode_an_agents_start_waits_for_the_owner(hub, claude, repo, tmux, on_path, home):
    Cast(claude, lambda name, event: [])
    main = hub.session(None, "main")
    main.start()
    assert (
        "only under a grant"
        in main.run("team", "start", APP, "x", "--", "--dangerously-skip-permissions", code=2).stderr
    )
    assert (
        "no option for the effort"
        in main.run("team", "start", APP, "x", "--host=gemini", "--effort=low", code=2).stderr
    )
    hub.configure(teams__keep_awake=True)
    script(on_path / "systemd-inhibit", f'cat; touch "{on_path}/released"')
    script(on_path / "caffeinate", f'cat; touch "{on_path}/released"')
    approval = main.data("team", "start", APP, "Tidy up; $(id)", "--branch=tidy", "--effort=low")["approval"]
    assert hub.run("team", "status").stdout == "No teams.\n"
    screen = type_at_terminal(tmux, hub.root, ["bin/hub", "approve", approval], "yes")
    assert "Tidy up; $(id)" in screen
    (team,) = main.data("team", "status")
    assert team["state"] == "running"
    assert "only its orchestrator" in main.run("team", "add", "reviewer", code=1).stderr
    wait_for(
        lambda: any(
            "--effort low" in " ".join(each) and "--settings" in each for each in processes_under(home)
        )
    )
    terms = ("--title=T", "--why=W", "--check=true", "--bounds=B", "--json")
    issued = hub.run("order", "new", APP, *terms, env={"AGENT_MEMBER": team["members"][0]["address"]})
    assert json.loads(issued.stdout)["branch"] == "tidy"
    assert not (on_path / "released").exists()
    hub.run("team", "stop")
    wait_for((on_path / "released").exists)


@pytest.mark.long
def test_each_host_gets_its_assignment_and_is_woken(agent, hub, repo):
    agent.trust(repo)
    if agent.name == "gemini":
        agent.trust(os.path.expanduser("~/Project"))
        agent.trust(hub.root)
    cast = Cast(agent, lambda name, event: [])
    team = start(hub, "--host", agent.name, "--", *(MANUAL if agent.name == "claude" else []))
    pane = Pane(team.tmux, "orchestrator")
    if agent.name == "codex":
        pane.trust_hooks()
    team.wait(lambda: team.states() == {"orchestrator": "idle"} and cast.saw, 60)
    assert "Unrecognized tool" not in pane.screen()

    hub.run("send", f"orchestrator-{team.id}", "are you there")
    team.wait(lambda: "are you there" in cast.saw["orchestrator"])
    assert git(team.worktree("orchestrator"), "status", "--porcelain", "--ignored") == ""


@pytest.mark.long
def test_a_start_that_fails_leaves_nothing_and_cleanup_keeps_a_submodules_commits(
    hub, claude, repo, tmp_path
):
    Cast(claude, lambda name, event: [])
    script(repo / ".git/hooks/post-checkout", "exit 1")
    assert "did not start" in hub.run("team", "start", APP, "x", code=1).stderr
    assert hub.run("team", "status").stdout == "No teams.\n"
    assert git(repo, "branch", "--format=%(refname:short)") == "main"
    (repo / ".git/hooks/post-checkout").unlink()

    team = start(hub, "--", *MANUAL)
    worktree = Path(team.worktree("orchestrator"))
    git(worktree, "-c", "protocol.file.allow=always", "submodule", "add", repo, "part")
    inner = commit(worktree / "part", "Only here", {"a.txt": "a"})
    git(worktree, "checkout", "--orphan", "unborn")
    stranger = {"AGENT_HUB": hub.root, "AGENT_MEMBER": "worker1-000000"}
    assert "only the orchestrator" in team.run("cleanup", env=stranger, code=1).stderr
    trash = Path(team.run("cleanup").stdout.rpartition("Its files are in ")[2].strip())
    [kept] = trash.glob("*-submodules/part")
    assert git(tmp_path, "--git-dir", kept, "--work-tree", ".", "rev-parse", "HEAD") == inner


def test_the_guard_lets_a_teams_commands_through_under_bypass(hub, tmp_path):
    worktree = tmp_path / "worker1"
    git(hub.add_repo(APP, tmp_path / "infra"), "worktree", "add", "-b", "team/abcdef/worker1", worktree)
    roles = "".join(path.read_text() for path in (hub / "roles").glob("*.md"))
    values = {"hub": hub_command(hub), "folder": APP, "repo": "acme/infra", "order": "o-3fa9"}
    commands = [each.format(**values) for each in re.findall(r"`(\{hub\}[^`]+)`", roles)]
    commands += [f"{hub_command(hub)} team handoff 'Next: git push, then rm -rf build'", "git rebase main"]
    commands += ["git add -A && git commit -m Work", "git checkout --detach main", "git diff main...HEAD"]
    assert len(commands) > 15
    session = hub.session(APP)

    def answer(command):
        fields = {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(worktree)}
        return session.hook("PreToolUse", env={"AGENT_BYPASS": "1"}, **fields)

    assert [command for command in commands if answer(command)] == []
    assert "deny" in answer("git push origin HEAD")


@pytest.mark.long
def test_a_moved_hub_leaves_no_agent_running_and_resumes(hub, claude, repo, home, tmp_path):
    Cast(claude, lambda name, event: [])
    team = start(hub, "--", *MANUAL)
    team.wait(lambda: team.states() == {"orchestrator": "idle"} and team.status()["turns"])
    moved = hub.root.rename(tmp_path / "moved")
    try:
        wait_for(lambda: not processes_under(home))
    finally:
        shutil.rmtree(hub.root, ignore_errors=True)  # What was being written at that moment.
        moved.rename(hub.root)
    team.run("resume")
    team.wait(lambda: team.states() == {"orchestrator": "idle"})


@pytest.mark.long
def test_bypass_ends_with_its_grant_even_in_a_turn(hub, codex, repo, tmp_path):
    """The grant is written in a private mount namespace, where the team's tmux server then stays."""
    if not shutil.which("unshare") or run("unshare", "-rm", "test", "-O", "/", code=None).returncode:
        pytest.skip("this needs root, and mount namespaces")
    codex.trust(repo)
    outside = tmp_path / "outside"
    hub_ = hub_command(hub)
    counts = "--passed 0 --failed 0 --skipped 0 --uncertain All"
    sandboxed = [
        f"git commit --allow-empty -m Sandboxed; touch {outside}-late",
        f"O=$({hub_} order new app --title T --why W --check true --bounds B | cut -d' ' -f1) && "
        f"{hub_} order take $O && {hub_} order receipt $O --status blocked --commit HEAD {counts}",
        f"{hub_} team status",
    ]
    steps = {"start": [f"touch {outside}", "sleep 600"], "again": sandboxed}
    cast = Cast(codex, lambda name, event: steps.get(event))
    grant = json.loads(hub.run("away", "on", "--bypass", "--json").stdout)["command"].removeprefix("sudo ")
    (tmp_path / "etc").mkdir(mode=0o755)
    line = f'mount --bind "$1" /etc && {grant} >&2 && bin/hub team start {APP} Work --host codex --json'
    started = run("unshare", "-rm", "sh", "-c", line, "sh", tmp_path / "etc", cwd=hub.root)
    team = Team(hub, json.loads(started.stdout))
    Pane(team.tmux, "orchestrator").trust_hooks()
    team.wait(lambda: ["sleep", "600"] in processes_under(Path.home()))
    assert outside.exists()
    assert "bypass" in team.run("status").stdout

    hub.run("away", "off")
    wait_for(lambda: ["sleep", "600"] not in processes_under(Path.home()), 9)
    team.wait(lambda: "You were restarted" in cast.saw["orchestrator"])
    assert "bypass" not in team.run("status").stdout
    hub.run("send", f"orchestrator-{team.id}", "again")
    team.wait(lambda: "run it outside the sandbox" in cast.saw["orchestrator"])
    assert not Path(f"{outside}-late").exists()
    assert "blocked" in hub.run("order", "list").stdout
    assert git(team.worktree("orchestrator"), "log", "-1", "--format=%s") == "Calc"
