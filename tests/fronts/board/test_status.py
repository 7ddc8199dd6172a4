import json
import subprocess

from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP, CI
from support.secrets import token
from support.shell import commit, script, write

from hub_checks.base.hub import Hub
from hub_checks.features.guard import grant
from hub_checks.features.sync.item_merge import CLASH
from hub_checks.flows.status import Item, Kind, Status, look
from hub_checks.flows.teams.overnight import trips
from hub_checks.fronts.cli import status
from hub_checks.model import alerts
from hub_checks.model.notes.privacy import Viewer


def test_status_masks_a_secret_that_stands_in_a_note(hub):
    secret = token()
    hub.set_state(APP, broken=[f"Login fails with {secret}"], waiting=[f"Vendor: {secret}"])
    for options in ([], [], ["--json"]):
        text = hub.run("status", *options).stdout
        assert "Login fails with" in text
        assert secret[8:24] not in text


def test_status_sorts_what_matters_and_fits_one_screen(hub, ask_to_push):
    assert "Broken: nothing" in hub.run("status").stdout
    approval = ask_to_push("main", {"a": "1\n"})
    waiting = ["Robin: pick a region", *(f"Vendor: answer {number}" for number in range(60))]
    hub.set_state(APP, broken=["Login \033[2Jfails " + "very " * 80], waiting=waiting)
    hub.set_state(CI, staged=["A private plan"])
    session = hub.session(APP)
    session.start()
    session.prompt("Fix the login")
    text = hub.run("status").stdout
    assert len(text.splitlines()) < 24
    assert max(map(len, text.splitlines())) <= 120
    for part in (f"bin/hub approve {approval}: push", "pick a region", "Login ?[2Jfails", "Fix the login"):
        assert part in text
    assert " of 60)" in text
    assert hub.run("status", "--line").stdout == "4 for you · 1 broken · 1 working · 60 waiting\n"
    session.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "ls"})
    hub.configure(private=[CI])
    kinds = [item["kind"] for item in session.data("status")["needs_you"]]
    assert kinds == ["approval", "dialog", "notice", "asked"]


def test_an_approval_is_shown_command_first_however_its_notice_is_worded(hub, ask_to_push):
    approval = ask_to_push("main", {"a": "1\n"})
    own = Hub(str(hub.root))
    (notice,) = alerts.recorded(own, "approvals")
    notice.text = "Please look at this"
    alerts.replace(own, "approvals", [notice])
    assert f"  bin/hub approve {approval}: push" in hub.run("status").stdout
    shown = json.loads(hub.run("status", "--json").stdout)["needs_you"]
    assert {"kind": "approval", "folder": None, "text": notice.text} in shown


def test_status_knows_clashes_jobs_and_broken_settings(hub, on_path, tmp_path, start_board):
    table = write(tmp_path / "table", "")
    script(on_path / "crontab", f'if [ "$1" = -l ]; then cat {table}; else cat "${{1:--}}" > {table}; fi')
    hub.set_state(APP, open=[f"{CLASH} one or the other"])
    commit(hub.root)
    hub.run("setup")
    hub.run("schedule", "install", "--scheduler", "cron")
    found = json.loads(hub.run("status", "--json").stdout)
    assert found["needs_you"][0]["kind"] == "clash"
    assert {each["name"]: each["level"] for each in found["health"]}["monitor job"] == "ok"
    board = start_board(hub)
    write(hub / "hub.yml", "name: [")
    assert "hub.yml:" in hub.run("status").stdout.splitlines()[2]
    assert "hub.yml:" in board.ask("now")[1].partition('id="needs_you"')[2].partition("</ul>")[0]
    for name in ("now", "folders", "journal", "agents", "work", "monitors", "comms"):
        assert board.ask(name)[0] == 200


def test_watch_prints_each_change(hub):
    argv = [hub / "bin/hub", "status", "--watch", "--json"]
    with subprocess.Popen(argv, stdout=subprocess.PIPE) as watch:
        try:
            assert json.loads(watch.stdout.readline())["broken"] == []
            hub.set_state(APP, broken=["The build"])
            assert json.loads(watch.stdout.readline())["broken"][0]["text"] == "The build"
        finally:
            watch.terminate()


@given(st.lists(st.text(), max_size=30), st.integers(20, 200), st.integers(9, 60))
def test_any_text_stays_within_the_screen(texts, columns, rows):
    items = [Item(Kind.STATE, APP, text) for text in texts]
    found = Status("hub", items, items, working=[], waiting=items, not_understood=[], health=[])
    lines = [text for _, text in status.screen(found, columns, rows)]
    assert len(lines) < rows
    assert all(line.isprintable() and len(line) <= columns for line in lines)


def test_away_mode_and_a_team_elsewhere_are_shown(hub, start_board, monkeypatch):
    own = Hub(str(hub.root))
    monkeypatch.setattr(grant, "current", lambda _: grant.Grant(0, 86_400, False, ()))
    found = look(own, Viewer(own, None))
    assert f"away: on until {grant.clock(86_400)}" in str(status.screen(found, 80, 24))
    assert status.one_line(found).endswith("away")
    hub.configure(teams__machines={"night": "127.0.0.1:1"})
    trips.save(own, trips.Trip("abc123", "night", APP, "Port <b>it</b>", "", "", "main"))
    assert "unknown · night · bin/hub team status abc123" in hub.run("status").stdout
    page = start_board(hub).ask("agents")[1]
    assert all(part in page for part in ("on night", "Port &lt;b&gt;it", "bin/hub team status abc123"))
