"""The passages that a question points to by their file's path or by their day."""

from __future__ import annotations

import sqlite3

from hub_checks.model.index import dates
from hub_checks.model.index.keywords import Condition
from hub_checks.model.index.query import Query

from .ranking import Scores

MOST_PATHS, MOST_OF_A_PATH, MOST_OF_A_PERIOD = 5, 30, 60
# The journal's times are in UTC, and "yesterday" is the asker's own.
LOCAL_DAY = (
    "coalesce(CASE WHEN is_dated AND clock != '' THEN date(day || ' ' || clock, 'localtime') END, day)"
)


def by_path(db: sqlite3.Connection, root: str, text: str, scope: Condition) -> Scores:
    """1 for the passages of a file whose path or name is in the text, and 2 for the line that it gives."""
    found: Scores = {}
    runs = [text.strip(), *text.split()]
    typed = dict.fromkeys(run.strip("\"'`()[]<>,;?!").rstrip(".:") for run in runs)
    for name in [name for name in typed if "/" in name or "." in name][:MOST_PATHS]:
        path, _, line = name.removeprefix(f"{root}/").removeprefix("./").partition("#")[0].partition(":")
        endings = [f"/{path.lstrip('/')}{suffix}" for suffix in ("", ".md")]
        files = "SELECT id FROM files WHERE " + " OR ".join(
            ["substr('/' || path, -length(?)) = ? COLLATE NOCASE"] * len(endings)
        )
        sql = (
            f"SELECT passages.id, file, line FROM passages JOIN texts USING (id) WHERE file IN ({files}) "
            f"AND {scope[0] or 1} ORDER BY line > ?, abs(line - ?) LIMIT {MOST_OF_A_PATH}"
        )
        number = int(line) if line.isdecimal() and len(line) < 10 else 0
        values = [*(ending for ending in endings for _ in range(2)), *scope[1], number, number]
        rows = db.execute(sql, values).fetchall()
        found |= {passage: 1.0 for passage, _, _ in rows}
        if rows and number:
            found[rows[0][0]] = 2.0
    return found


def within(period: dates.Period, scope: Condition) -> Condition:
    """The scope, narrowed to the notes that are about a period or were changed in it."""
    if period.first.startswith(dates.ANY_YEAR):
        clause, values = "is_dated AND substr(day, 6) BETWEEN ? AND ?", [period.first[5:], period.last[5:]]
    elif period.is_relative:
        near = "day BETWEEN date(?, '-1 day') AND date(?, '+1 day')"
        clause = f"(is_dated OR kind = '') AND {near} AND {LOCAL_DAY} BETWEEN ? AND ?"
        values = [period.first, period.last] * 2
    else:
        clause, values = "is_dated AND day BETWEEN ? AND ?", [period.first, period.last]
    return f"{clause} AND {scope[0] or 1}", [*values, *scope[1]]


def latest(db: sqlite3.Connection, scope: Condition) -> list[int]:
    sql = f"SELECT id FROM passages WHERE {scope[0]} ORDER BY is_dated DESC, day DESC, clock DESC, id"
    return [passage for (passage,) in db.execute(f"{sql} LIMIT {MOST_OF_A_PERIOD}", scope[1])]


def date_fits(db: sqlite3.Connection, query: Query, listed: str) -> Scores:
    """How well each passage's day fits the question's. A note that was only changed then fits half."""
    if (period := query.period) is None:
        return {}
    day = LOCAL_DAY if period.is_relative else "day"
    rows = db.execute(f"SELECT id, {day}, is_dated, kind FROM passages WHERE id IN {listed}")
    return {
        passage: fit if is_dated else fit / 2
        for passage, day, is_dated, kind in rows
        if (is_dated or (period.is_relative and not kind)) and (fit := period.fit(day))
    }
