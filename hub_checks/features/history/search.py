"""Finding past sessions: one hit for each. Keywords choose them, and a reranker may reorder the best."""

from __future__ import annotations

import sys

from hub_checks.model.index import database, keywords, snippets
from hub_checks.model.index.query import Query
from hub_checks.model.index.sessions import archive_path
from hub_checks.model.index.terms import JOINER, Vocabulary

from . import index, queries, ranking
from .queries import Scope
from .summary import Summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from collections.abc import Callable

    from hub_checks.base.hub import Hub

    # From a question and texts to a score for each, or to none.
    Rerank = Callable[[str, list[str]], list[float]]

# The share of all passages that may be scored. A fixed number would lose sessions as the archive grows.
SCORED = 2 / 3
# How many sessions the reranker reads, and how many characters of a passage.
RERANKED, EXCERPT = 12, 400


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


class Found:
    """All that a search needs from the index, so that the reranker can run without its lock."""

    def __init__(self, scope: Scope, db: sqlite3.Connection, text: str, limit: int, to_read: int) -> None:
        query = Query(db, text)
        vocabulary = LikelyWords(query)
        self.ranked = _ranked(scope, db, query, max(limit, to_read))
        self.hits = {
            match: _hit(scope.hub, db, query, match.passages[0], vocabulary) for match in self.ranked
        }
        # One word or a name asks for the places that have it.
        has_meaning = len(query.words) > 1 and not query.is_only_identifiers() and len(self.ranked) > 1
        passages = [at for match in self.ranked[:to_read] for at in match.passages] if has_meaning else []
        self.excerpts = _excerpts(db, query, passages, vocabulary) if passages else {}


def search(scope: Scope, text: str, limit: int, rerank: Rerank | None = None) -> list[Hit]:
    text = text.encode(errors="replace").decode()
    found = index.use(scope.hub, lambda db: Found(scope, db, text, limit, RERANKED if rerank else 0))
    ranked = found.ranked
    if rerank and found.excerpts and (points := rerank(text, list(found.excerpts.values()))):
        ranked = ranking.with_reranker(ranked, dict(zip(found.excerpts, points, strict=True)))
    return [found.hits[match] for match in ranked[:limit]]


def _ranked(scope: Scope, db: sqlite3.Connection, query: Query, limit: int) -> list[ranking.Match]:
    wanted = f"passages.session IN (SELECT id FROM sessions WHERE {scope.condition(db)})"
    condition = ("" if scope.is_everything() else wanted, scope.values)
    most = max(keywords.CANDIDATES, int(SCORED * db.execute("SELECT count(*) FROM passages").fetchone()[0]))
    ranked = ranking.by_keyword(db, keywords.match(db, query, condition, limit, most), limit)
    # The passages with the rarest words may all be a few sessions'.
    if len(ranked) < limit and sum([term.count for term in query.terms]) > most:
        ranked = ranking.by_keyword(db, keywords.match(db, query, condition, limit, sys.maxsize), limit)
    return ranked


def _excerpts(
    db: sqlite3.Connection, query: Query, passages: list[int], vocabulary: Vocabulary
) -> dict[int, str]:
    weights = keywords.rarities(db, query)
    rows = db.execute(f"SELECT id, text FROM texts WHERE id IN {database.listed(passages)}")
    return {passage: snippets.excerpt(text, weights, vocabulary, EXCERPT) for passage, text in rows}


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
