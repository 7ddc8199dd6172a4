"""A routine from the owner's word to landed work, with the real client, tmux and the scheduler's command."""

import json
import shlex

import pytest
from support.hubs import APP
from support.shell import commit, git, script, wait_for, write
from support.standing import PrivateEtc
from support.teams import Cast, Team, hub_command, processes_under
from support.terminal import type_at_terminal

from hub_checks.base.machine import machine_name


@pytest.mark.long
def test_an_alert_is_mended_with_nobody_there(hub, claude, home, tmp_path, tmux):
    etc, repo, hub_ = PrivateEtc(tmp_path / "etc"), hub.add_repo(APP, tmp_path / "infra"), hub_command(hub)
    commit(repo, "Start", {"a.txt": "a"})
    for directory in (repo, hub.root):
        claude.trust(directory)
    allowed = {"permissions": {"allow": ["Bash"], "defaultMode": "default"}}
    write(claude.config_dir / "settings.json", json.dumps(allowed))
    hub.configure(schedule__machine=machine_name())
    script(hub / APP / "monitors.d/site.sh", f"test -f {repo}/mended && echo up || echo ALERT down")
    write(hub / APP / "ROUTINES.md", "- When site.sh alerts: Mend the site\n  - check: test -f mended\n")

    def play(name, event):
        order = json.loads(hub.run("order", "list", "--all", "--json").stdout)[0]["id"]
        work = f"touch mended && git add . && git commit -qm Mend && {hub_} order done {order}"
        review = f"{hub_} order review {order} --commit {event.split()[-1]} --approve --note Read"
        return {
            ("orchestrator", "start"): [
                f"{hub_} team add worker --order {order}",
                f"{hub_} team add reviewer",
            ],
            ("worker1", "start"): [f"{work} && {hub_} send reviewer1 review $(git rev-parse HEAD)"],
            ("reviewer1", "review"): [f"{review} && {hub_} send orchestrator land"],
            ("orchestrator", "land"): [f"{hub_} order land {order}"],
        }.get((name, event.split()[0]))

    def tick():
        etc.run(hub / "bin/hub", "schedule", "run", "monitor")
        return json.loads(hub.run("team", "status", "--json").stdout)

    cast = Cast(claude, play)
    assert tick() == []
    screen = type_at_terminal(tmux, hub.root, [hub / "bin/hub", "standing", "on"])
    assert "check: test -f mended" in screen
    etc.run(*shlex.split(screen.splitlines()[-2])[1:])
    assert not claude.model.requests
    try:
        (started,) = tick()
        team = Team(hub, started)
        assert [again["id"] for again in tick()] == [team.id]
        team.wait(lambda: (repo / "mended").exists(), 400)
        team.wait(lambda: set(team.states().values()) == {"idle"}, 120)
        assert "Mend the site" in cast.saw["orchestrator"]
        assert tick() == []
        calls = len(claude.model.requests)
        assert (tick(), len(claude.model.requests)) == ([], calls)
        assert len(git(repo, "worktree", "list").splitlines()) == 1
    finally:
        for left in json.loads(hub.run("team", "status", "--json").stdout):
            hub.run("team", "cleanup", left["id"])
    wait_for(lambda: not processes_under(home))
