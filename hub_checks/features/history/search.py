"""Finding past sessions by keyword: one hit for each session."""

from __future__ import annotations

import sys

from hub_checks.model.index import keywords, snippets
from hub_checks.model.index.query import Query
from hub_checks.model.index.sessions import archive_path
from hub_checks.model.index.terms import JOINER, Vocabulary

from . import index, queries, ranking
from .queries import Scope
from .summary import Summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from hub_checks.base.hub import Hub

# The share of all passages that may be scored. A fixed number would lose sessions as the archive grows.
SCORED = 2 / 3


class Hit:
    """A session, its best lines, and where the archive has them."""

    def __init__(self, summary: Summary, snippet: str, path: str, line: int) -> None:
        self.summary, self.snippet, self.path, self.line = summary, snippet, path, line


class LikelyWords(Vocabulary):
    """Stems only what may be one of a query's words. The rest would take most of the time for snippets."""

    def __init__(self, query: Query) -> None:
        super().__init__()
        stems = [token.partition(JOINER)[0] for term in query.terms for token in term.tokens]
        self.starts = {stem[: max(len(stem) - 2, 2)] for stem in stems}

    def __missing__(self, run: str) -> str:
        if run.isascii() and not any(map(run.lower().__contains__, self.starts)):
            return self.setdefault(run, "")
        return super().__missing__(run)


def search(scope: Scope, text: str, limit: int) -> list[Hit]:
    return index.use(scope.hub, lambda db: _search(scope, db, text, limit))


def _search(scope: Scope, db: sqlite3.Connection, text: str, limit: int) -> list[Hit]:
    query = Query(db, text)
    wanted = f"passages.session IN (SELECT id FROM sessions WHERE {scope.condition(db)})"
    condition = ("" if scope.is_everything() else wanted, scope.values)
    most = max(keywords.CANDIDATES, int(SCORED * db.execute("SELECT count(*) FROM passages").fetchone()[0]))
    best = ranking.best_passages(db, keywords.match(db, query, condition, limit, most), limit)
    # The passages with the rarest words may all be a few sessions'.
    if len(best) < limit and sum([term.count for term in query.terms]) > most:
        best = ranking.best_passages(db, keywords.match(db, query, condition, limit, sys.maxsize), limit)
    vocabulary = LikelyWords(query)
    return [_hit(scope.hub, db, query, passage, vocabulary) for passage in best]


def _hit(hub: Hub, db: sqlite3.Connection, query: Query, passage: int, vocabulary: Vocabulary) -> Hit:
    *cells, name, session, step, text = db.execute(
        f"""SELECT {queries.COLUMNS}, file, sessions.id, step, text FROM passages JOIN texts USING (id)
        JOIN sessions ON sessions.id = passages.session WHERE passages.id = ?""",
        (passage,),
    ).fetchone()
    lines = _likely_lines(query, text)
    best, snippet = snippets.best_lines(query, "\n".join(lines), vocabulary)
    # The step with the best line, or else the one at which the passage starts.
    sql = "SELECT line FROM steps WHERE session = ? AND id >= ? AND instr(text || added || path, ?) LIMIT 1"
    row = db.execute(sql, (session, step, lines[best or 0].strip())).fetchone()
    (line,) = row or db.execute(sql, (session, step, "")).fetchone()
    return Hit(queries.summary_of(cells), snippet, archive_path(hub, name), line)


def _likely_lines(query: Query, text: str) -> list[str]:
    """The few lines in which most of the query is spelled out. Stemming them all would triple a search."""
    # A stem may end in a letter that its word does not have there, as "retri" does.
    starts = {
        token[: max(len(token) - 1, 3)]: 1 / term.count**0.3 for term in query.terms for token in term.tokens
    }
    lines = text.split("\n")
    scores = [
        sum([weight for start, weight in starts.items() if start in line])
        for line in text.lower().split("\n")
    ]
    likely = sorted(range(len(lines)), key=scores.__getitem__, reverse=True)[: snippets.LINES]
    return [lines[at] for at in sorted(likely)] if any(scores) else lines
