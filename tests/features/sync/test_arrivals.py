"""What a clone with no gates pushed is named when it arrives, and holds up nothing else."""

import sys

import pytest
from support.hubs import APP, CI
from support.secrets import token
from support.shell import commit, git, run, write
from support.terminal import type_at_terminal

NOTE = f"{APP}/note.md"
LEAK = f"First line.\nUse {token()} for the deploy.\n"
# Python's own peak, without that of the git that it starts.
PEAK = """
import atexit, runpy, sys
atexit.register(lambda: print(open("/proc/self/status").read().partition("VmHWM:")[2].split()[0]))
sys.argv = [".hub/run.py", "sync", "--yes"]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


def push_past_the_gates(clone, files, message="Change"):
    commit(clone.root, message, files)
    clone.git("push", "--no-verify")


def alerts(clone):
    row = clone.doctor("--offline", "-k", "no_open_alerts")["no_open_alerts"]
    return row["detail"] if row["status"] == "failed" else ""


@pytest.mark.long
@pytest.mark.parametrize("way", ["sync", "pull", "rebase", "clone"])
def test_a_secret_that_arrives_is_raised_by_its_place(hub, other, tmp_path, way):
    push_past_the_gates(other, {NOTE: LEAK})
    if way == "sync":
        assert f"{NOTE}:2" in hub.sync()
    elif way == "pull":
        assert f"{NOTE}:2" in run("git", "pull", cwd=hub.root).stderr
    elif way == "rebase":
        commit(hub.root, files={f"{CI}/own.md": "own\n"})
        hub.git("pull", "--rebase")
    else:
        hub = hub.clone(tmp_path / "new")
    shown = alerts(hub), hub.context()
    assert all(f"{NOTE}:2" in text and "github-token" in text and token() not in text for text in shown)


@pytest.mark.long
def test_the_alert_stays_until_the_secret_is_gone(hub, other):
    hub.sync(None)
    push_past_the_gates(other, {NOTE: LEAK})
    hub.sync()
    hub.set_state(CI, open=["more"])
    hub.sync()
    assert f"{NOTE}:2" in alerts(hub)
    write(hub / NOTE, "First line.\n")
    hub.sync()
    assert not alerts(hub)
    assert "still in the remote's history" in hub.context()
    hub.git("reset", "--hard", "HEAD~3")
    hub.git("push", "--force", "--no-verify")
    hub.sync(None)
    assert NOTE not in hub.context()


@pytest.mark.long
def test_a_secret_in_history_a_message_a_name_or_waiting_code_is_raised(hub, other):
    hub.sync(None)
    commit(other.root, files={NOTE: LEAK})
    files = {NOTE: "clean\n", f"{APP}/run.sh": f"export T={token(1)}\n", f"{CI}/{token(2)}.md": "named\n"}
    push_past_the_gates(other, files, f"Use {token(3)}")
    said = hub.sync() + hub.context()
    places = (
        f"{NOTE}:2",
        f"{APP}/run.sh:1",
        f"the name {CI}/[masked",
        f"commit {other.git('rev-parse', 'HEAD')[:9]}",
    )
    assert [place for place in places if place not in said] == []
    assert not [seed for seed in range(4) if token(seed) in said]


@pytest.mark.long
def test_a_false_alarm_ends_when_the_owner_allows_it(hub, other, tmux):
    push_past_the_gates(other, {NOTE: LEAK})
    command = hub.sync().partition("bin/hub allow ")[2].split()[0]
    assert type_at_terminal(tmux, hub.root, ["bin/hub", "allow", command], "yes").endswith("exit 0")
    hub.sync()
    assert NOTE not in other.sync(None) + alerts(hub)


@pytest.mark.long
@pytest.mark.skipif(sys.platform != "linux", reason="the peak is read from /proc")
def test_a_file_over_the_limit_stays_out_unread_and_the_rest_arrives(hub, other, remote):
    write(hub / NOTE, "start\n")
    hub.sync()
    other.sync()
    huge = {NOTE: "start\n" + "log line\n" * 12_000_000, f"{APP}/big.md": "x\n" * 600_000}
    push_past_the_gates(other, {**huge, f"{CI}/small.md": "arrives\n"})
    write(hub / NOTE, "start\nours\n")
    said = run(hub / ".local/venv/bin/python", "-I", "-S", "-c", PEAK, cwd=hub.root, code=None).stdout
    assert int(said.split()[-1]) < 80_000
    assert (said.startswith("partial"), NOTE in said, f"{APP}/big.md" in hub.context()) == (True, True, True)
    assert f"{NOTE} on the remote is too big to check" in hub.context()
    assert ((hub / CI / "small.md").exists(), (hub / APP / "big.md").exists()) == (True, False)
    assert (hub / NOTE).read_text() == "start\nours\n"
    assert "big.md" in git(remote, "ls-tree", "--name-only", "main", f"{APP}/")


@pytest.mark.long
def test_a_big_file_arrives_with_the_list_that_allows_it(hub, other, tmux):
    write(other / ".bigfiles-allow", "reports/*.csv\n")
    write(other / "reports/a.csv", "x\n" * 600_000)
    other.sync()
    assert type_at_terminal(tmux, hub.root, ["bin/sync", "--accept"], "yes").endswith("exit 0")
    assert (hub / "reports/a.csv").exists()


def test_a_name_that_this_machine_cannot_hold_stops_only_itself(hub, other):
    blob = other.git("hash-object", "-w", "--stdin", stdin="text\n")
    for name in (f"{APP}/{'n' * 300}.md", f"{APP}/z.md"):
        other.git("update-index", "--add", "--cacheinfo", f"100644,{blob},{name}")
    other.git("commit", "--no-verify", "-m", "From a file system with long names")
    other.git("push", "--no-verify")
    hub.sync("partial")
    assert (hub / APP / "z.md").exists()
