"""The sessions of this clone: one small record each, from start until their end has been written up."""

from __future__ import annotations

import functools
import os
import time

from hub_checks.base import files, processes
from hub_checks.base.clock import DAY, HOUR
from hub_checks.base.hub import Hub

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hub_checks.model.notes.journal import Entry

LIVE, ENDED = ".live", ".ended"
IDLE, BUSY, WAITING = "idle", "busy", "waiting"
# A pid can be missing, or have come to belong to another program.
SILENT_SECONDS = {True: 7 * DAY, False: 12 * HOUR}
ASSUMED_LENGTH = 8 * HOUR
SIDE_FILES = ("seen", "wrote", "told", "wake", "nudged")


class Session:
    def __init__(self, path: str, record: dict[str, Any]) -> None:
        self.path = path
        self.id: str = record.get("id", "")
        self.host: str = record.get("host", "")
        # What other sessions call it, on every clone.
        self.address: str = record.get("address", "")
        self.clone: str = record.get("clone", "")
        self.folder: str | None = record.get("folder")
        self.directory: str = record.get("directory", "")
        self.transcript: str = record.get("transcript", "")
        # Whether its address is a team member's, which outlasts it.
        self.has_seat: bool = record.get("has_seat", False)
        self.turns: int = record.get("turns", 0)
        self.started: float = record.get("started", 0.0)
        self.pid: int = record.get("pid", 0)
        self.pid_space: str = record.get("pid_space", "")
        self.boot: str = record.get("boot", "")
        # What waking it needs of its environment.
        self.wake_variables: dict[str, str] = record.get("wake_variables", {})
        self.state: str = record.get("state", IDLE)
        # The start of its last real prompt, not yet masked.
        self.task: str = record.get("task", "")
        # Turns that messages have caused since a person last spoke, and stops in a row that we have blocked.
        self.wakes: int = record.get("wakes", 0)
        self.blocks: int = record.get("blocks", 0)
        self.is_woken: bool = record.get("is_woken", False)
        self.is_owed_news: bool = record.get("is_owed_news", False)
        # When it last looked for changes, elsewhere and in its own folder, in the nanoseconds of file times.
        self.looked: int = record.get("looked", 0)
        self.looked_at_own: int = record.get("looked_at_own", 0)
        self.asked: list[str] = [*record.get("asked", [])]
        self.crashed: bool = record.get("crashed", False)
        self._stored = record

    def save(self) -> None:
        """Write the session's record.

        Only what this process has changed, since hooks run in parallel. An ended session stays ended.
        """
        fields = self._fields()
        changed = {key: value for key, value in fields.items() if value != self._stored.get(key)}
        if not changed:
            self.touch()
            return
        with self._lock():
            if (current := files.read_record(self.path)) or not self._stored:
                files.write_record(self.path, current | changed)
        # A copy, so that a change to a list in place is noticed too.
        self._stored = {key: value[:] if isinstance(value, list) else value for key, value in fields.items()}

    def touch(self) -> None:
        try:
            os.utime(self.path)
        except FileNotFoundError:
            pass  # It has just ended.

    def side_file(self, kind: str) -> str:
        return f"{self.path.removesuffix(LIVE)}.{kind}"

    def last_active(self) -> float:
        try:
            return os.path.getmtime(self.path)
        except FileNotFoundError:
            return 0

    def set_process(self, pid: int) -> None:
        self.pid, (self.pid_space, self.boot) = pid, _system()

    def is_alive(self) -> bool:
        pid_space, boot = _system()
        # After a restart, another program may have its pid.
        if self.boot and boot not in ("", self.boot):
            return False
        # From inside a sandbox or another container, its process cannot be seen.
        has_pid = bool(self.pid) and self.pid_space == pid_space
        is_heard = time.time() - self.last_active() < SILENT_SECONDS[has_pid]
        return is_heard and (not has_pid or processes.is_alive(self.pid))

    def retire(self, crashed: bool = False) -> None:
        """Queue the write-up under a name of its own, since a resumed session reuses the id."""
        with self._lock():
            if os.path.exists(self.path):
                if crashed:
                    files.write_record(self.path, {**self._fields(), "crashed": True})
                # A rename needs no space, so a session can end on a full disk.
                os.replace(self.path, self.side_file(f"{self.started:.3f}{ENDED}"))
                for kind in SIDE_FILES:
                    files.remove(self.side_file(kind))

    def _fields(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("path", "_stored")}

    def _lock(self) -> files.Lock:
        return files.Lock(f"{os.path.dirname(os.path.dirname(self.path))}/locks/sessions")


def find(hub: Hub, session_id: str) -> Session | None:
    path = _path(hub, session_id)
    record = files.read_record(path)
    return Session(path, record) if record else None


def begin(hub: Hub, host: str, session_id: str, folder: str | None, pid: int, started: float) -> Session:
    """A new session, which is not saved yet."""
    import zlib

    clone = hub.clone_id()
    number = zlib.crc32(f"{clone} {session_id}".encode(errors="replace")) % 16**6
    session = Session(_path(hub, session_id), {})
    session.id, session.host, session.clone = session_id, host, clone
    session.address, session.folder, session.started = f"{file_name(host)}-{number:06x}", folder, started
    session.set_process(pid)
    return session


def list_names(hub: Hub, state: str) -> list[str]:
    return [name for name in files.list_names(hub.records("sessions")) if name.endswith(state)]


def list_sessions(hub: Hub, state: str) -> list[Session]:
    directory = hub.records("sessions")
    paths = [f"{directory}/{name}" for name in list_names(hub, state)]
    return [Session(path, record) for path in paths if (record := files.read_record(path))]


def live(hub: Hub) -> list[Session]:
    # A copied folder brings the original's sessions with it.
    clone = hub.clone_id()
    return [session for session in list_sessions(hub, LIVE) if session.clone == clone and session.is_alive()]


def retire_dead(hub: Hub) -> list[Session]:
    """Returns the rest."""
    alive = []
    for session in list_sessions(hub, LIVE):
        if session.is_alive():
            alive.append(session)
        else:
            session.retire(crashed=True)
    return alive


def live_folders(hub: Hub) -> set[str]:
    return {session.folder for session in live(hub) if session.folder}


def note_own_entry(session: Session | None, entry: Entry) -> None:
    """Record that a session wrote a journal entry, so that it is not told of it as news."""
    try:
        if session:
            files.append(session.side_file("wrote"), entry_key(entry) + "\n")
    except OSError:
        pass  # A sandbox may keep .git read-only. The entry itself is written.


def own_entries(session: Session) -> set[str]:
    try:
        return set(files.read_text(session.side_file("wrote"), limit=10**8).split("\n"))
    except FileNotFoundError:
        return set()


def entry_key(entry: Entry) -> str:
    return " ".join(f"{entry.day} {entry.clock} {entry.folder} {entry.text[:200]}".split())


def file_name(session_id: str) -> str:
    return "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in session_id[:100])


@functools.cache
def _system() -> tuple[str, str]:
    """This process's pid space, and a name for this boot where the system has one."""
    try:
        with open("/proc/sys/kernel/random/boot_id", "rb") as file:
            return processes.pid_space(), file.read(8).decode()
    except OSError:
        return processes.pid_space(), ""


def _path(hub: Hub, session_id: str) -> str:
    return hub.records("sessions", file_name(session_id) + LIVE)
