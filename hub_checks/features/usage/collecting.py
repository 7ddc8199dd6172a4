"""Adding what the transcripts of this clone's sessions have gained since the last look."""

import math
import os
import sqlite3
import time
from typing import NamedTuple

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import long_lines, records
from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.base.records.orders import SPANS
from hub_checks.model.notes import folders
from hub_checks.model.sessions import registry
from hub_checks.model.sessions.registry import Session

from . import counting, totals
from .counting import Spender

# A client may write its last lines after its end hook.
LATE_SECONDS = 60
PROGRESS = "REPLACE INTO progress VALUES (?, ?, ?, ?, ?, ?)"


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
    address: str
    team: str
    is_unattended: bool


def collect(hub: Hub, database: sqlite3.Connection) -> None:
    """Count the new answers of every session."""
    now, clone = time.time(), hub.clone_id()
    for state in (registry.LIVE, registry.ENDED):
        for found in registry.list_sessions(hub, state):
            # A copied folder brings the original's sessions with it.
            if found.clone == clone:
                _note(database, found, state == registry.LIVE, now)
    _read_all(hub, database, database.execute("SELECT * FROM noted ORDER BY started"), now)
    database.execute("DELETE FROM noted WHERE listed < ?", [now - LATE_SECONDS])
    counting.prune(database)


def collect_one(hub: Hub, database: sqlite3.Connection, session: Session) -> str:
    """Count a live session's new answers, and return why some of its use is unknown, if it is."""
    now = time.time()
    noted = _note(database, session, True, now)
    runs = database.execute("SELECT * FROM noted WHERE host = ? AND id = ? ORDER BY started", noted[:2])
    return _read_all(hub, database, runs, now)


def collect_hooked(hub: Hub, database: sqlite3.Connection, spender: Spender) -> float:
    """Count a session if its hooks have told of it, and return when it started then. Else infinity."""
    if any(name.startswith(f"{spender.id}.") for name in files.list_names(hub.records("sessions"))):
        collect(hub, database)
    [started] = database.execute(
        "SELECT min(started) FROM noted WHERE host = ? AND id = ?", spender[:2]
    ).fetchone()
    return started or math.inf


def _note(database: sqlite3.Connection, found: Session, is_live: bool, now: float) -> Noted:
    # A client writes no counts, and perhaps no file, until its first answer.
    is_answering = is_live and found.state != registry.IDLE and hosts.named(found.host).has_reader
    noted = Noted(
        found.host,
        registry.file_name(found.id),
        found.started,
        found.folder or folders.ROOT,
        found.transcript.encode(errors="replace"),
        bool(found.task) and not is_answering,
        found.last_active() or now,
        now,
        found.address,
        found.team,
        found.is_unattended,
    )
    database.execute(f"REPLACE INTO noted VALUES ({', '.join('?' * len(noted))})", noted)
    return noted


def _read_all(hub: Hub, database: sqlite3.Connection, rows: sqlite3.Cursor, now: float) -> str:
    """Read those sessions, and return why some of the last one's use is unknown, if it is."""
    sessions, cause = [Noted(*row) for row in rows], ""
    for index, session in enumerate(sessions):
        spans = counting.spans_of(hub, session.address)
        spender = Spender(
            session.host, session.id, session.folder, spans, session.team, session.is_unattended
        )
        # From the moment it was resumed, the same file belongs to the later session and its folder.
        later = (other.started for other in sessions[index + 1 :] if other[:2] == session[:2])
        cause = _read_session(database, session, spender, next(later, session.listed + LATE_SECONDS))
        if spans and _have_spans_changed(hub, database, session):
            counting.follow_orders(database, spender, spans[0].start)
        if not cause:
            database.execute("DELETE FROM unread WHERE host = ? AND session = ? AND started = ?", session[:3])
        elif session.expects_counts and session.listed == now:
            counting.mark_unread(database, spender, session.started, session.active, cause)
    return cause


def _have_spans_changed(hub: Hub, database: sqlite3.Connection, session: Noted) -> bool:
    key = f"{session.address} {session.id}"
    signature = str(files.signature(SPANS.at(hub, session.address).path))
    if database.execute("SELECT 1 FROM progress WHERE path = ? AND inode = ?", [key, signature]).fetchone():
        return False
    database.execute(PROGRESS, (key, signature, 0, False, False, time.time()))
    return True


def _read_session(database: sqlite3.Connection, session: Noted, spender: Spender, until: float) -> str:
    """Count a session's new answers, and return why some of its use is unknown, if it is."""
    reader, transcript = hosts.named(session.host).reader(), session.transcript.decode()
    if reader is None:
        return counting.NO_READER
    if not os.path.isfile(transcript):
        return counting.MISSING
    cause = ""
    for path in [transcript, *reader.subagent_files(transcript, session.id, session.started)]:
        try:
            answers, has_counts, is_oversized = _read_file(database, reader, path, until)
        except OSError as error:
            cause = f"a transcript cannot be read ({error.strerror})"
            continue
        if answers:
            counting.add(
                database, spender, (found for found in answers if _is_own(database, session, *found))
            )
        if is_oversized:
            cause = counting.OVERSIZED
        elif not has_counts and path == transcript:
            cause = counting.NO_COUNTS
    return cause


def _read_file(
    database: sqlite3.Connection, reader: records.Reader, path: str, until: float
) -> tuple[list[tuple[records.Answer, float]], bool, bool]:
    """A file's new answers with their times, and whether it has ever had counts, or too large a line."""
    status, name = os.stat(path), os.fsencode(path)
    query = "SELECT inode, position, has_counts, is_oversized FROM progress WHERE path = ?"
    inode, position, has_counts, is_oversized = database.execute(query, [name]).fetchone() or ("", 0, 0, 0)
    if inode != str(status.st_ino) or position > status.st_size:
        position = 0
    if position == status.st_size:
        return [], bool(has_counts), bool(is_oversized)
    answers = []
    with open(path, "rb") as file:
        file.seek(position)
        while True:
            try:
                raw = long_lines.read_line(file, reader.marker)
            except long_lines.TooLarge:
                raw, is_oversized = b"\n", True
            if not raw.endswith(b"\n"):
                break  # The end, or still being written.
            line = records.Line(raw) if reader.marker in raw else None
            if line and (answer := reader.answer(line)) and answer.tokens and (at := line.time()):
                has_counts = True
                # A clock that ran ahead would otherwise hold up the rest of the file.
                at = min(at, time.time())
                if at >= until:
                    break
                answers.append((answer, at))
            position = file.tell()
    database.execute(PROGRESS, (name, str(status.st_ino), position, has_counts, is_oversized, time.time()))
    return answers, bool(has_counts), bool(is_oversized)


def _is_own(database: sqlite3.Connection, session: Noted, answer: records.Answer, at: float) -> bool:
    """Whether it is this session's answer. A resumed or forked transcript begins with earlier ones."""
    name = counting.id_of(session.host, answer)
    if at < max(session.started, time.time() - totals.REQUEST_SECONDS):
        database.execute("REPLACE INTO copies VALUES (?, ?)", [name, time.time()])
        return False
    # A client may give a copy a new time.
    query = "SELECT 1 FROM copies WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM requests WHERE id = ?1)"
    return not database.execute(query, [name]).fetchone()
