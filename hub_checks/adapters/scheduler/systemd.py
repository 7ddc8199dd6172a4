"""A service and a timer for each job, under the user's own systemd manager."""

import getpass
import os
import re
import shutil

from hub_checks.base import files, processes
from hub_checks.base.environment import base_directory

from . import Entry

SYSTEMCTL = ("systemctl", "--user")
SERVICE = """\
[Unit]
Description=Agent Hub {job}

[Service]
Type=oneshot
ExecStart={command}
StandardError=append:{error_file}
SuccessExitStatus=3
# The runner has its own time limit, and what a job detaches must outlive it.
TimeoutStartSec=infinity
KillMode=process
"""
TIMER = """\
[Unit]
Description=Agent Hub {job}

[Timer]
OnCalendar={calendar}
Persistent=true

[Install]
WantedBy=timers.target
"""


def is_available() -> bool:
    return bool(shutil.which("systemctl")) and _succeeds("show-environment")


def quote(word: str) -> str:
    return '"' + re.sub(r'[\\"]', r"\\\g<0>", word).replace("%", "%%").replace("$", "$$") + '"'


def render(key: str, entry: Entry) -> str:
    return "".join(f"# {name}\n{text}" for name, text in units(key, entry).items())


def units(key: str, entry: Entry) -> dict[str, str]:
    # systemd refuses a program whose path holds a quote or a backslash, but not such an argument.
    command = " ".join(["/bin/sh", *map(quote, [entry.script, *entry.arguments])])
    minutes = ",".join(f"{minute:02}" for minute in entry.minutes)
    calendar = f"*:{minutes}" if entry.hour is None else f"Mon..Fri {entry.hour:02}:{minutes}"
    service, timer = _names(key, entry.job)
    return {
        service: SERVICE.format(
            job=entry.job, command=command, error_file=entry.error_file.replace("%", "%%")
        ),
        timer: TIMER.format(job=entry.job, calendar=calendar),
    }


def read(key: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for name in files.list_names(_path()):
        if match := re.fullmatch(rf"agent-hub-{key}-(\w+)\.(service|timer)", name):
            found[match[1]] = found.get(match[1], "") + f"# {name}\n{files.read_text(_path(name))}"
    return found


def write(key: str, entries: list[Entry]) -> None:
    for job in read(key).keys() - {entry.job for entry in entries}:
        service, timer = _names(key, job)
        # With no manager to answer, removing the files is all that it takes.
        _succeeds("stop", timer)
        _succeeds("clean", "--what=state", timer)
        _succeeds("reset-failed", service)
        for path in (_path("timers.target.wants", timer), _path(timer), _path(service)):
            files.remove(path)
            files.remove_empty_parents(path)
    if not entries:
        _succeeds("daemon-reload")
        return
    for entry in entries:
        for name, text in units(key, entry).items():
            files.write_atomic(_path(name), text)
    timers = [_names(key, entry.job)[1] for entry in entries]
    for words in (["daemon-reload"], ["enable", *timers], ["restart", *timers]):
        processes.checked([*SYSTEMCTL, *words], "start the timers")


def is_loaded(key: str, job: str) -> bool:
    result = processes.checked(
        [*SYSTEMCTL, "show", "--property=ActiveState", _names(key, job)[1]], "ask systemd about the timers"
    )
    return result.strip() == "ActiveState=active"


def environment() -> dict[str, str]:
    listing = processes.checked([*SYSTEMCTL, "show-environment"], "ask systemd for its environment")
    pairs = (line.partition("=") for line in listing.split("\n") if line)
    return {name: _unquoted(value) for name, _, value in pairs}


def caveat() -> str:
    if os.path.exists(f"/var/lib/systemd/linger/{getpass.getuser()}"):
        return ""
    return "the jobs run only while you are logged in; on a server, run: loginctl enable-linger"


def _unquoted(value: str) -> str:
    """Read a value that systemctl printed.

    A value with special characters is printed as $'...', with the escapes of C.
    """
    if not value.startswith("$'"):
        return value
    return os.fsdecode(value[2:-1].encode().decode("unicode_escape").encode("latin-1"))


def _succeeds(*words: str) -> bool:
    return processes.run([*SYSTEMCTL, *words]).returncode == 0


def _names(key: str, job: str) -> tuple[str, str]:
    return f"agent-hub-{key}-{job}.service", f"agent-hub-{key}-{job}.timer"


def _path(*parts: str) -> str:
    settings = base_directory("XDG_CONFIG_HOME", "~/.config")
    return os.path.join(settings, "systemd", "user", *parts)
