import json
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support.hubs import APP
from support.secrets import token
from support.shell import script, wait_for, write

from hub_checks.base import logs
from hub_checks.base.hub import Hub as Clone
from hub_checks.base.machine import machine_name
from hub_checks.base.records.schedule import Clocks
from hub_checks.flows.scheduling import job_environment, job_runner, jobs

STAND_IN = """
import os
EXAMPLE = ""
def configure(parser): parser.add_argument("--auto", action="store_true", required=True)
def run(hub, args): os.execv(hub.path("job"), ["job"])
"""


@pytest.fixture
def job(hub):
    """Puts a script in the briefing's place."""
    hub.configure(schedule__machine=machine_name())
    write(hub / ".hub/hub_checks/fronts/cli/briefing.py", STAND_IN)
    return lambda body: script(hub / "job", body)


def last(hub, name="briefing"):
    return next(row for row in json.loads(hub.run("schedule", "--json").stdout)["jobs"] if row["job"] == name)


def start(hub):
    runner = subprocess.Popen([hub / "bin/schedule", "run", "briefing"], stdout=subprocess.DEVNULL)
    return runner, int(wait_for(lambda: (hub / "pid").exists() and (hub / "pid").read_text()))


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.long
def test_a_run_is_recorded_and_logged_masked(hub, job):
    for code, result, passed_on in ((0, "ok", 0), (3, "unknown", 3), (7, "failed", 1)):
        job(f"echo first; echo 'done with {token()}' >&2; exit {code}")
        shown = hub.run("schedule", "run", "briefing", code=passed_on).stdout
        assert shown.startswith(f"{result}: done with [masked")
        assert last(hub)["result"] == result
    log = (hub / ".local/logs/briefing.log").read_text()
    assert log.count("  first\n") == 3
    assert token() not in log + (hub / ".git/hub/schedule/briefing.json").read_text()


def test_a_job_never_overlaps_itself_even_when_its_runner_is_killed(hub, job):
    job("echo $$ > pid; exec sleep 30")
    runner, pid = start(hub)
    assert "has not ended" in hub.run("schedule", "run", "briefing").stdout
    assert last(hub)["result"] == "running"
    runner.kill()
    runner.wait()
    assert "has not ended" in hub.run("schedule", "run", "briefing").stdout
    os.kill(pid, signal.SIGTERM)
    assert "cut off" in last(hub)["summary"]


def test_ending_the_runner_ends_the_job(hub, job):
    job("sleep 30 & echo $! > pid; wait")
    runner, pid = start(hub)
    runner.terminate()
    assert runner.wait(10) == 3
    wait_for(lambda: is_gone(pid), 5)
    assert last(hub)["summary"] == "interrupted"


def test_a_job_that_hangs_is_ended_and_its_output_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(job_runner, "GRACE_SECONDS", 0.2)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    program = script(tmp_path / "job", "trap '' TERM; sleep 30 & echo $!; wait")
    with open(tmp_path / "lock", "w") as lock:
        result, _, output = job_runner.execute([str(program)], str(tmp_path), 0.5, lock.fileno())
    assert (result, "time limit of 0.5 s" in output) == ("failed", True)
    wait_for(lambda: is_gone(int(output.split()[0])), 5)


@pytest.mark.parametrize(
    ("commands", "summary"),
    [
        ("echo first; echo any wording >&2; exit 1", "any wording"),
        ("echo a warning >&2; echo done", "done"),
        ("echo first; echo 'failed: no remote'; exit 1", "no remote"),
        ("exit 3", "it printed nothing"),
    ],
)
def test_a_job_is_summed_up_by_its_last_line(tmp_path, monkeypatch, commands, summary):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    with open(tmp_path / "lock", "w") as lock:
        assert job_runner.execute(["sh", "-c", commands], str(tmp_path), 60, lock.fileno()).summary == summary


def test_sync_logs_once_and_a_broken_config_is_a_failure(hub):
    hub.configure(sync__auto=True)
    hub.run("schedule", "run", "sync")
    assert (hub / ".local/logs/sync.log").read_text().count("\n") == 1
    write(hub / "hub.yml", (hub / "hub.yml").read_text() + "nonsense: 1\n")
    hub.run("schedule", "run", "sync", code=1)
    assert "failed: hub.yml:" in (hub / ".local/logs/sync.log").read_text()


def test_the_monitors_time_limit_covers_every_wave(hub):
    hub.configure(monitors__parallel=2)
    for number in range(20):
        script(hub / APP / f"monitors.d/{number}.sh", "")
    assert jobs.time_limit(Clone(str(hub.root)), "monitor") > 10 * 300
    script(hub / APP / "monitors.d/slow.sh", "# monitor: timeout=3000")
    assert jobs.time_limit(Clone(str(hub.root)), "monitor") > 3000 + 10 * 300


def test_the_real_jobs_run_and_an_open_alert_is_no_failure(hub):
    hub.configure(schedule__machine=machine_name(), briefing__max_cost=0, notify__desktop=False)
    script(hub / APP / "monitors.d/disk.sh", "echo 'ALERT the disk is full'")
    assert hub.run("schedule", "run", "monitor").stdout == "ok: 1 alert\n"
    assert hub.run("schedule", "run", "briefing").stdout.startswith("ok: written plainly")
    assert hub.journal().count("the disk is full") >= 2


def test_the_schedulers_login_wins_and_a_dead_agent_is_dropped(tmp_path):
    carried = {"PATH": "/ours", "DISPLAY": ":0", "SSH_AUTH_SOCK": str(tmp_path / "gone")}
    given = {"PATH": "/bin", "DISPLAY": ":1", "CLAUDECODE": "1", "AGENT_HUB_PINNED": "A", "A": "theirs"}
    given |= dict.fromkeys(["AGENT_HOST", "AGENT_DIRECTORY", "CODEX_SESSION_ID", "GEMINI_CLI"], "1")
    assert job_environment.for_job(carried, given) == {"PATH": "/ours", "DISPLAY": ":1"}


def test_time_awake_leaves_out_sleep_and_survives_a_restart():
    yesterday, uptime = time.time() - 86_400, time.monotonic()
    assert Clocks(yesterday, uptime - 60).seconds_awake_since() == pytest.approx(60, abs=5)
    after_restart = Clocks(yesterday, uptime + 1000).seconds_awake_since()
    assert after_restart == pytest.approx(min(uptime, 86_400), abs=5)


def test_a_full_log_rotates(tmp_path):
    path = tmp_path / "logs/job.log"
    for letter in "abc":
        logs.append(str(path), letter * (logs.MAX_BYTES + 1))
    assert {each.name: each.read_text()[0] for each in path.parent.iterdir()} == {
        "job.log": "c",
        "job.log.1": "b",
    }


def test_a_daemon_that_a_monitor_starts_does_not_stop_later_runs(hub):
    hub.configure(schedule__machine=machine_name())
    daemon = "import os, time; os.setsid(); print(os.getpid(), flush=True); time.sleep(60)"
    body = f'{sys.executable} -c "{daemon}" > pid &\nuntil [ -s pid ]; do sleep 0.1; done; echo up'
    path = script(hub / APP / "monitors.d/starts.sh", body)
    hub.run("schedule", "run", "monitor")
    try:
        script(path, "echo up")
        assert hub.run("schedule", "run", "monitor").stdout == "ok: 1 ok\n"
    finally:
        os.kill(int((hub / "pid").read_text()), signal.SIGKILL)


def test_monitors_that_take_turns_at_ssh_all_get_their_time(hub):
    for number in range(80):
        script(hub / APP / f"monitors.d/m{number}.sh", "bin/remote uptime")
    assert jobs.time_limit(Clone(str(hub.root)), jobs.MONITOR) > 10 * 300


def test_the_certificates_of_curl_and_git_are_carried(hub, monkeypatch):
    variables = {"CURL_CA_BUNDLE": "/etc/acme.pem", "GIT_SSL_CAINFO": "/etc/acme.pem"}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert job_environment.capture(Clone(str(hub.root))).items() >= variables.items()
