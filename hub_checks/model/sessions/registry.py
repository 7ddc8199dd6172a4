"""The sessions of this clone: one small record each, from start until their end has been written up."""

from __future__ import annotations

import os
import time
import zlib

from hub_checks.base import files, processes, schema
from hub_checks.base.clock import DAY, HOUR
from hub_checks.base.hub import Hub
from hub_checks.base.records import sessions
from hub_checks.base.records.sessions import BUSY as BUSY
from hub_checks.base.records.sessions import IDLE as IDLE
from hub_checks.base.records.sessions import WAITING as WAITING
from hub_checks.base.records.sessions import SessionRecord

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub_checks.model.notes.journal import Entry

LIVE, ENDED = ".live", ".ended"
# A pid can be missing, or have come to belong to another program.
SILENT_SECONDS = {True: 7 * DAY, False: 12 * HOUR}
ASSUMED_LENGTH = 8 * HOUR
SIDE_FILES = ("seen", "wrote", "told", "wake", "nudged")


def _system() -> tuple[str, str]:
    """This process's pid space, and a name for this boot where the system has one."""
    try:
        with open("/proc/sys/kernel/random/boot_id", "rb") as file:
            return processes.pid_space(), file.read(8).decode()
    except OSError:
        return processes.pid_space(), ""


SYSTEM = _system()


class Session(SessionRecord):
    """A session's record, and the file that holds it."""

    def __init__(self, path: str, record: SessionRecord, is_saved: bool = True) -> None:
        vars(self).update(vars(record))
        self.path = path
        self._saved = self._fields() if is_saved else {}

    def save(self) -> None:
        """Write the session's record.

        Only what this process has changed, since hooks run in parallel. An ended session stays ended.
        """
        fields, stored = self._fields(), sessions.LIVE.at_path(self.path)
        changed = {key: value for key, value in fields.items() if value != self._saved.get(key)}
        if not changed:
            self.touch()
            return
        with self._lock():
            if (current := stored.read()) or not self._saved:
                stored.write(schema.replace(current or self, **changed))
        self._saved = fields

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
        self.pid, (self.pid_space, self.boot) = pid, SYSTEM

    def is_alive(self) -> bool:
        pid_space, boot = SYSTEM
        # After a restart, another program may have its pid.
        if self.boot and boot not in ("", self.boot):
            return False
        # From inside a sandbox or another container, its process cannot be seen.
        has_pid = bool(self.pid) and self.pid_space == pid_space
        is_heard = time.time() - self.last_active() < SILENT_SECONDS[has_pid]
        return is_heard and (not has_pid or processes.is_alive(self.pid))

    def retire(self, crashed: bool = False) -> None:
        """End the session, and queue its write-up under a name of its own: a resumed one reuses the id."""
        with self._lock():
            if os.path.exists(self.path):
                if crashed:
                    record = schema.replace(self, crashed=True, ended=self.last_active())
                    sessions.LIVE.at_path(self.path).write(record)
                # A rename needs no space, so a session can end on a full disk.
                os.replace(self.path, self.side_file(f"{self.started:.3f}{ENDED}"))
                for kind in SIDE_FILES:
                    files.remove(self.side_file(kind))

    def _fields(self) -> dict[str, object]:
        fields = {name: vars(self)[name] for name in schema.field_names(SessionRecord)}
        # A copy, so that a change to the list in place is noticed too.
        return fields | {"asked": self.asked[:]}

    def _lock(self) -> files.Lock:
        return files.Lock(f"{os.path.dirname(os.path.dirname(self.path))}/locks/{sessions.LIVE.lock}")


def find(hub: Hub, session_id: str) -> Session | None:
    path = _path(hub, session_id)
    record = sessions.LIVE.at_path(path).read()
    return Session(path, record) if record else None


def address_of(hub: Hub, host: str, session_id: str) -> str:
    """The address of a session that is not a team's member."""
    number = zlib.crc32(f"{hub.clone_id()} {session_id}".encode(errors="replace")) % 16**6
    return f"{file_name(host)}-{number:06x}"


def begin(hub: Hub, host: str, session_id: str, folder: str | None, pid: int, started: float) -> Session:
    """A new session, which is not saved yet."""
    address = address_of(hub, host, session_id)
    record = SessionRecord(session_id, host, address, hub.clone_id(), folder, started=started)
    session = Session(_path(hub, session_id), record, is_saved=False)
    session.set_process(pid)
    return session


def list_names(hub: Hub, state: str) -> list[str]:
    return [name for name in files.list_names(hub.records("sessions")) if name.endswith(state)]


def list_sessions(hub: Hub, state: str) -> list[Session]:
    kind = sessions.LIVE if state == LIVE else sessions.ENDED
    return [Session(stored.path, record) for stored in kind.every(hub) if (record := stored.read())]


def not_written_up(hub: Hub) -> list[Session]:
    """This clone's ended sessions that the journal does not have yet."""
    ended = list_sessions(hub, ENDED)
    return [session for session in ended if not session.is_written_up and session.clone == hub.clone_id()]


def remove_damaged_ended(hub: Hub) -> None:
    """Remove the ended records that cannot be read, each of which would start a write-up at every start."""
    for stored in sessions.ENDED.every(hub):
        if stored.read() is None:
            stored.remove()


def live(hub: Hub) -> list[Session]:
    # A copied folder brings the original's sessions with it.
    clone = hub.clone_id()
    return [session for session in list_sessions(hub, LIVE) if session.clone == clone and session.is_alive()]


def retire_dead(hub: Hub) -> list[Session]:
    """Retire the sessions whose client is gone, and return the others."""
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


def _path(hub: Hub, session_id: str) -> str:
    return hub.records("sessions", file_name(session_id) + LIVE)
