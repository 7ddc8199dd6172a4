"""Which passages a later one restates. No model is needed."""

from __future__ import annotations

import itertools

from hub_checks.model.index import database
from hub_checks.model.index.terms import STOP_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

SHARED = 0.6


def later(db: sqlite3.Connection, passages: list[int]) -> dict[int, int]:
    """For each of these passages that another of them restates, the latest that does."""
    sql = f"SELECT id, body FROM passages JOIN words ON docid = id WHERE id IN {database.listed(passages)}"
    rows = db.execute(f"{sql} ORDER BY day, clock, id")
    topics = {at: set(filter(str.isalpha, body.split())) - STOP_WORDS for at, body in rows}
    return {
        old: new
        for old, new in itertools.combinations(topics, 2)
        if len(topics[old] & topics[new]) > SHARED * len(topics[old] | topics[new])
    }
