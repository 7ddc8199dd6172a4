"""The sessions of this clone: one small record each, from start until their end has been written up."""

from __future__ import annotations

import os
import time

from ..core import files, processes
from ..core.hub import Hub
from ..notes.journal import Entry

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LIVE, ENDED = ".live", ".ended"
# A pid can be missing, or belong to another program after a reboot.
SILENT_SECONDS = {True: 7 * 86_400, False: 12 * 3600}
ASSUMED_LENGTH = 8 * 3600


class Session:
    def __init__(self, path: str, record: dict[str, Any]) -> None:
        self.path = path
        self.clone: str = record.get("clone", "")
        self.folder: str | None = record.get("folder")
        self.started: float = record.get("started", 0.0)
        self.pid: int = record.get("pid", 0)
        self.in_turn: bool = record.get("in_turn", False)
        # When it last looked for changes, elsewhere and in its own folder, in the nanoseconds of file times.
        self.looked: int = record.get("looked", 0)
        self.looked_at_own: int = record.get("looked_at_own", 0)
        self.asked: list[str] = record.get("asked", [])
        self.crashed: bool = record.get("crashed", False)

    def save(self) -> None:
        files.write_record(self.path, {key: value for key, value in vars(self).items() if key != "path"})

    def side_file(self, kind: str) -> str:
        return f"{self.path.removesuffix(LIVE)}.{kind}"

    def is_alive(self) -> bool:
        try:
            silent = time.time() - os.path.getmtime(self.path)
        except FileNotFoundError:
            return False
        return silent < SILENT_SECONDS[bool(self.pid)] and (not self.pid or processes.is_alive(self.pid))

    def retire(self, crashed: bool = False) -> None:
        """Queue the write-up under a name of its own, since a resumed session reuses the id."""
        self.crashed = crashed
        leftovers = [self.path, self.side_file("seen"), self.side_file("wrote")]
        self.path = self.side_file(f"{self.started:.3f}{ENDED}")
        self.save()
        for path in leftovers:
            files.remove(path)


def find(hub: Hub, session_id: str) -> Session | None:
    path = _path(hub, session_id)
    record = files.read_record(path)
    return Session(path, record) if record else None


def begin(hub: Hub, session_id: str, folder: str | None, pid: int, started: float) -> Session:
    record = {"clone": hub.clone_id(), "folder": folder, "started": started, "pid": pid}
    session = Session(_path(hub, session_id), record)
    session.save()
    return session


def list_sessions(hub: Hub, state: str) -> list[Session]:
    paths = [
        hub.kept("sessions", name) for name in files.list_names(hub.kept("sessions")) if name.endswith(state)
    ]
    return [Session(path, record) for path in paths if (record := files.read_record(path))]


def retire_dead(hub: Hub) -> None:
    for session in list_sessions(hub, LIVE):
        if not session.is_alive():
            session.retire(crashed=True)


def live_folders(hub: Hub) -> set[str]:
    return {session.folder for session in list_sessions(hub, LIVE) if session.folder and session.is_alive()}


def note_own_entry(hub: Hub, session_id: str | None, entry: Entry) -> None:
    """So that a session is not told of its own journal entry as news."""
    if session_id and (session := find(hub, session_id)):
        files.append(session.side_file("wrote"), entry_key(entry) + "\n")


def own_entries(session: Session) -> set[str]:
    try:
        return set(files.read_text(session.side_file("wrote"), limit=10**8).split("\n"))
    except FileNotFoundError:
        return set()


def entry_key(entry: Entry) -> str:
    return " ".join(f"{entry.day} {entry.clock} {entry.folder} {entry.text[:200]}".split())


def file_name(session_id: str) -> str:
    return "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in session_id[:100])


def _path(hub: Hub, session_id: str) -> str:
    return hub.kept("sessions", file_name(session_id) + LIVE)
