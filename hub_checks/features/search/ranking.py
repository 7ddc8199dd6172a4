"""Joining the signals into one order. Scores are scaled and added, since fusing ranks made journals worse."""

from __future__ import annotations

NEIGHBOUR = 0.2
MEANING = 0.4
WORD_BY_WORD = 0.5
# For each point that the reranker gives less than it gives the best.
RERANKER = 0.2
BONUSES = {"path": 10, "date": 0.6, "identifier": 0.3, "kind": -1}
# What a kind of text loses beside a note, and how much more each further hit of that kind does.
HANDICAPS = {
    "stock": (0.5, 0),
    "retired": (0.5, 0),
    "write-up": (0.4, 0.2),
    "monitor": (0.3, 0.2),
    "commit": (0.25, 0.2),
    "document": (0.1, 0.02),
}
# How many passages are compared word by word, and how many of those the reranker reads.
COMPARED, RERANKED = 50, 20
Scores = dict[int, float]


def with_neighbours(own: Scores, others: list[int]) -> Scores:
    """An answer often follows its question in the next section."""
    return {
        passage: own.get(passage, 0) + NEIGHBOUR * max(own.get(passage - 1, 0), own.get(passage + 1, 0), 0)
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


def with_reranker(base: Scores, points: Scores) -> Scores:
    """A passage that the reranker has not read counts as its worst."""
    worst, most = min(points.values()), max(points.values())
    scores = {at: score + RERANKER * (points.get(at, worst) - most) for at, score in base.items()}
    return {
        at: score + NEIGHBOUR * max(scores.get(at - 1, 0), scores.get(at + 1, 0), 0)
        for at, score in scores.items()
    }


def handicaps(scores: Scores, kinds: dict[int, str]) -> Scores:
    """What each passage loses for its kind, so that no number of commits or write-ups buries a note."""
    lost, seen = {}, dict.fromkeys(HANDICAPS, 0)
    for passage in best(scores, len(scores)):
        if (kind := kinds[passage]) in HANDICAPS:
            first, further = HANDICAPS[kind]
            lost[passage] = first + further * seen[kind]
            seen[kind] += 1
    return lost


def with_bonuses(base: Scores, signals: dict[str, Scores]) -> Scores:
    scores = dict(base)
    for name, weight in BONUSES.items():
        for passage in signals[name].keys() & scores.keys():
            scores[passage] += weight * signals[name][passage]
    return scores


def best(scores: Scores, count: int) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)[:count]
