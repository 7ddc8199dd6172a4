"""A launch agent for each job, in the user's graphical session, where the Keychain is open."""

import os
import plistlib
import re
import sys
import time

from hub_checks.base import files, processes
from hub_checks.base.errors import HubError

from . import Entry

# launchd lets go of a label some seconds after `bootout` returns.
RELOAD_SECONDS = 15
WEEKDAYS = range(1, 6)


def is_available() -> bool:
    return sys.platform == "darwin"


def render(key: str, entry: Entry) -> str:
    days = [{}] if entry.hour is None else [{"Weekday": day, "Hour": entry.hour} for day in WEEKDAYS]
    agent = {
        "Label": _label(key, entry.job),
        "ProgramArguments": [entry.script, *entry.arguments],
        # Unlike StartInterval, this makes up on waking for a time that passed in sleep.
        "StartCalendarInterval": [{**day, "Minute": minute} for day in days for minute in entry.minutes],
        "StandardErrorPath": entry.error_file,
        "AbandonProcessGroup": True,
    }
    return plistlib.dumps(agent).decode()


def read(key: str) -> dict[str, str]:
    pattern = re.escape(_label(key, "")) + r"(\w+)\.plist"
    matches = (re.fullmatch(pattern, name) for name in files.list_names(_directory()))
    return {match[1]: files.read_text(_plist(key, match[1])) for match in matches if match}


def write(key: str, entries: list[Entry]) -> None:
    """Install these jobs. Unloading ends a job that is running, so one that has not changed is left alone."""
    found, wanted = read(key), {entry.job: render(key, entry) for entry in entries}
    for job in found:
        if found[job] != wanted.get(job):
            processes.run(["launchctl", "bootout", _target(key, job)])
            files.remove(_plist(key, job))
    changed = [job for job in wanted if found.get(job) != wanted[job]]
    for job in changed:
        # launchd refuses a file that others may write.
        files.write_atomic(_plist(key, job), wanted[job], 0o644)
    for job in wanted:
        if job in changed or not is_loaded(key, job):
            _load(key, job)


def is_loaded(key: str, job: str) -> bool:
    return processes.run(["launchctl", "print", _target(key, job)]).returncode == 0


def environment() -> dict[str, str]:
    """The variables that a job gets. Every process of the session gets launchd's own SSH agent."""
    socket = os.environ.get("SSH_AUTH_SOCK", "")
    return {"SSH_AUTH_SOCK": socket} if "com.apple.launchd." in socket else {}


def caveat() -> str:
    return ""


def _load(key: str, job: str) -> None:
    processes.run(["launchctl", "enable", _target(key, job)])
    deadline = time.monotonic() + RELOAD_SECONDS
    while (result := processes.run(["launchctl", "bootstrap", _domain(), _plist(key, job)])).returncode:
        if time.monotonic() > deadline:
            raise HubError(
                f"launchd did not load {job} ({processes.complaint(result)})",
                next_step="log in at this Mac's screen, then run: bin/schedule install",
            )
        time.sleep(0.5)


def _label(key: str, job: str) -> str:
    return f"ai.agent-hub.{key}.{job}"


def _domain() -> str:
    return f"gui/{os.getuid()}"


def _target(key: str, job: str) -> str:
    return f"{_domain()}/{_label(key, job)}"


def _directory() -> str:
    return os.path.expanduser("~/Library/LaunchAgents")


def _plist(key: str, job: str) -> str:
    return os.path.join(_directory(), f"{_label(key, job)}.plist")
