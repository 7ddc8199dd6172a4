"""Joining the signals into one order. Scores are scaled and added, since fusing ranks made journals worse."""

from __future__ import annotations

from hub_checks.model.index.keywords import Matches

NEIGHBOUR = 0.2
MEANING = 0.4
WORD_BY_WORD = 0.5
BONUSES = {"date": 0.3, "identifier": 0.3, "stock": -0.5}
RERANKED = 50
Scores = dict[int, float]


def with_neighbours(matches: Matches, others: list[int]) -> Scores:
    """An answer often follows its question in the next section."""
    own = matches.scores
    return {
        passage: own.get(passage, 0) + NEIGHBOUR * max(own.get(passage - 1, 0), own.get(passage + 1, 0))
        for passage in (*own, *others)
    }


def scaled(scores: Scores, lowest: float | None = None) -> Scores:
    """The scores, scaled to run from 0 to 1."""
    low = min(scores.values(), default=0) if lowest is None else lowest
    span = max(scores.values(), default=0) - low
    return {passage: (score - low) / span if span else 1.0 for passage, score in scores.items()}


def blend(base: Scores, other: Scores, weight: float) -> Scores:
    """Mix `other` into `base` by `weight`.

    A passage that has no vector yet keeps its score, so a new note is not outranked for being new.
    """
    return {
        passage: (1 - weight) * score + weight * other.get(passage, score) for passage, score in base.items()
    }


def with_bonuses(base: Scores, signals: dict[str, Scores]) -> Scores:
    scores = dict(base)
    for name, weight in BONUSES.items():
        for passage in signals[name].keys() & scores.keys():
            scores[passage] += weight * signals[name][passage]
    return scores


def best(scores: Scores, count: int) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:count]
