import os
import signal
import subprocess
import sys
from xml.etree import ElementTree

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hubs import APP, CI
from support.secrets import token
from support.shell import run, wait_for, write

from hub_checks.features.monitors.monitor import Monitor
from hub_checks.features.monitors.protocol import read, without_stamp
from hub_checks.features.monitors.supervisor import Ended


def is_gone(pid_file):
    try:
        return psutil.Process(int(pid_file.read_text())).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_no_monitors_is_no_failure(hub):
    assert "No monitors." in hub.run("monitor").stdout
    assert hub.git("status", "--porcelain") == ""


def test_every_way_of_going_wrong_is_an_alert_that_names_its_cause(monitors):
    monitors.script("fine.sh", "echo all good")
    monitors.script("alerts.sh", "echo up; seq 50; echo ALERT: disk is full")
    monitors.script("exits.sh", "echo up; echo no such table >&2; exit 4")
    monitors.script("killed.sh", "echo up; kill -SEGV $$")
    monitors.script("silent.sh", "true")
    monitors.script("floods.sh", "yes")
    monitors.script("option.sh", "# monitor: failres=3\necho up")
    monitors.script("no-bit.sh", "echo up").chmod(0o644)
    monitors.script("unsure.sh", "echo UNKNOWN the vendor has no status page today")
    monitors.python("test_misnamed.py", "def test_it(): pass")
    monitors.python("windows.sh", "#!/bin/sh\r\necho up\r\n").chmod(0o755)
    monitors.python("marked.sh", "\ufeff#!/bin/sh\necho up\n").chmod(0o755)
    monitors.python("bare.sh", "yes up | head -1").chmod(0o755)
    monitors.python("lost", "#!/no/such/interpreter\n").chmod(0o755)
    (monitors.hub / CI / "monitors.d/link.sh").symlink_to("nowhere")
    for name in ("README.md", "_lib.sh", "old.sh.disabled", "fine.sh~", "hosts.json", "helper.py"):
        monitors.python(name, "# not a monitor")
    found = monitors.run(code=1)
    assert found.pop("fine.sh") == ("ok", "all good")
    assert found.pop("bare.sh") == ("ok", "up")
    assert found.pop("unsure.sh") == ("unknown", "the vendor has no status page today")
    causes = {
        "alerts.sh": "disk is full",
        "exits.sh": "exited with code 4: no such table",
        "killed.sh": "crashed (Segmentation fault",
        "silent.sh": "printed nothing",
        "floods.sh": "printed over 1 MB",
        "option.sh": "option failres is wrong",
        "no-bit.sh": f"chmod +x {CI}/monitors.d/no-bit.sh",
        "test_misnamed.py": "rename it to monitor_NAME.py",
        "windows.sh": "Unix line ends",
        "marked.sh": "no byte order mark",
        "lost": "exited with code 12",
        "link.sh": "not a file that can be read",
    }
    assert found.keys() == causes.keys()
    for name, cause in causes.items():
        assert found[name][0] == "alert"
        assert cause in found[name][1]
    (notification,) = monitors.notifications()
    assert "12 monitor alerts" in notification


def test_they_run_side_by_side(monitors, tmp_path):
    """Each can end only once all of them have started."""
    (tmp_path / "here").mkdir()
    wait = f'touch "{tmp_path}/here/$$"; until [ $(ls "{tmp_path}/here" | wc -l) = 12 ]; do sleep 0.1; done'
    for number in range(6):
        monitors.script(f"m{number}.sh", f"{wait}; echo met")
    monitors.python(
        "monitor_meet.py",
        f"""
        import os, pytest
        @pytest.mark.parametrize("number", range(6))
        def test_meets(number):
            assert os.system({wait!r}) == 0
        """,
    )
    assert len(monitors.run(code=0, env={"MONITOR_TIMEOUT": 30})) == 12


def test_the_time_limit_ends_everything_that_a_monitor_started(monitors, tmp_path):
    monitors.script(
        "hangs.sh",
        f"""# monitor: timeout=1
        sh -c 'trap "" TERM; echo $$ > {tmp_path}/stubborn; sleep 300' &
        {sys.executable} -S -c 'import os, time; os.setsid(); time.sleep(300)' & echo $! > {tmp_path}/left
        wait""",
    )
    monitors.script("leaves.sh", f"sleep 300 & echo $! > {tmp_path}/behind; echo done")
    assert monitors.run() == {"hangs.sh": ("alert", "it timed out after 1 s"), "leaves.sh": ("ok", "done")}
    wait_for(lambda: all(is_gone(tmp_path / name) for name in ("stubborn", "left", "behind")), 5)


@pytest.mark.long
def test_a_stopped_run_leaves_no_process_and_no_verdict(monitors, hub, tmp_path):
    monitors.script("slow.sh", f"echo $$ > {tmp_path}/new; mv {tmp_path}/new {tmp_path}/pid; sleep 300")
    with subprocess.Popen([hub / "bin/monitor", "--auto"], stdout=subprocess.DEVNULL) as process:
        wait_for((tmp_path / "pid").exists)
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 3
    wait_for(lambda: is_gone(tmp_path / "pid"), 5)
    assert monitors.entries() == []


def test_output_is_capped_and_masked_wherever_it_goes(monitors, hub, tmp_path):
    write(
        tmp_path / "leak", f"{'x ' * 140}{token()}\nALERT \x1b]0;title\x07 key {token(1)}\n" + "more\n" * 99
    )
    monitors.script("leaky.sh", f"cat {tmp_path}/leak")
    printed = hub.run("monitor", f"--junitxml={tmp_path}/junit.xml", code=1).stdout
    everywhere = [printed, hub.journal(), hub.context(), *monitors.notifications()]
    everywhere += [path.read_text() for path in (*(hub / "monitors").iterdir(), tmp_path / "junit.xml")]
    for text in everywhere:
        assert "key " in text
        assert not any(piece in text for piece in (token()[:12], token(1)[:12], "\x1b"))
    assert hub.journal().count("more\n") == 18
    assert "(81 more lines)" in hub.journal()


@pytest.mark.long
def test_a_secret_of_plain_words_is_masked_too(monitors, hub, keyring):
    hub.run("secret", "--set", "vault", stdin="purple monkey dishwasher")
    monitors.script("uses.sh", 'echo "got $(bin/secret vault)"')
    monitors.python(
        "monitor_uses.py",
        """
        def test_prints(secret):
            print("got", secret("vault"))
        def test_compares(secret):
            assert "a" * 110 + secret("vault") + "b" * 200 == "other"
        def test_crashes(secret):
            import os
            print(secret("vault"), flush=True)
            os._exit(0)
        def test_lacks(secret):
            secret("other")
        """,
    )
    found = monitors.run(code=1)
    assert found["uses.sh"] == found["monitor_uses.py::test_prints"] == ("ok", "got [masked: vault]")
    assert "bin/secret --set other" in found["monitor_uses.py::test_lacks"][1]
    assert "purple" not in f"{found}{hub.journal()}"


def test_a_monitor_runs_at_the_root_with_the_hubs_pins_and_nothing_of_pytest(monitors, hub, tmp_path):
    hub.configure(env={"AWS_PROFILE": "acme"})
    monitors.script(
        "where.sh", 'echo "$PWD $AGENT_FOLDER $AWS_PROFILE [$PYTHONPATH$(env | grep ^PYTEST_DIS)]"'
    )
    assert monitors.run(cwd=tmp_path)["where.sh"] == ("ok", f"{hub.root} {CI} acme []")


@pytest.mark.long
def test_overrides_of_another_hubs_session_are_ignored(monitors):
    monitors.script("slow.sh", "sleep 2; echo ALERT late")
    overrides = {"MONITOR_TIMEOUT": 1, "MONITOR_QUIET": 1}
    assert monitors.run("--dry-run", env=overrides)["slow.sh"][1] == "it timed out after 1 s"
    assert monitors.run(env={**overrides, "AGENT_HUB": "/another/hub"})["slow.sh"][1] == "late"
    assert len(monitors.notifications()) == 1
    assert "MONITOR_TIMEOUT" in monitors.hub.run("monitor", env={"MONITOR_TIMEOUT": "5m"}, code=2).stderr


@pytest.mark.long
def test_pytest_runs_them_with_its_own_options(monitors, hub, tmp_path):
    monitors.script("up.sh", "echo up", APP)
    monitors.script("down.sh", "echo ALERT down")
    monitors.script("unsure.sh", "echo UNKNOWN")
    monitors.python("monitor_x.py", "def test_one(): pass\ndef test_two(): pass")

    def pytest_(*args, code):
        return run(sys.executable, "-m", "pytest", "--hub-monitors", *args, cwd=hub.root, code=code).stdout

    assert "monitor_x.py::test_two" in pytest_("--collect-only", code=0)
    assert monitors.entries() == []
    assert "1 passed, 4 deselected" in pytest_("-k", "test_two", code=0)
    assert "1 failed, 3 passed, 1 skipped" in pytest_(f"--junitxml={tmp_path}/j.xml", "-n", "2", code=1)
    assert ElementTree.parse(tmp_path / "j.xml").find(".//failure").get("message") == "down"
    assert len(monitors.entries()) == 5
    assert list(monitors.run("app", code=0)) == ["up.sh"]
    assert list(monitors.run("monitors.d/unsure.sh", cwd=hub / CI, code=3)) == ["unsure.sh"]
    assert "no monitor matches nope" in hub.run("monitor", "nope", code=2).stderr
    assert hub.run("monitor", "-k", "nope", code=2)
    assert hub.run("monitor", "--auto").stdout.endswith("\n1 alert, 3 ok, 1 unknown\n")


@pytest.mark.parametrize(
    "stamp",
    [
        "Fri 10:05 UTC | ",
        "2026-10-30 10:05Z | ",
        "2026-10-30T10:05:07.123+02:00 ",
        "[2026-10-30 10:05:07] ",
        "Fri Oct 30 10:05:07 UTC 2026 - ",
        "Fri, 30 Oct 2026 10:05:07 +0000 | ",
        "Fri Oct  2 10:05:07 AM CEST 2026: ",
        "Mo 10:05 UTC | ",
        "30.10.2026 10:05 ",
        "10:05 ",
        "2026-10-30 | ",
    ],
)
def test_a_leading_time_is_no_part_of_the_status(stamp):
    assert without_stamp(f"{stamp}health 200") == "health 200"


@pytest.mark.parametrize("line", ["down 10:05 ago", "503 10:05 late", "DOWN 10:05 | x", "up since 10:05"])
def test_words_before_a_time_stay(line):
    assert without_stamp(line) == line


@given(st.text(alphabet="0123456789:-/ T|UCFrix[]", max_size=60))
def test_only_a_prefix_is_ever_taken_off(line):
    assert line.endswith(without_stamp(line))


def test_a_folders_session_runs_no_private_folders_monitor(monitors, hub):
    hub.configure(private=[CI])
    monitors.script("layoffs.sh", "echo ALERT list leaked")
    monitors.script("up.sh", "echo up", APP)
    monitors.run(code=1)
    session = {"AGENT_HUB": os.path.realpath(hub.root), "AGENT_FOLDER": APP}
    assert list(monitors.run(env=session)) == ["up.sh"]
    assert "layoffs" not in hub.run("monitor", "status", env=session).stdout + hub.context(APP)
    assert "list leaked" in hub.context()


def test_a_secret_is_masked_however_the_monitor_came_to_ask_for_it(monitors, hub, tmp_path):
    write(tmp_path / "db", "purple monkey dishwasher")
    hub.configure(keyring__command=f"cat {tmp_path}/{{name}}")
    monitors.script("_login.sh", "password=$(bin/secret db)")
    monitors.script("shared.sh", f'. {CI}/monitors.d/_login.sh; echo "got $password"')
    monitors.script("loop.sh", 'for name in db; do echo "got $(bin/secret $name)"; done')
    monitors.python("monitor_x.py", "import os\nraise OSError(os.popen('bin/secret db').read())")
    assert all("[masked: db]" in detail for _, detail in monitors.run(code=1).values())
    assert "purple" not in hub.journal()


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("up\n\x1b(B\x1b[m\x1b[31mALERT after tput", ("alert", "after tput")),
        ("checking\r\x1b[KALERT after progress", ("alert", "after progress")),
        ("\ufeffALERT from Windows", ("alert", "from Windows")),
        ("ALERTS: 3 firing", ("alert", "ALERTS: 3 firing")),
        ("ALERT - -5 days left", ("alert", "-5 days left")),
        ("UNKNOWN_HOSTS 0", ("ok", "UNKNOWN_HOSTS 0")),
    ],
)
def test_output_as_tools_print_it(printed, expected):
    reading = read(Monitor("site.sh"), Ended(0, printed, "", None, ""), {})
    assert (reading.state, reading.reason or reading.status) == expected


def test_status_and_snooze_refuse_what_they_would_ignore(hub):
    assert "takes only --json" in hub.run("monitor", "status", APP, code=2).stderr
    assert "only for running" in hub.run("monitor", "snooze", "site", "4h", "--dry-run", code=2).stderr
