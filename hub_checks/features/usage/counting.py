"""Adding a session's answers to the store, each once, however often and wherever a client writes it."""

import sqlite3
import time
from collections.abc import Iterable
from typing import NamedTuple

from hub_checks.adapters.hosts.records import Answer
from hub_checks.base.hub import Hub
from hub_checks.base.records.orders import SPANS, Span

from . import prices, totals

LONGEST_MODEL = 100
_GROWING = f"{totals.COUNTS}, band, is_fast".split(", ")
# A later line of the same request corrects an answer. The first version's answers learn their model so.
ADD = f"""
INSERT INTO requests VALUES ({", ".join("?" * 19)}) ON CONFLICT (id) DO UPDATE
SET {", ".join(f"{name} = max({name}, excluded.{name})" for name in _GROWING)},
    model = CASE model WHEN '' THEN excluded.model ELSE model END,
    team = CASE session WHEN '' THEN excluded.team ELSE team END,
    session = CASE session WHEN '' THEN excluded.session ELSE session END
WHERE request = excluded.request
"""
TAKE_FROM_DAY_TOTAL = """
UPDATE requests SET input = max(input - ?, 0), cached = max(cached - ?, 0), output = max(output - ?, 0)
WHERE id = ?
"""
MOVE = "UPDATE requests SET order_id = ? WHERE id = ?"
UNREAD = "REPLACE INTO unread VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
NO_READER, NO_COUNTS = "the hub cannot read this host's records", "a transcript holds no token counts"
MISSING, OVERSIZED = "a transcript is missing", "a transcript has a line that is too large to read"


class Spender(NamedTuple):
    """A session, as far as its use is put down to it."""

    host: str
    id: str
    folder: str
    spans: list[Span]
    team: str = ""
    is_unattended: bool = False

    def order_at(self, at: float) -> str:
        return order_at(self.spans, at)


def order_at(spans: list[Span], at: float) -> str:
    """The order that a session took last, of those that it was working on then."""
    return next((span.order for span in reversed(spans) if span.start <= at and not 0 < span.end <= at), "")


def spans_of(hub: Hub, address: str) -> list[Span]:
    return SPANS.at(hub, address).read() or []


def id_of(host: str, answer: Answer) -> str:
    return totals.storable(f"{host} {answer.key.partition(' ')[0]}")


def add(database: sqlite3.Connection, spender: Spender, answers: Iterable[tuple[Answer, float]]) -> None:
    """Count answers, each with its time. One with a known id and another request is a copy."""
    merged: dict[str, tuple[Answer, float]] = {}
    for answer, at in answers:
        earlier, first_at = merged.setdefault(name := id_of(spender.host, answer), (answer, at))
        if earlier.key == answer.key and answer.tokens > earlier.tokens:
            merged[name] = answer, first_at
    day_totals = (f"{totals.DAY_TOTAL} ", f"{totals.DAY_TOTAL}!")
    has_day_totals = _finds(database, "requests WHERE id BETWEEN ? AND ?", *day_totals)
    for name, (answer, at) in merged.items():
        if _finds(database, "old_requests WHERE id = ?", name):
            continue
        day = totals.day_of(at)
        # The first version may have counted it, and kept only the day's sum.
        if has_day_totals and not _finds(database, "requests WHERE id = ?", name):
            total = f"{totals.DAY_TOTAL} {day} {spender.folder} {spender.host}"
            database.execute(TAKE_FROM_DAY_TOTAL, (answer.input, answer.cached, answer.output, total))
        request, written = totals.storable(answer.key.partition(" ")[2]), min(answer.written, answer.input)
        place = (day, spender.folder, spender.order_at(at), spender.team, _model(answer), spender.host)
        terms = (spender.is_unattended, prices.band_of(answer.input + answer.cached), answer.is_fast)
        cache = (written, min(answer.written_long, written))
        counts = (answer.input, answer.cached, answer.output, *cache, answer.searches)
        database.execute(ADD, (name, request, at, *place, spender.id, *terms, *counts))


def follow_orders(database: sqlite3.Connection, spender: Spender, since: float) -> None:
    """Move what is counted already to the orders that it has turned out to be for."""
    query = "SELECT id, moment, order_id FROM requests WHERE moment >= ? AND host = ? AND session = ?"
    rows = database.execute(query, (since, spender.host, spender.id)).fetchall()
    moves = [(order, name) for name, at, before in rows if (order := spender.order_at(at)) != before]
    database.executemany(MOVE, moves)


def mark_unread(
    database: sqlite3.Connection, spender: Spender, started: float, at: float, cause: str
) -> None:
    place = (spender.folder, spender.order_at(at), spender.team, spender.is_unattended)
    database.execute(UNREAD, (spender.host, spender.id, started, totals.day_of(at), at, *place, cause))


def prune(database: sqlite3.Connection) -> None:
    """Keep only the ids of old requests. One without a model stays, since an import may yet tell it."""
    oldest, old = [time.time() - totals.REQUEST_SECONDS], "FROM requests WHERE moment < ? AND model != ''"
    database.execute(f"INSERT OR IGNORE INTO old_requests SELECT id {old}", oldest)
    database.execute(f"DELETE {old}", oldest)
    database.execute("DELETE FROM copies WHERE seen < ?", oldest)
    database.execute("DELETE FROM progress WHERE changed < ?", oldest)


def _finds(database: sqlite3.Connection, where: str, *values: str) -> bool:
    return bool(database.execute(f"SELECT 1 FROM {where}", values).fetchone())


def _model(answer: Answer) -> str:
    """A model's name as one word. Of an Amazon resource name only the end is kept, without the account."""
    name = answer.model.rpartition("/")[2] if answer.model.startswith("arn:") else answer.model
    word = totals.storable("-".join(name[:LONGEST_MODEL].split()))
    return word if word.isprintable() else ascii(word)[1:-1]
