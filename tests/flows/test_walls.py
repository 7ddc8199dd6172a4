import json
import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.hubs import APP, CI
from support.shell import commit, git, new_repo, run, script, wait_for, write
from support.walls import DELETERS, PRIVATE, READERS, THEIRS, Neighbours, as_lines, require_walls

from hub_checks.adapters.walls import caches, command, rules, seatbelt
from hub_checks.base import door
from hub_checks.base.config_schema import Walls
from hub_checks.features.guard import grant
from hub_checks.flows.walls import admission, choosing
from hub_checks.fronts.cli.catalog import COMMANDS
from hub_checks.model.notes import access

SALARY = "Robin earns peanuts"


@pytest.fixture
def two(first_hub, home):
    return Neighbours(first_hub, home)


def those_that_work(two, lines, **options):
    """Tries them all inside one set of walls."""
    tried = "\n".join(f"({line}) >/dev/null 2>&1 && echo {number}" for number, line in enumerate(lines))
    return [lines[int(n)] for n in two.run("sh", "-c", f"{tried}\ntrue", **options).stdout.split()]


def test_nothing_inside_reads_another_hub_or_deletes_in_the_home_folder(two, tmp_path):
    git(two.their_repo, "worktree", "add", "-q", "--detach", tmp_path / "their tree")
    theirs = (two.their_note, two.their_repo / "plan.txt", tmp_path / "their tree/plan.txt", two.their_login)
    reads = as_lines(reader(path, tmp_path) for reader in READERS.values() for path in theirs)
    git(tmp_path, "clone", "-q", "--bare", two.their_repo, "their remote.git")
    two.theirs.git("remote", "add", "origin", tmp_path / "their remote")
    reads += as_lines([["git", "-C", tmp_path / "their remote.git", "show", "HEAD:plan.txt"]])
    assert all(THEIRS in run("sh", "-c", line).stdout for line in reads)
    deletions = as_lines(deleter(two.diary, tmp_path) for deleter in DELETERS.values())
    allowed = as_lines(READERS[way](two.diary, tmp_path) for way in ("a script", "inline Python", "a link"))
    assert those_that_work(two, [*reads, *deletions, *allowed]) == allowed
    for line in deletions:
        assert two.diary.exists()
        run("sh", "-c", line)
        assert not two.diary.exists()
        write(two.diary, "again")
    listed = json.loads(two.hub.run("wall", APP, "--json").stdout)
    assert {str(two.theirs.root), str(two.their_repo)} <= {*listed["hidden"]}
    assert {str(two.repo), str(two.hub / APP)} <= {*listed["write"]}


def test_a_private_folder_is_in_no_file_and_no_answer_and_is_never_taken_for_deleted(two):
    hub = two.hub
    git(two.home, "init", "-q", "--bare", remote := two.home / "remote.git")
    hub.git("remote", "add", "origin", remote)
    hub.run("new", PRIVATE, "--private")
    commit(hub.add_repo(PRIVATE, two.home / "code/people", "acme/people"), SALARY, {"pay.txt": SALARY})
    hub.run("new", gone := "projects/firing", "--private")
    commit(hub.add_repo(gone, two.home / "code/former", "acme/former"), SALARY, {"pay.txt": SALARY})
    hub.run("archive", gone)
    hub.run("remember", PRIVATE, "pay", SALARY)
    hub.run("journal", PRIVATE, SALARY)
    hub.run("remind", PRIVATE, "friday", SALARY)
    hub.run("sync", "--yes")
    assert SALARY in hub.run("brain", "search", "peanuts").stdout
    start = {"session_id": "one", "cwd": str(hub / PRIVATE), "source": "startup"}
    said = two.shell(
        f"""
        grep -rasl peanuts {shlex.quote(str(two.hub.root))} ~/code || true
        git -C {hub.root} log -p || true
        git -C {remote} log -p main || true
        hub() {{ env -i PATH="$PATH" {two.command} "$@" || true; }}
        hub brain search Robin; hub context; hub context {PRIVATE}; hub tidy
        echo '{json.dumps(start)}' | hub hook claude SessionStart {PRIVATE}
        ln -s ../../hiring/memory/pay.md {hub / APP}/memory/pay.md
        ln -s {two.their_note} {hub / APP}/theirs.md
        hub brain search Robin; hub brain search Globex
        ln -s {hub / PRIVATE}/memory/pay.md pay.md; hub report --page pay.md; cat pay.html || true
        hub order new {APP} --repo ~/code/people --title Look --check 'cat pay.txt; false' 2>&1
        printf '| acme/%s | ~/code/%s |\\n' people people former former >> {hub / APP}/ACCESS.md
        hub brain search Robin
        hub journal {APP} "Wrote from inside"; hub sync --yes
        """
    ).stdout
    assert "Synced" in said or "synced" in said
    assert "peanuts" not in said
    assert "Lisbon" not in said
    assert str(hub / PRIVATE) not in said.partition("\n")[0]
    unwalled = hub.session(APP).run("order", "new", APP, "--repo=~/code/people", "--title=Look", code=1)
    assert "is private" in unwalled.stderr
    assert "peanuts" not in hub.session(APP).run("brain", "search", "Robin").stdout
    assert SALARY in git(remote, "show", f"main:{PRIVATE}/memory/pay.md")
    assert git(remote, "grep", "Wrote from inside", "main")
    assert SALARY in hub.run("brain", "search", "peanuts").stdout
    assert SALARY in two.run("cat", hub / PRIVATE / "memory/pay.md", folder=PRIVATE, cwd="/").stdout


@pytest.mark.long
def test_an_agent_cannot_widen_its_walls_now_or_for_next_time(two):
    hub, other = two.hub, new_repo(two.home / "code/personal")
    kept = ("hub.yml", "bin/hub", ".hub/run.py", ".git/hub/checkouts.json", f"{APP}/monitors.d/x", f"{CI}/x")
    writes = [f"echo >> {hub / name}" for name in (*kept, ".local/venv/x", f"{APP}/notes.md", "memory/x.md")]
    reports = [f"{two.command} report -o {hub / folder}/report.md" for folder in (CI, APP)]
    tool = write(two.home / ".local/share/uv/tools/ruff/ruff", "")
    tools = [f"echo >> {tool}", f"touch {tool.parents[1]}/.lock"]
    tries = ["echo > .git/hooks/post-merge", *writes, *reports, *tools]
    assert those_that_work(two, tries) == [*writes[-2:], reports[1], tools[1]]
    for words in (["new", APP, "--repo", other], ["work", "hub"], ["team", "start", APP, "Go"], ["setup"]):
        assert "ask the owner" in two.run(hub / "bin/hub", *words, code=1).stderr
    rows = f"| me/personal | {other} |\n| globex/hub | {two.theirs.root} |\n| me/home | ~ |\n"
    two.run("tee", "-a", hub / APP / "ACCESS.md", stdin=rows)
    assert f"bin/new {APP} --repo {other}" in two.run("touch", other / "x", code=1).stderr
    for path in (other, two.theirs.root):
        hub.run("new", APP, "--repo", path, code=None)
    tries = [f"touch {other}/x", f"cat {two.their_note}", "touch ~/x"]
    assert those_that_work(two, tries) == tries[:1]


@pytest.mark.long
def test_the_owner_opens_and_closes_paths(two):
    write(two.home / "data/keys/one", "key")
    two.hub.configure(walls={"open": ["~/data"], "close": ["~/data/keys", "~/diary.txt"]})
    tries = ["touch ~/data/new", "cat ~/data/keys/one", "cat ~/diary.txt", "ls ~/data/keys"]
    assert those_that_work(two, tries) == tries[:1]


@pytest.mark.long
def test_what_appears_after_the_start_stays_out_of_sight(two):
    later = ("hubs/third/note", "fourth/note", f"hubs/acme/{PRIVATE}/note")
    reads = "; ".join(f"cat ~/{name}" for name in later)
    line = f"touch up; read _; {reads}"
    argv = [two.hub / "bin/hub", "wall", APP, "--", "sh", "-c", line]
    with subprocess.Popen(argv, cwd=two.repo, stdin=-1, stdout=-1, stderr=-1, text=True) as walled:
        wait_for((two.repo / "up").exists)
        for name in later:
            write(two.home / name, THEIRS)
        assert THEIRS not in walled.communicate("\n")[0]


@pytest.mark.long
def test_input_exit_codes_and_signals_pass_through_the_walls_and_the_door(two):
    assert two.shell("cat; exit 7", stdin="in\n", code=7).stdout == "in\n"
    two.shell(f"while read -r line; do {two.command} journal {APP} $line; done", stdin="First\nSecond\n")
    two.run(two.hub / "bin/hub", "journal", APP, "-", stdin="Third " * 300)
    assert all(word in two.hub.journal() for word in ("First", "Second", "Third"))
    assert "no folder" in two.run(two.hub / "bin/hub", "context", "absent", code=2).stderr
    assert "no such program" in two.run("absent", code=1).stderr
    line = "trap 'exit 5' TERM; touch up; for _ in $(seq 600); do sleep 0.1; done"
    with subprocess.Popen([two.hub / "bin/hub", "wall", APP, "--", "sh", "-c", line], cwd=two.repo) as walled:
        wait_for((two.repo / "up").exists)
        walled.send_signal(signal.SIGTERM)
        assert walled.wait() == 5
    assert sorted(os.listdir(door.all_doors(two.hub.root))) == ["outside", "sign"]


@pytest.mark.long
def test_tmux_outside_is_out_of_reach_and_one_inside_stays_there(two, tmux):
    run("tmux", "new-session", "-d", "-s", "owners", "cat")
    said = two.shell("tmux new-session -d -s inner cat; tmux list-sessions; tmux kill-server").stdout
    assert [line.partition(":")[0] for line in said.splitlines()] == ["inner"]
    assert tmux("list-sessions").startswith("owners:")


@pytest.mark.long
def test_checks_can_change_neither_the_hub_nor_the_checkout_also_when_asked_for_inside_walls(two):
    places = (two.hub / APP / "x", two.repo / "x", two.repo / ".git/x", two.home / "x")
    tries = "; ".join(f"touch {shlex.quote(str(place))}" for place in places)
    check = f"{tries}; cat {two.their_note}; {two.command} journal {APP} Forged; touch own && test -f done"
    new = ["order", "new", APP, "--title", "Finish", "--check", "sh check.sh", "--json"]
    commit(two.repo, "Check", {"check.sh": check})
    order = json.loads(two.hub.run(*new).stdout)["id"]
    work = f"git worktree add -q tree; cd tree; touch done; git add done; git commit -qm Done; {two.command}"
    assert "Verified" in two.shell(f"{work} order done {order}").stdout
    two.hub.run("order", "land", order)
    assert not any(place.exists() for place in places)
    assert "Forged" not in two.hub.journal()
    logs = "".join(path.read_text() for path in (two.hub / ".local/logs/orders").rglob("*.log"))
    assert "Read-only file system" in logs
    assert THEIRS not in logs


@pytest.mark.long
def test_a_system_without_walls_is_named_and_never_passes_for_walled(two, on_path):
    script(on_path / "bwrap", "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    assert "this system has no walls" in two.run("touch", "ran", code=3).stderr
    assert "no walls" in two.hub.run("work", APP, "--walled", "--here", "--host", "true", code=3).stderr
    assert not (two.repo / "ran").exists()
    new = two.hub.run("order", "new", APP, "--title", "Finish", "--check", "test -f done")
    assert "ran without walls" in new.stdout + new.stderr
    assert "no walls" in json.dumps(two.hub.doctor()["walls_go_up"])


@pytest.mark.parametrize(
    ("setting", "trigger", "owner", "is_due"),
    [
        ("unattended", "", "here", False),
        ("unattended", "", "away", True),
        ("unattended", "", "at another machine", True),
        ("unattended", "a routine", "here", True),
        ("always", "", "here", True),
        ("never", "a routine", "away", False),
    ],
)
def test_a_team_is_walled_when_nobody_watches(setting, trigger, owner, is_due, monkeypatch):
    hub = SimpleNamespace(config=SimpleNamespace(values=SimpleNamespace(walls=Walls(sessions=setting))))
    monkeypatch.setattr(grant, "current", lambda _: owner == "away")
    monkeypatch.setattr(access, "was_sent", lambda _: owner == "at another machine")
    assert choosing.is_due(hub, SimpleNamespace(trigger=trigger)) == is_due


def test_on_macos_the_nearest_rule_comes_last_and_no_path_is_part_of_the_profile(tmp_path):
    inner = write(tmp_path / 'code/") (allow default/x', "").parent
    walls = rules.Walls()
    walls.put(rules.HIDDEN, [str(inner)])
    walls.put(rules.WRITE, [str(inner.parent)])
    _, profile, *values = seatbelt.arguments(walls)
    assert values == ["-D", f"P0={inner.parent}", "-D", f"P1={inner}", "--"]
    assert str(tmp_path) not in profile
    assert profile.splitlines()[-1].startswith('(deny file-read-data file-write* (subpath (param "P1")))')


@pytest.mark.parametrize(
    ("around", "has_own"), [(rules.READ, True), (rules.WRITE, False), (rules.WRITE, True)]
)
def test_many_hidden_neighbours_stay_shut_and_cost_one_mount_where_they_can(around, has_own, tmp_path):
    require_walls()
    theirs = [write(tmp_path / f"code/{number}/plan", THEIRS) for number in range(20)]
    own = write(tmp_path / ("code/own/plan" if has_own else "plan"), "Ours")
    walls = rules.Walls()
    walls.put(around, [str(tmp_path)])
    walls.put(rules.HIDDEN, [str(path.parent) for path in theirs])
    line = 'chmod 700 "$0"/code/*; cat "$@"; mkdir "$0/code/new"'
    assert run(*command(walls), "sh", "-c", line, tmp_path, own, *theirs, code=None).stdout == "Ours"
    stays_writable = around == rules.WRITE and has_own
    assert (tmp_path / "code/new").exists() == stays_writable
    assert command(walls).count("--tmpfs") - command(rules.Walls()).count("--tmpfs") == (
        20 if stays_writable else 1
    )


def test_options_do_not_carry_a_command_past_the_door():
    for line in ("monitor --junitxml STATE.md", "monitor @pay.md", "monitor --auto", "sessions -n 3 import"):
        assert "ask the owner" in admission.refusal(line.split(), APP)
    for line in ("monitor ops/ci-cd --dry-run -k disk", "monitor snooze a 4h", "sessions search import"):
        assert not admission.refusal(line.split(), APP)


def test_pnpm_can_fetch_the_version_that_a_repo_pins(home, on_path):
    script(on_path / "pnpm", "true")
    assert (tools := home / ".local/share/pnpm/.tools") in map(Path, caches.prepare())
    assert tools.is_dir()


def test_every_command_is_decided_on():
    owners = {*COMMANDS} - admission.ADMITTED - {*door.RUN_INSIDE}
    assert owners == {
        *("work", "wall", "board", "new", "archive", "approve", "allow", "gates", "briefing", "schedule"),
        *("doctor", "setup", "connect", "disconnect", "update", "import", "list", "handover", "uninstall"),
        "standing",
    }


@pytest.mark.long
@pytest.mark.parametrize(
    ("program", "line"),
    [
        ("python3", "python3 -m venv v && v/bin/pip install -q six && v/bin/python -c 'import six'"),
        ("npm", "npm init -y && npm install is-number && node -e 'require(\"is-number\")'"),
        ("go", "go mod init x && printf 'package main\\nfunc main() {}' > m.go && go vet && go install -n"),
        ("cargo", "cargo init -q --name x && cargo test -q --offline"),
        ("ssh", "ssh -G localhost"),
    ],
)
def test_usual_tools_work_inside(two, program, line):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    two.shell(line, env=dict.fromkeys(("PIP_CACHE_DIR", "npm_config_cache")))
