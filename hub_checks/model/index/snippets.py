"""The lines of a passage that a query matched."""

from __future__ import annotations

from .query import IDENTIFIER, PAIR, Query
from .terms import Vocabulary

LINES = 2
WIDTH = 200


def best_lines(query: Query, text: str, vocabulary: Vocabulary) -> tuple[int | None, str]:
    """The offset of the best line (None if no line has a term), and the best lines in their order."""
    weights = {
        token: (4 if term.kind == IDENTIFIER else 1) / term.count**0.3
        for term in query.terms
        if term.kind != PAIR
        for token in term.tokens
    }
    prefixes = tuple(term.tokens[0] for term in query.terms if term.is_prefix)

    def weight(piece: str) -> float:
        tokens = set(" ".join(vocabulary.columns(piece)).split())
        return sum([weights[token] for token in tokens & weights.keys()]) + any(
            token.startswith(prefixes) for token in (tokens if prefixes else ())
        )

    lines = text.split("\n")
    ranked = sorted((-weight(line), at) for at, line in enumerate(lines) if line.strip())[:LINES]
    chosen = [at for score, at in ranked if score * 2 <= ranked[0][0]]
    shown = []
    for at in sorted(chosen):
        runs = lines[at].split()
        start = max(range(len(runs)), key=lambda run: weight(runs[run])) if len(lines[at]) > WIDTH else 0
        shown.append(_window(runs, start, query.words[0].parts[0]))
    return (chosen[0] if chosen and ranked[0][0] else None), "\n".join(shown)


def _window(runs: list[str], centre: int, first_word: str) -> str:
    line, at = " ".join(runs), len(" ".join(runs[:centre]))
    # A run can be a whole paragraph in a script with no spaces.
    at += max(runs[centre].find(first_word), 0)
    start = max(min(at - WIDTH // 3, len(line) - WIDTH), 0)
    if start:
        start = line.find(" ", start, at) + 1 or start
    before = "…" if start else ""
    after = "…" if start + WIDTH < len(line) else ""
    return before + line[start : start + WIDTH] + after
