"""Which of a query's terms made a passage rank, for --explain."""

import json
import sqlite3
from typing import TypedDict

import sqlite_fts4

from hub_checks.model.index.keywords import COLUMNS, FORMAT, WEIGHTS, any_of
from hub_checks.model.index.query import Query

TermHit = TypedDict("TermHit", {"term": str, "in": str, "times": int, "passages": int})


def explain(db: sqlite3.Connection, query: Query, passage: int) -> list[TermHit]:
    """Which terms a passage has, where and how often, and how many passages have each."""
    if not query.terms:
        return []
    sqlite_fts4.register_functions(db)
    annotated = f"annotate_matchinfo(matchinfo(words, '{FORMAT}'), '{FORMAT}')"
    sql = f"SELECT {annotated} FROM words WHERE words MATCH ? AND docid = ?"
    row = db.execute(sql, (any_of(query.terms), passage)).fetchone()
    found = [
        (query.terms[counts["phrase_index"]], counts)
        for counts in (json.loads(row[0])["x"]["value"] if row else [])
    ]
    return [
        {
            "term": " ".join(term.tokens),
            "in": COLUMNS[counts["column_index"]],
            "times": counts["hits_this_column_this_row"],
            "passages": counts["docs_with_hits"],
        }
        for term, counts in found
        if counts["hits_this_column_this_row"] and WEIGHTS[term.kind][counts["column_index"]]
    ]
