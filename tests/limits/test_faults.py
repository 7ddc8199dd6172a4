import json
import os
import shutil
import time

import pytest
from support.hubs import APP, Hub
from support.shell import age_file, contents, run, write

from hub_checks.base import hub as core
from hub_checks.model.monitor_table import SNOOZE, Row, Table

DAY = 86_400


def test_a_full_disk_tears_no_note_and_does_not_stop_the_guard(hub, limited):
    hub.set_state(APP, open=["Still briefed"])
    hub.run("journal", APP, "Before.")
    (path,) = (each for each in (hub / "journal").glob("*.md") if "Before." in each.read_text())
    write(path, path.read_text().ljust(400_000) + "\n")
    before = contents(hub.root)
    # In blocks of 512 bytes: room for a part of the entry, then for nothing.
    nearly, full = limited("-f 790"), limited("-f 0")
    for result in (
        nearly.run("journal", APP, "é" * 20_000, code=1),
        full.run("state", APP, "Open", "--add", "More", code=1),
        full.run("remember", APP, "nodes", "Two nodes.", code=1),
    ):
        assert result.stderr.startswith(f"hub: {hub.root}/")
        assert result.stderr.endswith("; free some space, then repeat\n")
    assert contents(hub.root) == before
    assert full.is_denied("rm -rf ~", session="new")
    assert "Still briefed" in full.hook("SessionStart")


def test_on_a_really_full_disk_no_half_of_a_compiled_file_is_kept(hub, tmp_path):
    if not shutil.which("unshare") or run("unshare", "-rm", "true", code=None).returncode:
        pytest.skip("a private mount needs unshare and user namespaces")
    steps = """
        mount -t tmpfs -o size=40m none "$2" && cp -a "$1" "$2/hub" && cd "$2/hub" || exit 9
        find .hub -name '*.pyc' -delete
        head -c 4096 /dev/zero >../page; cat /dev/zero >../fill; rm ../page
        bin/hub context; rm ../fill; bin/hub context
    """
    (tmp_path / "disk").mkdir()
    result = run("unshare", "-rm", "sh", "-c", steps, "sh", hub.root, tmp_path / "disk")
    assert result.stdout.count("# Brief") == 2


def test_a_read_only_hub_is_read_and_guarded(hub):
    # Root has to give up what lets it write anyway.
    drop = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    if drop and (not shutil.which("setpriv") or run(*drop, "true", code=None).returncode):
        pytest.skip("root needs setpriv to be kept from writing")
    hub.run("journal", APP, "Before.")
    call = {"session_id": "new", "tool_name": "Bash", "tool_input": {"command": "rm -rf ~"}}
    start = [*drop, hub / "bin/hub"]
    run("chmod", "-R", "a-w", hub.root)
    try:
        assert "Before." in run(*start, "context").stdout
        for command in (["status"], ["goal", "list"], ["order", "list"], ["ledger", "verify"]):
            run(*start, *command)
        assert "Before." in run(*start, "brain", "search", "before").stdout
        assert "check its permissions" in run(*start, "journal", APP, "More.", code=1).stderr
        assert '"deny"' in run(*start, "hook", "claude", "PreToolUse", stdin=json.dumps(call)).stdout
    finally:
        run("chmod", "-R", "u+w", hub.root)


def test_deleting_local_in_mid_session_loses_nothing_and_opens_no_gate(hub, limited):
    hub.configure(guard={"deny": ["make deploy"]})
    session, hooks = hub.session(APP), limited("-c 0")
    session.start()
    hub.run("send", APP, "Sent before.")
    shutil.rmtree(hub / ".local")
    assert hooks.is_denied("rm -rf ~")
    assert hooks.is_denied("make deploy")
    assert not hooks.is_denied(f"'{hub / 'bin/setup'}'")
    hub.run("journal", APP, "Written after.")
    news = session.prompt()
    assert "Sent before." in news
    assert "Written after." in news
    assert "run bin/setup" in hub.run("sync", "--yes", code=1).stderr
    assert "REFUSED" in run("git", "commit", "--allow-empty", "-mx", cwd=hub.root, code=1).stderr


def test_a_moved_hub_says_so(hub, first_hub, tmp_path):
    (hub / ".local/venv").unlink()
    for name in ("hub-requirements.txt", "bin", "lib", "pyvenv.cfg"):
        (hub / ".local/venv").mkdir(exist_ok=True)
        (hub / ".local/venv" / name).symlink_to(first_hub / ".local/venv" / name)
    write(hub / ".local/venv/hub-home.json", json.dumps({"path": str(hub / ".local/venv")}))
    assert "has moved" not in hub.context()
    assert "the hub has moved" in Hub(hub.root.rename(tmp_path / "elsewhere")).context()


def test_a_clock_that_jumps_loses_nothing(hub):
    if not shutil.which("faketime"):
        pytest.skip("faketime is not installed")

    def at(offset, *args, **options):
        start = ["faketime", "-f", offset, hub / "bin/hub"]
        return run(*start, *args, cwd=hub.root, **options).stdout

    session = hub.session(APP)
    session.start()
    for offset in ("+400d", "-400d"):
        at(offset, "journal", APP, f"At {offset}.")
        at(offset, "goal", "new", APP, f"At {offset}")
    hub.run("journal", APP, "Now.")
    assert "Now." in session.prompt()
    assert "2 record(s)" in hub.run("ledger", "verify").stdout
    brief = hub.context()
    assert all(part in brief for part in ("is dated in the future", "At +400d.", "At -400d.", "Now."))


def test_a_session_that_was_given_up_is_told_to_read_the_brief_again(hub):
    session = hub.session(APP)
    session.start()
    age_file(hub / ".git/hub/sessions/one.live", 8)
    hub.run("finish")
    assert f"since your brief. Run: '{hub / 'bin/context'}' {APP}" in session.prompt()
    hub.run("journal", APP, "Later.")
    news = session.prompt()
    assert ("Later." in news, "since your brief" in news) == (True, False)


def test_what_was_stamped_ahead_of_the_clock_is_not_trusted(hub):
    table = Table(core.Hub(str(hub.root)))
    for name, days in (("near", 30), ("far", 400)):
        table.put(Row(SNOOZE, name, time.time() + days * DAY))
    assert table.snooze_end("far") < time.time() < table.snooze_end("near")
    session = hub.session(APP)
    session.start()
    path, ahead = hub / ".git/hub/sessions/one.live", time.time_ns() + DAY * 10**9
    write(path, json.dumps({**json.loads(path.read_text()), "looked": ahead}))
    write(hub / "memory/nodes.md", "Staging has two nodes.\n")
    assert "two nodes" in session.prompt()
    assert "two nodes" not in session.prompt()
