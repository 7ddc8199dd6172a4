"""Whether a passage answers a question at all. A ranking cannot say: something always comes first."""

from __future__ import annotations

from . import kinds
from .candidates import Candidate
from .ranking import Scores

# The share of the question's words, weighted by rarity, that is enough by itself.
ENOUGH, ENOUGH_BY_KEYWORD, ENOUGH_OF_STOCK = 0.55, 0.3, 0.8
# A long question is never covered, so by keyword this many of its words do too.
MANY_WORDS = 3
# The reranker misses loose paraphrases and the vectors miss details, so they are added.
COSINE, LEAST_SUM, LEAST_COSINE = 20, -4.5, 0.25
LEAST_OF_STOCK = 0


def answers(found: Candidate, weights: dict[str, float], signals: dict[str, Scores]) -> bool:
    """`weights` has the question's stems, each with its rarity."""
    had = weights.keys() & found.terms
    share = sum(weights[stem] for stem in had) / (sum(weights.values()) or 1)
    cosine, reranked = (signals.get(name, {}).get(found.id) for name in ("cosine", "reranker"))
    if found.id in signals["path"] or found.id in signals["identifier"]:
        return True
    if found.kind == kinds.STOCK:
        # The template's rules touch on so much that they have a word or two of most questions.
        if reranked is None or len(weights) <= 2:
            return share >= ENOUGH_OF_STOCK or (reranked or -1) >= LEAST_OF_STOCK
        return reranked >= LEAST_OF_STOCK
    if cosine is None and not had and found.id in signals["meaning"]:
        return True  # Another model's scores have no known scale.
    if cosine is None:
        return share >= ENOUGH_BY_KEYWORD or len(had) >= MANY_WORDS
    is_near = cosine >= LEAST_COSINE if reranked is None else reranked + COSINE * cosine >= LEAST_SUM
    return share >= ENOUGH or is_near
