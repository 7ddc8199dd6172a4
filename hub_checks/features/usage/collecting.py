"""Adding what the transcripts of this clone's sessions have gained since the last look."""

import os
import sqlite3
import time
from typing import NamedTuple

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import long_lines, records
from hub_checks.base.hub import Hub
from hub_checks.model.notes import folders
from hub_checks.model.sessions import registry

from . import totals

# A client may write its last lines after its end hook.
LATE_SECONDS = 60
ADD_ANSWER = """
INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE
SET input = max(input, excluded.input), cached = max(cached, excluded.cached),
    output = max(output, excluded.output)
"""
# The keys of one id lie between that id with a space and with the next character, "!".
FIND_ORIGINAL = """
SELECT 1 FROM earlier WHERE id = ? UNION ALL SELECT 1 FROM answers WHERE key >= ? AND key < ? AND key != ?
"""


class Noted(NamedTuple):
    """A session, kept a little longer than its own record."""

    host: str
    id: str
    started: float
    folder: str
    transcript: bytes
    expects_counts: bool
    active: float
    # When its record was last seen.
    listed: float


def collect(hub: Hub, database: sqlite3.Connection) -> None:
    now = time.time()
    _note_sessions(hub, database, now)
    sessions = [Noted(*row) for row in database.execute("SELECT * FROM sessions ORDER BY started")]
    for index, session in enumerate(sessions):
        # From the moment it was resumed, the same file belongs to the later session and its folder.
        later = (other.started for other in sessions[index + 1 :] if other[:2] == session[:2])
        cause = _read_session(database, session, next(later, session.listed + LATE_SECONDS))
        if not cause:
            database.execute("DELETE FROM gaps WHERE host = ? AND id = ? AND started = ?", session[:3])
        elif session.expects_counts and session.listed == now:
            gap = (*session[:3], totals.day_of(session.active), session.active, session.folder, cause)
            database.execute("REPLACE INTO gaps VALUES (?, ?, ?, ?, ?, ?, ?)", gap)
    database.execute("DELETE FROM sessions WHERE listed < ?", [now - LATE_SECONDS])
    database.execute("DELETE FROM answers WHERE moment < ?", [now - totals.ANSWER_SECONDS])
    database.execute("DELETE FROM earlier WHERE seen < ?", [now - totals.ANSWER_SECONDS])
    database.execute("DELETE FROM files WHERE changed < ?", [now - totals.ANSWER_SECONDS])
    database.execute("DELETE FROM oversized WHERE path NOT IN (SELECT path FROM files)")


def _note_sessions(hub: Hub, database: sqlite3.Connection, now: float) -> None:
    clone = hub.clone_id()
    for state in (registry.LIVE, registry.ENDED):
        # A copied folder brings the original's sessions with it.
        for found in (found for found in registry.list_sessions(hub, state) if found.clone == clone):
            # A client writes no counts, and perhaps no file, until its first answer.
            is_answering = (
                state == registry.LIVE and found.state != registry.IDLE and hosts.named(found.host).has_reader
            )
            noted = Noted(
                found.host,
                registry.file_name(found.id),
                found.started,
                found.folder or folders.ROOT,
                found.transcript.encode(errors="replace"),
                bool(found.task) and not is_answering,
                found.last_active() or now,
                now,
            )
            database.execute("REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?)", noted)


def _read_session(database: sqlite3.Connection, session: Noted, until: float) -> str:
    """Count a session's new answers, and return why some of its use is unknown, if it is."""
    reader, transcript = hosts.named(session.host).reader(), session.transcript.decode()
    if reader is None:
        return "the hub cannot read this host's records"
    if not os.path.isfile(transcript):
        return "a transcript is missing"
    cause = ""
    for path in [transcript, *reader.subagent_files(transcript, session.id, session.started)]:
        try:
            if not _read_file(database, session, until, reader, path) and path == transcript:
                cause = "a transcript holds no token counts"
            if database.execute("SELECT 1 FROM oversized WHERE path = ?", [os.fsencode(path)]).fetchone():
                cause = "a transcript has a line that is too large to read"
        except OSError as error:
            cause = f"a transcript cannot be read ({error.strerror})"
    return cause


def _read_file(
    database: sqlite3.Connection, session: Noted, until: float, reader: records.Reader, path: str
) -> bool:
    """Count a file's new answers, and return whether it has ever had counts."""
    status, name = os.stat(path), os.fsencode(path)
    known = database.execute("SELECT inode, position, has_counts FROM files WHERE path = ?", [name])
    inode, position, has_counts = known.fetchone() or ("", 0, False)
    if inode != str(status.st_ino) or position > status.st_size:
        position = 0
    if position == status.st_size:
        return bool(has_counts)
    with open(path, "rb") as file:
        file.seek(position)
        while True:
            try:
                raw = long_lines.read_line(file, reader.marker)
            except long_lines.TooLarge:
                database.execute("REPLACE INTO oversized VALUES (?)", [name])
                raw = b"\n"
            if not raw.endswith(b"\n"):
                break  # The end, or still being written.
            line = records.Line(raw) if reader.marker in raw else None
            if line and (answer := reader.answer(line)) and any(answer[1:]) and (at := line.time()):
                has_counts = True
                # A clock that ran ahead would otherwise hold up the rest of the file.
                at = min(at, time.time())
                if at >= until:
                    break
                _count(database, session, answer, at)
            position = file.tell()
    progress = (name, str(status.st_ino), position, has_counts, time.time())
    database.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", progress)
    return bool(has_counts)


def _count(database: sqlite3.Connection, session: Noted, answer: records.Answer, at: float) -> None:
    """Add an answer, unless it is a copy. A client may give a copy a new request id, and a new time."""
    key, name = (
        f"{session.host} {text}".encode(errors="replace")
        for text in (answer.key, answer.key.partition(" ")[0])
    )
    # A resumed or forked transcript begins with answers from before this session.
    if at < max(session.started, time.time() - totals.ANSWER_SECONDS):
        database.execute("REPLACE INTO earlier VALUES (?, ?)", [name, time.time()])
    elif not database.execute(FIND_ORIGINAL, [name, name + b" ", name + b"!", key]).fetchone():
        place = (totals.day_of(at), session.folder, session.host)
        database.execute(ADD_ANSWER, (key, at, *place, *answer[1:]))
