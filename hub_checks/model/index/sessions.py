"""The index of past sessions. All its text is masked, and it is rebuilt from the archive in .git/hub."""

from __future__ import annotations

from hub_checks.base.hub import Hub
from hub_checks.model.notes.folders import ROOT
from hub_checks.model.notes.privacy import Viewer

from . import database

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

# The kinds of passage: prompts with their answers, what was written to other tools, commands and edits, and
# one error with its command.
TALK, CALLS, WORK, FAILURE = "talk", "calls", "work", "failure"

# `file` is a name in the archive, and `line` a line of it. `folders` has one on each line.
# A session's steps have rising ids. `name` is the last part of `path`, and `key` is the same in every copy.
SESSIONS = database.Database(
    "sessions",
    1,
    f"""
    CREATE TABLE files (name TEXT PRIMARY KEY, signature INTEGER, is_damaged INTEGER);
    CREATE TABLE sessions (
        id INTEGER PRIMARY KEY, file TEXT UNIQUE, host TEXT, session TEXT, folders TEXT, directory TEXT,
        started REAL, ended REAL, title TEXT, steps INTEGER, skipped INTEGER, continues TEXT, source TEXT
    );
    CREATE TABLE steps (
        id INTEGER PRIMARY KEY, session INTEGER, line INTEGER, key INTEGER, kind TEXT, time REAL, text TEXT,
        path TEXT, name TEXT, added TEXT, removed TEXT, failed INTEGER, commits TEXT, directory TEXT,
        by_subagent INTEGER
    );
    CREATE INDEX steps_of_session ON steps (session);
    CREATE INDEX steps_by_key ON steps (key);
    CREATE INDEX edits_by_name ON steps (name) WHERE kind = 'edit';
    CREATE TABLE passages (id INTEGER PRIMARY KEY, session INTEGER, kind TEXT, step INTEGER, day TEXT);
    CREATE INDEX passages_of_session ON passages (session);
    CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT);
    {database.WORD_TABLES}
    """,
)


def archive_path(hub: Hub, *name: str) -> str:
    return hub.records("history", *name)


def sees(viewer: Viewer, folders: list[str]) -> bool:
    """Whether a session of these folders is shown. A main session knew the private ones, so it is private."""
    return not viewer.is_limited() or (ROOT not in folders and all(map(viewer.sees, folders)))


def shown(viewer: Viewer, db: sqlite3.Connection, column: str) -> str:
    """An SQL condition: that `column` holds the id of a session that the viewer is shown."""
    if not viewer.is_limited():
        return "1"
    groups = db.execute("SELECT folders, group_concat(id) FROM sessions GROUP BY folders")
    return f"{column} IN ({','.join([ids for folders, ids in groups if sees(viewer, folders.splitlines())])})"
