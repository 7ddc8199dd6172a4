"""This clone's token counts, and how far each transcript has been read. One transaction keeps them in step.

No dollars are stored, so a corrected price applies to the past too.
"""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from typing import NamedTuple

from hub_checks.base.clock import DAY
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub

FILE, VERSION = "usage.sqlite", 2
# The hub's folder of daily totals, which every clone has.
SYNCED = "usage"
QUARTER = 900
# Single requests are kept this long. After that their ids and the totals stay.
REQUEST_SECONDS = 60 * DAY
# `band` is the highest of `prices.THRESHOLDS` that the prompt passed.
PLACE = "day, folder, order_id, team, model, host, session, is_unattended, band, is_fast"
COUNTS = "input, cached, output, written, written_long, searches"


def _adding(row: str, sign: str) -> str:
    """The statement with which a trigger adds a request to its quarter of an hour, or takes it out."""
    places, counts = PLACE.split(", "), COUNTS.split(", ")
    values = [f"{row}.{name}" for name in places] + [f"{sign}{row}.{name}" for name in counts]
    sums = ", ".join(f"{name} = {name} + excluded.{name}" for name in counts)
    return f"""
    INSERT INTO quarters VALUES (CAST({row}.moment / {QUARTER} AS INTEGER) * {QUARTER}, {", ".join(values)})
    ON CONFLICT (at, {PLACE}) DO UPDATE SET {sums};"""


# `copies` lists answers from before their session, and `unread` the sessions whose use is unknown.
SCHEMA = f"""
CREATE TABLE noted (
    host, id, started, folder, transcript, expects_counts, active, listed, address, team, is_unattended,
    PRIMARY KEY (host, id, started));
CREATE TABLE progress (path PRIMARY KEY, inode, position, has_counts, is_oversized, changed) WITHOUT ROWID;
CREATE INDEX progress_by_time ON progress (changed);
CREATE TABLE requests (id PRIMARY KEY, request, moment, {PLACE}, {COUNTS}) WITHOUT ROWID;
CREATE INDEX requests_by_time ON requests (moment);
CREATE TABLE old_requests (id PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE copies (id PRIMARY KEY, seen) WITHOUT ROWID;
CREATE INDEX copies_by_time ON copies (seen);
CREATE TABLE quarters (at, {PLACE}, {COUNTS}, PRIMARY KEY (at, {PLACE})) WITHOUT ROWID;
CREATE INDEX quarters_of_order ON quarters (order_id) WHERE order_id != '';
CREATE INDEX quarters_of_team ON quarters (team) WHERE team != '';
CREATE TABLE unread (
    host, session, started, day, at, folder, order_id, team, is_unattended, cause,
    PRIMARY KEY (host, session, started, day));
CREATE TABLE IF NOT EXISTS raised (day, folder, PRIMARY KEY (day, folder));
CREATE TRIGGER request_added AFTER INSERT ON requests BEGIN {_adding("new", "")} END;
CREATE TRIGGER request_changed AFTER UPDATE ON requests BEGIN {_adding("old", "-")} {_adding("new", "")} END;
PRAGMA user_version = {VERSION};
"""
# The first version kept no model. What is left of a day without its single answers becomes one request.
DAY_TOTAL = "day total"
FROM_FIRST_VERSION = f"""
CREATE TEMP VIEW first_answers AS
SELECT *, instr(CAST(key AS TEXT), ' ') AS host_end, CAST(key AS TEXT) || ' ' AS name FROM answers;
INSERT INTO requests
SELECT substr(name, 1, host_end + instr(substr(name, host_end + 1), ' ') - 1),
    trim(substr(name, host_end + instr(substr(name, host_end + 1), ' '))),
    moment, day, folder, '', '', '', host, '', 0, 0, 0, input, cached, output, 0, 0, 0
FROM first_answers WHERE true ON CONFLICT (id) DO UPDATE
SET input = input + excluded.input, cached = cached + excluded.cached, output = output + excluded.output;
INSERT INTO requests
SELECT '{DAY_TOTAL} ' || day || ' ' || folder || ' ' || host, '', 0 + strftime('%s', day || ' 12:00', 'utc'),
    day, folder, '', '', '', host, '', 0, 0, 0, sum(input), sum(cached), sum(output), 0, 0, 0
FROM (SELECT * FROM totals UNION ALL SELECT day, folder, host, -input, -cached, -output FROM answers)
GROUP BY day, folder, host HAVING sum(input + cached + output) > 0;
INSERT INTO unread SELECT host, id, started, day, active, folder, '', '', 0, cause FROM gaps;
DROP VIEW first_answers;
DROP TABLE answers; DROP TABLE totals; DROP TABLE gaps; DROP TABLE files; DROP TABLE sessions;
"""


class Use(NamedTuple):
    """What one session used of one model in the quarter of an hour that begins `at`.

    `unknown` says why the tokens or the cost are not all there. `cost_usd` is None where there is no price.
    """

    at: int
    # The calendar day where the work was done.
    day: str
    folder: str
    order: str
    team: str
    model: str
    host: str
    session: str
    input: int = 0
    cached: int = 0
    output: int = 0
    cost_usd: float | None = None
    unknown: str | None = None


@contextlib.contextmanager
def opened(hub: Hub) -> Iterator[sqlite3.Connection]:
    path = hub.records(FILE)
    try:
        with hub.lock("usage"):
            # SQLite takes an emptied file for a new one, so ours is never empty.
            if not os.path.exists(path):
                with contextlib.closing(sqlite3.connect(os.fsencode(f"{path}.new"))) as new:
                    _upgrade(new)
                os.replace(f"{path}.new", path)
            if not os.path.getsize(path):
                raise sqlite3.DatabaseError("its file is empty")
            with contextlib.closing(sqlite3.connect(os.fsencode(path))) as database, database:
                _upgrade(database)
                yield database
    except sqlite3.Error as error:
        raise UnknownError(
            f"token use is unknown: {error}; if {path} is damaged, delete it to start again"
        ) from None


def _upgrade(database: sqlite3.Connection) -> None:
    [version] = database.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        raise UnknownError("token use was counted by a newer version", next_step="run bin/hub update")
    if version < VERSION:
        is_first = database.execute("SELECT 1 FROM sqlite_master WHERE name = 'totals'").fetchone()
        database.executescript(f"BEGIN; {SCHEMA} {FROM_FIRST_VERSION if is_first else ''} COMMIT;")


def day_of(at: float) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(at))


def storable(text: str) -> str:
    """SQLite takes no lone surrogate."""
    return text if text.isascii() else text.encode(errors="replace").decode()
