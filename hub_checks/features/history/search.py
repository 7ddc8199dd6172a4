"""Finding past sessions by keyword: one hit for each session."""

from __future__ import annotations

import sys

from hub_checks.model.index import database, keywords, snippets
from hub_checks.model.index.query import Query
from hub_checks.model.index.sessions import TALK, archive_path
from hub_checks.model.index.terms import Vocabulary

from . import index, queries
from .queries import Scope
from .summary import Summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

# Code is full of words that say nothing of why it was written.
WEIGHT_OF_WORK = 0.5


class Hit:
    """A session, its best lines, and where their passage starts in the archive."""

    def __init__(self, summary: Summary, snippet: str, path: str, line: int) -> None:
        self.summary, self.snippet, self.path, self.line = summary, snippet, path, line


def search(scope: Scope, text: str, limit: int) -> list[Hit]:
    return index.use(scope.hub, lambda db: _search(scope, db, text, limit))


def _search(scope: Scope, db: sqlite3.Connection, text: str, limit: int) -> list[Hit]:
    query = Query(db, text)
    wanted = f"passages.session IN (SELECT id FROM sessions WHERE {scope.condition(db)})"
    condition = ("" if scope.is_everything() else wanted, scope.values)
    best = _best_passages(db, keywords.match(db, query, condition, limit).scores)
    if len(best) < limit:  # The passages with the rarest words may all be a few sessions'.
        best = _best_passages(db, keywords.match(db, query, condition, sys.maxsize).scores)
    vocabulary, hits = Vocabulary(), []
    for passage in best[:limit]:
        *cells, name, line, found = db.execute(
            f"""SELECT {queries.COLUMNS}, file, line, texts.text FROM passages JOIN texts USING (id)
            JOIN sessions ON sessions.id = passages.session JOIN steps ON steps.id = passages.step
            WHERE passages.id = ?""",
            (passage,),
        ).fetchone()
        snippet = snippets.best_lines(query, found, vocabulary)[1]
        hits.append(Hit(queries.summary_of(cells), snippet, archive_path(scope.hub, name), line))
    return hits


def _best_passages(db: sqlite3.Connection, scores: dict[int, float]) -> list[int]:
    """One passage for each session, best session first. It scores by its best talk and its best work."""
    best: dict[int, list[tuple[float, int]]] = {}
    sql = f"SELECT id, session, kind = ? FROM passages WHERE id IN {database.listed(list(scores))}"
    for passage, session, is_talk in db.execute(sql, (TALK,)):
        pair = best.setdefault(session, [(0, 0), (0, 0)])
        pair[is_talk] = max(pair[is_talk], (scores[passage] * (1 if is_talk else WEIGHT_OF_WORK), passage))
    # Among equals, the session that was taken in last comes first.
    ranked = sorted(((work[0] + talk[0], max(work, talk)[1]) for work, talk in best.values()), reverse=True)
    return [passage for _, passage in ranked]
