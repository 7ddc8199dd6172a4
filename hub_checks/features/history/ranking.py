"""How the passages that match add up to a session: by the best of them, and by the session as a whole."""

from __future__ import annotations

import math

from hub_checks.model.index import database
from hub_checks.model.index.keywords import Matches
from hub_checks.model.index.sessions import CALLS, TALK

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

# Code is full of words that say nothing of why it was written.
WEIGHT_OF_WORK = 0.25
# This many sessions, chosen by their best passages, are also judged as a whole.
SHORTLIST, WEIGHT_OF_WHOLE = 30, 0.5
# A session is read as if it had this many ordinary passages more, so that one mention makes no theme.
ORDINARY_PASSAGES = 4


def best_passages(db: sqlite3.Connection, matches: Matches, limit: int) -> list[int]:
    """One passage for each of the best sessions, in order.

    A session scores by its best talk, its best work and its words as a whole.
    """
    found: dict[int, tuple[list[int], list[int]]] = {}
    passages = database.listed(list(matches.scores))
    sql = f"SELECT id, session, kind IN (?, ?) FROM passages WHERE id IN {passages}"
    for passage, session, is_talk in db.execute(sql, (TALK, CALLS)):
        found.setdefault(session, ([], []))[not is_talk].append(passage)
    scores = {
        session: _highest(matches, talk) + WEIGHT_OF_WORK * _highest(matches, work)
        for session, (talk, work) in found.items()
    }
    best = sorted(scores, key=lambda session: (scores[session], session))[-max(SHORTLIST, limit) :]
    ranked = []
    sql = f"""SELECT session, total(CASE WHEN kind IN (?, ?) THEN 1 ELSE ? END) FROM passages
        WHERE session IN {database.listed(best)} GROUP BY session"""
    for session, length in db.execute(sql, (TALK, CALLS, WEIGHT_OF_WORK)):
        talk, work = found[session]
        score = scores[session] + WEIGHT_OF_WHOLE * _as_a_whole(matches, talk, work, length)
        shown = talk if _highest(matches, talk) >= WEIGHT_OF_WORK * _highest(matches, work) else work
        ranked.append((score, max(shown, key=matches.scores.__getitem__)))
    # Among equals, the session that was taken in last comes first.
    return [passage for _, passage in sorted(ranked, reverse=True)[:limit]]


def _highest(matches: Matches, passages: list[int]) -> float:
    return max(map(matches.scores.__getitem__, passages), default=0)


def _as_a_whole(matches: Matches, talk: list[int], work: list[int], length: float) -> float:
    """How much likelier the query's words are in this session than in any, as a logarithm.

    This is query likelihood with Dirichlet smoothing. It lifts a session that keeps to the subject, or has
    its words far apart, over a long one that touches on everything.
    """
    said, done = ([matches.counts[passage] for passage in passages] for passages in (talk, work))
    score = 0.0
    for at, weight, rate in matches.rates:
        count = sum([counts[at] for counts in said]) + WEIGHT_OF_WORK * sum([counts[at] for counts in done])
        score += weight * math.log((count / rate + ORDINARY_PASSAGES) / (length + ORDINARY_PASSAGES))
    return score
