"""When the person and the agents were at work in this clone's sessions: times and folders, and no text.

A session has two small files for a month. The hooks append to one, and the other comes from its transcript.
"""

import os
import time

from hub_checks.base import files
from hub_checks.base.hub import Hub

from .registry import file_name

# A task is a prompt that a program gave. Only the agent's marks have a length.
PROMPT, APPROVAL, TASK, AGENT = "prompt", "approval", "task", "agent"
HEARD, READ = ".heard", ".read"
# The longest pause within one stretch of work, in seconds.
LONGEST_PAUSE = 15 * 60
# How the words start with which the hub sets a team's member to work.
TEAM_PROMPT = "Begin with the assignment that the hub gave you"

# The kind, the start, the end, when the hub learnt of it, and the folder.
Mark = tuple[str, int, int, int, str]


def note(hub: Hub, session_id: str, folder: str, kind: str, seconds_ago: float = 0) -> None:
    """Record something that is happening. A failure is let pass, since the transcript has the prompts too."""
    at = int(time.time() - seconds_ago)
    try:
        files.append(_path(hub, month_of(at), session_id, HEARD), _line((kind, at, at, at, folder)))
    except OSError:
        return


def replace(
    hub: Hub, session_id: str, folders: list[str], found: list[tuple[str, int, int]], since: float = 0
) -> None:
    """Record what a transcript shows from `since` on. A known mark keeps its folder, if it is listed."""
    months: dict[str, list[tuple[str, int, int]]] = {}
    for mark in found:
        months.setdefault(month_of(mark[1]), []).append(mark)
    for month, marks in months.items():
        earlier = _read(path := _path(hub, month, session_id, READ))
        known, kept = {mark[:2]: mark for mark in earlier}, [mark for mark in earlier if mark[1] < since]
        for kind, start, end in marks:
            *_, noted, folder = known.get((kind, start), (kind, start, end, int(time.time()), ""))
            kept.append((kind, start, end, noted, folder if folder in folders else folders[0]))
        if kept != earlier:
            files.write_atomic(path, "".join(map(_line, kept)).encode(errors="replace"))


def of_month(hub: Hub, month: str) -> dict[str, list[Mark]]:
    """Each session's marks, without the tasks."""
    directory = hub.records("activity", month)
    names = {name for name in files.list_names(directory) if name.endswith((HEARD, READ))}

    def marks(name: str) -> list[Mark]:
        return _read(f"{directory}/{name}") if name in names else []

    sessions = sorted({name.rpartition(".")[0] for name in names})
    return {session: _reconciled(marks(session + HEARD), marks(session + READ)) for session in sessions}


def months(hub: Hub) -> list[str]:
    return files.list_names(hub.records("activity"))


def signature(hub: Hub, month: str) -> int:
    """Changes when a session of that month is first heard of, and whenever its transcript is read."""
    return files.signature(hub.records("activity", month))


def month_of(when: float) -> str:
    return time.strftime("%Y-%m", time.gmtime(when))


def _reconciled(heard: list[Mark], read: list[Mark]) -> list[Mark]:
    """A hook knows best whether a client is headless, and a transcript which prompts the client made up."""
    tasks = [mark[1] for mark in heard if mark[0] == TASK]
    read = [mark for mark in read if mark[0] != PROMPT or all(abs(mark[1] - at) > 60 for at in tasks)]
    has_prompts = any(mark[0] in (PROMPT, TASK) for mark in read)
    read_until = max(mark[2] for mark in read) if has_prompts else 0
    heard = [mark for mark in heard if mark[0] != PROMPT or mark[1] > read_until]
    return [mark for mark in (*heard, *read) if mark[0] != TASK]


def _read(path: str) -> list[Mark]:
    """The marks in a file. A line that a crash has torn is passed over."""
    try:
        text = files.read_bytes(path).decode(errors="replace")
    except FileNotFoundError:
        return []
    rows = (line.split(" ", 4) for line in text.split("\n")[:-1])
    return [
        (row[0], int(row[1]), int(row[2]), int(row[3]), row[4])
        for row in rows
        if len(row) == 5 and all(map(str.isdecimal, row[1:4]))
    ]


def _line(mark: Mark) -> str:
    return " ".join(map(str, mark)).replace("\n", " ") + "\n"


def _path(hub: Hub, month: str, session_id: str, suffix: str) -> str:
    return os.path.join(hub.records("activity", month), file_name(session_id) + suffix)
