"""This clone's totals, and how far each transcript has been read. One transaction keeps them in step."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from typing import NamedTuple

from hub_checks.base.clock import DAY
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub

FILE = "usage.sqlite"
# Single answers are kept this long, to know one that is read again. The totals are kept for good.
ANSWER_SECONDS = 60 * DAY
# `earlier` lists answers from before their session; `oversized` the files with a line too large to read.
SCHEMA = """
CREATE TABLE IF NOT EXISTS sessions (
    host, id, started, folder, transcript, expects_counts, active, listed, PRIMARY KEY (host, id, started));
CREATE TABLE IF NOT EXISTS files (path PRIMARY KEY, inode, position, has_counts, changed) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS files_by_time ON files (changed);
CREATE TABLE IF NOT EXISTS answers (
    key PRIMARY KEY, moment, day, folder, host, input, cached, output) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS answers_by_time ON answers (moment);
CREATE TABLE IF NOT EXISTS earlier (id PRIMARY KEY, seen) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS earlier_by_time ON earlier (seen);
CREATE TABLE IF NOT EXISTS oversized (path PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS totals (day, folder, host, input, cached, output, PRIMARY KEY (day, folder, host));
CREATE TABLE IF NOT EXISTS gaps (
    host, id, started, day, active, folder, cause, PRIMARY KEY (host, id, started, day));
CREATE INDEX IF NOT EXISTS gaps_by_time ON gaps (active);
CREATE TABLE IF NOT EXISTS raised (day, folder, PRIMARY KEY (day, folder));
CREATE TRIGGER IF NOT EXISTS counted AFTER INSERT ON answers BEGIN
    INSERT INTO totals VALUES (new.day, new.folder, new.host, new.input, new.cached, new.output)
    ON CONFLICT (day, folder, host) DO UPDATE
    SET input = input + new.input, cached = cached + new.cached, output = output + new.output;
END;
CREATE TRIGGER IF NOT EXISTS corrected AFTER UPDATE ON answers BEGIN
    UPDATE totals SET input = input + new.input - old.input, cached = cached + new.cached - old.cached,
        output = output + new.output - old.output
    WHERE day = old.day AND folder = old.folder AND host = old.host;
END;
"""


class Row(NamedTuple):
    """With `unknown`, which says why, the counts are only what could be read: None if nothing could."""

    day: str
    folder: str
    host: str
    input: int | None = None
    cached: int | None = None
    output: int | None = None
    unknown: str | None = None


@contextlib.contextmanager
def opened(hub: Hub) -> Iterator[sqlite3.Connection]:
    path = hub.records(FILE)
    try:
        with hub.lock("usage"):
            # SQLite takes an emptied file for a new one, so ours is never empty.
            if not os.path.exists(path):
                with contextlib.closing(sqlite3.connect(os.fsencode(f"{path}.new"))) as new:
                    new.executescript(f"BEGIN; {SCHEMA} COMMIT;")
                os.replace(f"{path}.new", path)
            if not os.path.getsize(path):
                raise sqlite3.DatabaseError("its file is empty")
            with contextlib.closing(sqlite3.connect(os.fsencode(path))) as database, database:
                database.executescript(f"BEGIN; {SCHEMA}")
                yield database
    except sqlite3.Error as error:
        raise UnknownError(
            f"token use is unknown: {error}; if {path} is damaged, delete it to start again"
        ) from None


def day_of(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at))


def by_day(database: sqlite3.Connection, since: float) -> list[Row]:
    """The totals of each day, from the start of the day that `since` is in."""
    counts = database.execute("SELECT * FROM totals WHERE day >= ?", [day_of(since)])
    gaps = database.execute("SELECT day, folder, host, cause FROM gaps WHERE day >= ?", [day_of(since)])
    return _joined(counts, gaps)


def summed(database: sqlite3.Connection, since: float) -> list[Row]:
    """The totals from that very time, with no day."""
    counts = database.execute(
        "SELECT '', folder, host, sum(input), sum(cached), sum(output) FROM answers"
        " WHERE moment >= ? GROUP BY folder, host",
        [since],
    )
    gaps = database.execute("SELECT '', folder, host, cause FROM gaps WHERE active >= ?", [since])
    return _joined(counts, gaps)


def _joined(counts: sqlite3.Cursor, gaps: sqlite3.Cursor) -> list[Row]:
    rows = {fields[:3]: Row(*fields) for fields in counts}
    for gap in gaps:
        rows[gap[:3]] = rows.get(gap[:3], Row(*gap[:3]))._replace(unknown=gap[3])
    return [rows[key] for key in sorted(rows)]
