"""A team of the real client behind a real sshd, which gives it another home."""

import json
import os
import shlex
import socket
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.clients import Claude
from support.hubs import APP
from support.pane import Pane
from support.shell import commit, git, new_repo, replace, run, script, wait_for, write
from support.sshd import serving
from support.teams import Cast, Team, hub_command, processes_under
from support.terminal import type_at_terminal

from hub_checks.base import config_parser
from hub_checks.flows.teams.overnight import machines

ALLOWED = ["--permission-mode", "manual", "--allowedTools", "Bash"]


@pytest.fixture
def repo(hub, home):
    hub.set_repos(APP, ("acme/infra", "~/infra"))
    return new_repo(home / "infra", "git@github.com:acme/infra.git")


@pytest.fixture
def far(hub, repo, claude, tmp_path, on_path, tmux):
    """Only its login shell knows the client. Git knows no author there."""
    home = tmp_path / "far"
    with serving(home, on_path) as box:
        replace(on_path / "ssh", '"$@"', f'-i {box["key"]} -oIdentitiesOnly=yes "$@"')
        hub.configure(teams__machines={"studio": f"{box['user']}@127.0.0.1:{box['port']}"})
        client = Claude(claude.model, home)

        def log_in(**changes):
            variables = {**os.environ, **client.configure(), "HOME": home, **changes}
            lines = [f"export {name}={shlex.quote(str(value))}" for name, value in variables.items()]
            write(home / ".profile", "\n".join(["echo Welcome", *lines, ""]))

        log_in()
        base = home / "agent-hub-overnight" / config_parser.parse((hub / "hub.yml").read_text())["id"]
        yield SimpleNamespace(home=home, base=base, hub=base / "hub", client=client, log_in=log_in)
        for each in Path(os.environ["TMUX_TMPDIR"]).glob("*/hub-*"):
            run("tmux", "-S", each, "kill-server", code=None)


@pytest.mark.long
def test_a_night_on_another_machine(hub, repo, claude, far, tmux, tmp_path):
    def play(name, event):
        work = "echo 1 > night.txt && git add . && git commit -qm Night && echo idea > unsaved.txt"
        journal = f"{hub_command(far.hub)} journal {APP} 'Worked all night.'"
        return [f"touch ~/past-the-walls; {work} && {journal} && touch {shlex.quote(str(tmp_path))}/done"]

    def status():
        return json.loads(hub.run("team", "status", "--json").stdout)

    cast, task = Cast(claude, play), 'Say it\'s "$(touch ~/ran)"; `touch ~/ran` \\ é\n}\nexit'
    far.client.trust(far.hub)
    far.client.trust(far.base / "repos/infra-82d90a")
    token = "ghp_" + os.urandom(18).hex()
    write(hub / APP / "leak.md", f"token: {token}\n")
    main = hub.session(None, "main")
    main.start()
    asked = main.run("team", "start", APP, task, "--on", "studio", "--json", "--", *ALLOWED)
    approval = json.loads(asked.stdout)["approval"]
    assert not far.base.exists()
    screen = type_at_terminal(tmux, hub.root, ["bin/hub", "approve", approval], "yes")
    assert "held back" in screen
    assert "Its id is" in screen
    (team,) = status()
    Team(hub, team).wait((tmp_path / "done").exists, 30)
    assert (team["machine"], team["state"], team["task"]) == ("studio", "running", task)
    assert "$(touch ~/ran)" in cast.saw["orchestrator"]
    assert not (far.home / "ran").exists()
    assert not (far.home / "past-the-walls").exists()
    assert token not in run("git", "-C", far.hub, "log", "--all", "-p").stdout
    assert (far.hub / APP / "ACCESS.md").read_text() == (hub / APP / "ACCESS.md").read_text()
    assert hub.git("remote") == ""
    (hub / APP / "leak.md").unlink()

    if os.getuid() == 0:  # Any other user's sshd may be unable to hand out a terminal.
        Pane.start(tmux, hub.root, "env", "TERM=xterm", "bin/hub", "team", "attach")
        wait_for(lambda: run("tmux", "-S", team["socket"], "list-clients").stdout)
        run("tmux", "-S", team["socket"], "detach-client", "-s", "team")

    (checkout,) = far.base.glob("repos/*")
    refs, before = f"refs/overnight/{team['id']}", git(repo, "rev-parse", "main")
    git(checkout, "merge", "--ff-only", f"team/{team['id']}/orchestrator")
    script(far.hub / "bin/tool", "true")
    write(hub / APP / "day.md", "Written here meanwhile.\n")
    told = hub.run("team", "fetch").stdout
    assert "main is checked out" in told
    assert "bin/tool wait for the owner" in told
    assert git(repo, "rev-parse", "main") == before
    assert git(repo, "show", f"{refs}/agents/orchestrator:night.txt") == "1"
    assert "Worked all night." in hub.journal()
    assert not (hub / "bin/tool").exists()
    type_at_terminal(tmux, hub.root, ["bin/hub", "team", "fetch", "studio", "--accept"], "yes")
    assert (hub / "bin/tool").exists()

    landed = git(checkout, "rev-parse", "main")
    day = commit(repo, "Day", {"day.txt": "2"})
    assert "was left as it is" in hub.run("team", "start", APP, "-x y", "--on", "studio", code=1).stderr
    assert (git(checkout, "rev-parse", "main"), git(repo, "rev-parse", "main")) == (landed, day)
    assert (far.hub / APP / "day.md").exists()
    git(repo, "switch", "-qc", "day")
    git(repo, "branch", "-f", "main", before)
    assert "stopped" in hub.run("team", "stop").stdout

    listed = config_parser.parse((hub / "hub.yml").read_text())["teams"]["machines"]
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hub.configure(teams__machines={"studio": f"127.0.0.1:{silent.getsockname()[1]}"})
        began = time.monotonic()
        assert "unknown" in hub.run("team", "status", team["id"], code=3).stdout
        assert time.monotonic() - began < 10
    assert "nothing was cleaned up" in hub.run("team", "cleanup", code=3).stderr
    hub.configure(teams__machines=listed)

    assert "Fast-forwarded main" in hub.run("team", "cleanup").stdout
    assert git(repo, "rev-parse", "main") == landed
    assert git(repo, "show", f"{refs}/rescue/orchestrator:unsaved.txt") == "idea"
    assert status() == []
    hub.run("ledger", "verify")

    git(repo, "switch", "-q", "main")
    later = commit(repo, "Later")
    again = json.loads(hub.run("team", "start", APP, "-x y", "--on=studio", "--branch=next", "--json").stdout)
    assert (again["task"], git(checkout, "rev-parse", "next")) == ("-x y", later)
    hub.run("team", "stop")
    assert "running" in hub.run("team", "resume").stdout
    hub.run("team", "cleanup", again["id"])
    (far.home / "infra").mkdir()
    launch = run(far.hub / "bin/work", APP, "--dry-run", "--json", env={"HOME": far.home})
    assert json.loads(launch.stdout)["directory"] == str(checkout)
    main.end()
    wait_for(lambda: not processes_under(far.home))


def test_nothing_goes_to_a_machine_that_is_not_listed_or_not_ready(hub, far):
    def refusal(name, *args, code=1):
        return hub.run("team", "start", APP, "Tidy", "--on", name, *args, code=code).stderr

    assert "which lists studio" in refusal("elsewhere", code=2)
    assert "only under a grant" in refusal("studio", "--", "--dangerously-skip-permissions", code=2)
    far.log_in(PATH=os.environ["PATH"].partition(":")[2])
    assert "does not find claude" in refusal("studio")
    far.log_in(ANTHROPIC_API_KEY="")
    assert "not signed in" in refusal("studio")
    hub.configure(remote__host="127.0.0.1")
    assert "the box in remote.host" in refusal("studio")
    assert not far.base.exists()


@settings(max_examples=40)
@given(st.lists(st.text("'\"\\$`!;&|(){}*~#= \n-aé"), min_size=1, max_size=4))
def test_words_reach_the_hub_there_intact(tmp_path_factory, words):
    base = tmp_path_factory.mktemp("base")
    script(base / "hub/bin/hub", """printf '%s\\0' "$@" """)
    output = run("sh", "-s", stdin=machines.hub_line(*words), env={"base": base}).stdout
    assert output.split("\0")[:-1] == words
