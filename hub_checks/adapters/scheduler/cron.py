"""Lines in the user's crontab, each marked by a comment at its end."""

import os
import re
import shutil

import psutil

from hub_checks.base import files, process_facts, processes
from hub_checks.base.errors import HubError

from . import Entry

# Debian's cron takes 998 bytes of command, and others cut a longer one short.
LONGEST_LINE = 990
# The second is BusyBox's.
NO_CRONTAB = rb"no crontab for |can't open '[^'/]*': No such file"


def is_available() -> bool:
    return bool(shutil.which("crontab"))


def quote(word: str) -> str:
    """Quote a word for a crontab.

    cron reads % as a newline, and only some crons halve two backslashes, so two never meet.
    """
    if re.fullmatch(r"[\w/.-]+", word):
        return word
    return "'" + word.replace("'", "'\"'\"'").replace("\\", "\\''").replace("%", "\\%") + "'"


def render(key: str, entry: Entry) -> str:
    days = "* * * *" if entry.hour is None else f"{entry.hour} * * 1-5"
    command = " ".join(map(quote, [entry.script, *entry.arguments]))
    line = (
        f"{','.join(map(str, entry.minutes))} {days} {command} >/dev/null 2>>{quote(entry.error_file)}"
        f" # agent-hub {key} {entry.job}\n"
    )
    if len(line.encode()) > LONGEST_LINE:
        raise HubError(
            "the hub's path is too long for a line of cron", next_step="move the hub to a shorter one"
        )
    return line


def read(key: str) -> dict[str, str]:
    return {job: line for line in _lines() if (job := _job(key, line)) and not line.lstrip().startswith("#")}


def write(key: str, entries: list[Entry]) -> None:
    # Every hub of this user edits the same crontab.
    lock = os.path.expanduser("~/.cache/agent-hub/crontab.lock")
    with files.Lock(lock):
        before = _lines()
        # First, where the user's own SHELL and CRON_TZ lines do not reach.
        after = [render(key, entry) for entry in entries] + [line for line in before if not _job(key, line)]
        if after != before:
            result = processes.run(["crontab", "-"], stdin=os.fsencode("".join(after)))
            if result.returncode:
                raise HubError(f"could not write the crontab: {processes.complaint(result)}")
        if not any(" # agent-hub " in line for line in after):
            files.remove(lock)
            files.remove_empty_parents(lock)


def is_loaded(key: str, job: str) -> bool:
    return True


def environment() -> dict[str, str]:
    return {"SHELL": "/bin/sh"}


def caveat() -> str:
    names = set(map(process_facts.name, psutil.process_iter()))
    return "" if names & {"cron", "crond"} else "no cron daemon was seen, and no job starts without one"


def _lines() -> list[str]:
    result = processes.run(["crontab", "-l"], env={**os.environ, "LC_ALL": "C"})
    if result.returncode and (result.stdout or not re.search(NO_CRONTAB, result.stderr)):
        raise HubError(f"could not read the crontab, so it stays as it is: {processes.complaint(result)}")
    return re.findall(r"[^\n]*\n|[^\n]+", os.fsdecode(result.stdout))


def _job(key: str, line: str) -> str | None:
    match = re.search(rf" # agent-hub {key} (\w+)\s*$", line)
    return match[1] if match else None
