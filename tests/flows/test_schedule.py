import json
import os
import plistlib
import re
import shlex
import shutil
import subprocess
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import Hub
from support.secrets import token
from support.shell import contents, run, script, wait_for, write

from hub_checks.adapters.scheduler import Entry, cron, launchd, systemd
from hub_checks.base.hub import Hub as Clone
from hub_checks.base.machine import machine_name
from hub_checks.flows.scheduling import schedule

AWKWARD = 'it\'s 100% "$HOME" \\\\ \\% `é` #1'
THEIRS = (
    "MAILTO=me\n\n# caf\udce9\t \n0 3 * * * date +\\%F\n"
    "15,45 * * * * /other/bin/hub schedule run sync # agent-hub 0123456789abcdef sync\n"
)
KEY = "00112233aabbccdd"
JOBS = ["briefing", "monitor", "sync"]


class Crontab:
    """The real program, with a folder of the test's own mounted over the spool."""

    def __init__(self, folder, on_path):
        self.spool = folder / "spool"
        (self.spool / "crontabs").mkdir(parents=True)
        if not (shutil.which("crontab") and shutil.which("unshare")):
            pytest.skip("needs crontab, and unshare to keep it from this machine's own crontabs")
        if os.getuid() == 0 and os.path.isdir("/var/spool/cron/crontabs"):
            shutil.copymode("/var/spool/cron/crontabs", self.spool / "crontabs")
        mount = f"mount --bind {shlex.quote(str(self.spool))} /var/spool/cron"
        self.private = [
            "unshare",
            "-m" if os.getuid() == 0 else "-rm",
            "sh",
            "-c",
            f'{mount} && exec "$@"',
            "sh",
        ]
        self.program = script(
            on_path / "crontab", f'exec {shlex.join([*self.private, shutil.which("crontab")])} "$@"'
        )
        if (result := run(self.program, "-", stdin="\n", code=None)).returncode:
            pytest.skip(f"crontab cannot run in a private mount namespace: {result.stderr.strip()}")
        run(self.program, "-r")

    def text(self):
        return run(self.program, "-l", code=None).stdout

    def set(self, text):
        run(self.program, "-", stdin=text)

    def jobs(self):
        return re.findall(r"# agent-hub (?!0123456789abcdef)\w+ (\w+)", self.text())


@pytest.fixture
def crontab(tmp_path, on_path, home):
    return Crontab(tmp_path, on_path)


@pytest.fixture
def installed(hub, crontab):
    hub.configure(sync__auto=True)
    crontab.set(THEIRS)
    hub.run("schedule", "install", "--scheduler", "cron")
    return hub


def status(hub, code=0):
    return {row["job"]: row for row in json.loads(hub.run("schedule", "--json", code=code).stdout)["jobs"]}


def age(hub, job, hours, awake_hours):
    """As if the job had been added that long ago, and had never run."""
    path = hub / ".git/hub/schedule/installed.json"
    record = json.loads(path.read_text())
    record["added"][job] = {
        "wall": time.time() - hours * 3600,
        "awake": time.monotonic() - awake_hours * 3600,
    }
    write(path, json.dumps(record))


def entries(root, time_of_day=(8, 5)):
    hub, errors = f"{root}/bin/hub", f"{root}/errors"
    return [
        Entry("briefing", hub, ("schedule", "run", "briefing"), errors, time_of_day[1:], time_of_day[0]),
        Entry("sync", hub, ("schedule", "run", "sync"), errors, (15, 45)),
    ]


def test_install_is_repeatable_and_uninstall_leaves_the_rest_byte_for_byte(installed, crontab):
    before = crontab.text()
    assert crontab.jobs() == JOBS
    assert before.startswith("0 8 * * 1-5 ")
    assert before.endswith(THEIRS)
    assert f'machine: "{machine_name()}"' in (installed / "hub.yml").read_text()
    installed.run("schedule", "install")
    assert crontab.text() == before
    assert all(row["installed"] and row["last_run"] is None for row in status(installed).values())
    assert "Would remove" in installed.run("schedule", "uninstall", "--dry-run").stdout
    assert crontab.text() == before
    installed.run("schedule", "uninstall")
    installed.run("setup")
    assert crontab.text() == THEIRS
    assert not any(row["installed"] for row in status(installed).values())
    cron.write("0123456789abcdef", [])
    assert not os.path.exists(os.path.expanduser("~/.cache/agent-hub"))


@pytest.mark.parametrize(("words", "env"), [(["--dry-run"], {}), ([], {"SCHEDULE_DRY": "1"})])
def test_a_dry_run_changes_nothing(hub, crontab, words, env):
    before = contents(hub.root), contents(hub / ".git/hub")
    shown = hub.run("schedule", "install", "--scheduler", "cron", *words, env=env).stdout
    assert re.findall(r"schedule run (\w+)", shown) == ["briefing", "monitor"]
    assert (contents(hub.root), contents(hub / ".git/hub")) == before
    assert crontab.text() == ""


def test_a_crontab_that_cannot_be_read_is_not_taken_for_empty(hub, on_path, tmp_path):
    script(
        on_path / "crontab",
        f'[ "$1" = -l ] || touch {tmp_path}/written; echo "Permission denied" >&2; exit 1',
    )
    assert "Permission denied" in hub.run("schedule", "install", "--scheduler", "cron", code=1).stderr
    assert not (tmp_path / "written").exists()
    assert hub.git("status", "--porcelain") == ""


def test_with_nothing_installed_no_scheduler_is_asked(hub, on_path, tmp_path):
    for name in ("crontab", "systemctl", "launchctl"):
        script(on_path / name, f"touch {tmp_path}/asked")
    hub.run("setup")
    hub.session().start()
    assert "bin/schedule install" in hub.run("schedule", "status").stdout
    assert hub.doctor()["schedule_is_installed"]["status"] == "warned"
    assert schedule.uninstall(Clone(str(hub.root))) == ["No job is installed."]
    assert not (tmp_path / "asked").exists()


@pytest.mark.parametrize(("name", "problem"), [("a\nb", "newline"), ("/".join(["x" * 200] * 3), "too long")])
def test_a_path_that_cron_cannot_hold_is_refused(hub, crontab, tmp_path, name, problem):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    moved = Hub(hub.root.rename(tmp_path / name))
    assert problem in moved.run("schedule", "install", "--scheduler", "cron", code=1).stderr
    assert crontab.text() == ""


@given(st.text("a %\\'\"$`#é*", min_size=1), st.sampled_from([r"\\([%\\])", r"\\(%)"]))
def test_a_word_survives_either_kind_of_cron_and_the_shell(word, escapes):
    quoted = cron.quote(word)
    assert "%" not in re.sub(r"\\.", "", quoted)
    command = re.sub(escapes, r"\1", quoted)
    assert run("sh", "-c", f"printf %s {command}").stdout == word


def test_the_cron_daemon_runs_a_job_from_an_awkward_path(hub, crontab, tmp_path):
    daemon = shutil.which("cron", path="/usr/sbin")
    if not daemon or os.getuid():
        pytest.skip("needs Debian's cron daemon, and root to start it")
    hub = Hub(hub.root.rename(tmp_path / AWKWARD))
    hub.configure(sync__auto=True)
    hub.run("schedule", "install", "--scheduler", "cron")
    crontab.set(crontab.text().replace("15,45 * * * *", "@reboot"))
    # Its own /run makes this a boot, and it must not see this machine's system jobs.
    hide = (
        "mount -t tmpfs none /run && mount -t tmpfs none /etc/cron.d && mount --bind /dev/null /etc/crontab"
    )
    process = subprocess.Popen([*crontab.private, "sh", "-c", f"{hide} && exec {daemon} -f"])
    try:
        record = hub / ".git/hub/schedule/sync.json"
        wait_for(lambda: record.exists() and json.loads(record.read_text())["ended"])
    finally:
        process.terminate()
        process.wait()
    assert status(hub)["sync"]["result"] == "ok"
    assert hub.git("status", "--porcelain") == ""


def test_a_runner_that_cannot_start_is_not_silent(installed, crontab, first_hub):
    shutil.rmtree(installed / ".local")
    line = next(line for line in crontab.text().split("\n") if "run monitor" in line)
    run("sh", "-c", line.split(" ", 5)[5], code=1)
    assert "run bin/setup" in installed.context()
    installed.borrow_venv(first_hub)
    assert "could not start: this clone is not set up" in status(installed, code=1)["monitor"]["problem"]
    installed.run("setup")
    assert not status(installed)["monitor"]["problem"]


def test_setup_and_the_runner_follow_the_settings(installed, crontab):
    installed.configure(briefing__time="7:30")
    installed.run("setup", env={"SCHEDULE_DRY": "1"})
    assert crontab.text().startswith("0 8 ")
    assert "updated in cron: briefing" in installed.run("setup").stdout
    assert crontab.text().startswith("30 7 * * 1-5 ")
    installed.configure(sync__auto=False)
    assert "skipped: sync.auto is off" in installed.run("schedule", "run", "sync").stdout
    wait_for(lambda: crontab.jobs() == ["briefing", "monitor"])


def test_a_session_after_a_move_brings_the_jobs_along(installed, crontab, tmp_path):
    moved = Hub(installed.root.rename(tmp_path / "elsewhere"))
    assert "where the hub was before" in status(moved, code=1)["sync"]["problem"]
    moved.session().start()
    wait_for(lambda: "elsewhere" in (moved / ".git/hub/schedule/checked.json").read_text())
    assert crontab.jobs() == JOBS
    assert "the hub" not in crontab.text()
    assert all(row["installed"] for row in status(moved).values())


def test_a_copy_takes_the_jobs_only_when_asked_and_then_keeps_them(installed, crontab, tmp_path):
    before = crontab.text()
    copy = installed.copy_to(tmp_path / "copy")
    assert schedule.uninstall(Clone(str(installed.copy_to(tmp_path / "second").root)))
    assert "another clone" in copy.run("setup").stdout
    assert crontab.text() == before
    copy.run("schedule", "install", "--scheduler", "cron")
    installed.configure(briefing__time="09:00")
    installed.run("setup")
    assert "another clone" in status(installed)["sync"]["problem"]
    schedule.uninstall(Clone(str(installed.root)))
    assert crontab.text() == before.replace("'", "").replace("the hub", "copy")
    schedule.uninstall(Clone(str(copy.root)))
    assert crontab.text() == THEIRS


def test_a_second_machine_gets_only_sync_until_it_takes_over(hub, crontab):
    hub.configure(sync__auto=True, schedule__machine="desk")
    assert "run on desk" in hub.run("schedule", "install", "--scheduler", "cron").stdout
    assert crontab.jobs() == ["sync"]
    assert status(hub)["monitor"]["machine"] == "desk"
    assert "bin/sync --accept on desk" in hub.run("schedule", "install", "--here").stdout
    assert crontab.jobs() == JOBS
    hub.configure(schedule__machine="desk")
    assert hub.run("schedule", "run", "briefing").stdout == "skipped: it runs on desk\n"
    wait_for(lambda: crontab.jobs() == ["sync"])
    hub.configure(schedule__machine="")
    hub.run("schedule", "follow")
    assert "no machine runs the briefing" in hub.context()


def test_a_stopped_job_is_noticed_and_a_weekend_asleep_is_not(installed):
    age(installed, "monitor", hours=64, awake_hours=0.4)
    installed.run("schedule", "follow")
    assert not status(installed)["monitor"]["problem"]
    assert "monitor job" not in installed.context()
    age(installed, "monitor", hours=6 * 24, awake_hours=0.4)
    installed.run("schedule", "follow")
    assert "the monitor job has not run since" in installed.context()
    age(installed, "monitor", hours=4, awake_hours=4)
    assert "has stopped" in status(installed, code=1)["monitor"]["problem"]
    assert installed.doctor()["job_runs[monitor]"]["status"] == "failed"
    write(installed / ".git/hub/schedule/checked.json", json.dumps({"root": str(installed.root), "at": 0}))
    installed.session().start()
    wait_for(lambda: "the monitor job has stopped" in installed.context())


def test_a_run_that_is_damaged_or_dated_in_the_future_is_not_healthy(installed):
    path = installed / ".git/hub/schedule/sync.json"
    later = time.time() + 90 * 86_400
    done = {
        "started": later,
        "awake": 1,
        "pid": 1,
        "ended": later,
        "result": "ok",
        "summary": "",
        "failures": 0,
    }
    write(path, json.dumps(done))
    assert "dated in the future" in status(installed, code=None)["sync"]["problem"]
    write(path, "")
    assert "is damaged" in status(installed, code=1)["sync"]["problem"]


def test_jobs_removed_by_hand_are_reported_and_not_put_back(installed, crontab):
    crontab.set(THEIRS)
    assert "not in the scheduler" in status(installed, code=1)["sync"]["problem"]
    installed.run("setup")
    assert crontab.text() == THEIRS
    assert "gone from cron" in installed.context()


@pytest.mark.long
def test_a_job_that_keeps_failing_reaches_the_brief_until_it_works(installed):
    installed.git("remote", "add", "origin", installed / "nowhere")
    for _ in range(3):
        assert "the sync job" not in installed.context()
        installed.run("schedule", "run", "sync", code=1)
    assert "the sync job has not worked for 3 run(s)" in installed.context()
    installed.git("remote", "remove", "origin")
    installed.run("schedule", "run", "sync")
    assert "the sync job" not in installed.context()
    assert re.search(r"last run .*, ok", installed.doctor()["job_runs[sync]"]["detail"])


def test_jobs_carry_locations_but_no_token_and_nothing_of_a_session(hub, crontab, tmp_path):
    other = write(tmp_path / "other/.hub/run.py", "").parents[1]
    session = {
        "AGENT_HUB": other,
        "AGENT_HUB_PINNED": "GH_CONFIG_DIR",
        "GH_CONFIG_DIR": "/x",
        "CLAUDECODE": 1,
    }
    secrets = {"GH_TOKEN": token(), "HTTPS_PROXY": f"http://me:{token()}@127.0.0.1:9"}
    shell = {"PATH": f"{os.environ['PATH']}:.::{other}:/gone:/bin", "GNUPGHOME": "/keys", "CODEX_HOME": "/cx"}
    hub.run("schedule", "install", "--scheduler", "cron", env={**session, **secrets, **shell})
    text = (hub / ".git/hub/schedule/installed.json").read_text()
    variables = json.loads(text)["variables"]
    places = variables["PATH"].split(":")
    assert (variables["GNUPGHOME"], variables["CODEX_HOME"]) == ("/keys", "/cx")
    assert variables.keys().isdisjoint({**session, **secrets})
    assert token() not in text
    assert variables["PATH"].startswith(os.environ["PATH"])
    assert {".", "", str(other), "/gone"}.isdisjoint(places)
    assert len(places) == len(set(places))


def test_the_doctor_looks_for_the_agent_on_the_jobs_path(installed, tmp_path):
    installed.configure(agent__command="claude-acme")
    shell = {"PATH": f"{os.environ['PATH']}:{script(tmp_path / 'later/claude-acme', '').parent}"}
    assert installed.doctor(env=shell)["jobs_find_the_agent[agent]"]["status"] == "failed"
    installed.run("schedule", "install", env=shell)
    assert installed.doctor(env=shell)["jobs_find_the_agent[agent]"]["status"] == "passed"


def test_the_doctor_reads_secrets_as_the_jobs_would(installed, tmp_path):
    program = script(
        tmp_path / "vault", '[ "$1" = unset ] || echo value; [ "$1" != locked ] || [ "$UNLOCKED" ]'
    )
    installed.configure(
        keyring__command=f"{program} {{name}}", secrets=["plain", "locked"], notify__apprise=["unset"]
    )
    installed.run("secret", "--has", "locked", env={"UNLOCKED": "1"})
    checks = installed.doctor(env={"UNLOCKED": "1"})
    plain, locked, unset = (checks[f"jobs_can_read_secret[{name}]"] for name in ("plain", "locked", "unset"))
    assert [row["status"] for row in (plain, locked, unset)] == ["passed", "failed", "failed"]
    assert "keyring.command failed" in locked["detail"]
    assert "printed nothing" in unset["detail"]


def test_units_and_calendars_pass_systemd_analyze(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("systemd-analyze is not installed")
    units = {
        name: text for each in entries(tmp_path / AWKWARD) for name, text in systemd.units(KEY, each).items()
    }
    paths = [write(tmp_path / "units" / name, text) for name, text in units.items()]
    result = run("systemd-analyze", "--user", "verify", *paths, env={"XDG_RUNTIME_DIR": tmp_path})
    assert "agent-hub" not in result.stdout + result.stderr
    calendars = re.findall("OnCalendar=(.*)", "".join(units.values()))
    assert re.findall("Normalized form: (.*)", run("systemd-analyze", "calendar", *calendars).stdout) == [
        "Mon..Fri *-*-* 08:05:00",
        "*-*-* *:15,45:00",
    ]


def test_systemd_is_chosen_only_when_it_answers_and_replaces_cron(installed, crontab, on_path, home):
    theirs = write(home / ".config/systemd/user/agent-hub-0123456789abcdef-sync.timer", "[Timer]\n")
    script(on_path / "systemctl", "exit 1")
    assert "does not answer" in installed.run("schedule", "install", "--scheduler", "systemd", code=1).stderr
    script(on_path / "systemctl", "echo ActiveState=active")
    installed.run("schedule", "install", "--scheduler", "systemd")
    assert crontab.text() == THEIRS
    assert len(list(theirs.parent.iterdir())) == 7
    assert all(row["installed"] for row in status(installed).values())
    script(on_path / "systemctl", "echo ActiveState=inactive")
    assert "switched off" in status(installed, code=1)["sync"]["problem"]
    installed.run("schedule", "uninstall")
    assert list(theirs.parent.iterdir()) == [theirs]


def test_plists_parse_and_only_a_changed_one_is_reloaded(home, on_path, tmp_path):
    calls = tmp_path / "calls"
    script(on_path / "launchctl", f'echo "$1 ${{2##*.}}" >> {calls}')
    launchd.write(KEY, entries(f"/{AWKWARD}<&"))
    path = home / f"Library/LaunchAgents/ai.agent-hub.{KEY}.briefing.plist"
    agent = plistlib.loads(path.read_bytes())
    assert agent["ProgramArguments"] == [f"/{AWKWARD}<&/bin/hub", "schedule", "run", "briefing"]
    assert agent["StartCalendarInterval"] == [{"Weekday": day, "Hour": 8, "Minute": 5} for day in range(1, 6)]
    calls.unlink()
    launchd.write(KEY, entries(f"/{AWKWARD}<&", (9, 0)))
    assert re.findall("bootout (.*)", calls.read_text()) == ["briefing"]
    assert calls.read_text().count("bootstrap") == 1
    launchd.write(KEY, [])
    assert not list(path.parent.iterdir())
