"""The lines of a passage that a query matched."""

from __future__ import annotations

from .query import IDENTIFIER, PAIR, Query
from .terms import Vocabulary

LINES = 2
WIDTH = 200
# A line of these alone is a rule, or a fence around front matter or code.
RULES = " \t\r-+=`~"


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
    ranked = sorted((-weight(line), at) for at, line in enumerate(lines) if line.strip(RULES))[:LINES]
    chosen = [at for score, at in ranked if score * 2 <= ranked[0][0]]
    shown = []
    for at in sorted(chosen):
        runs = lines[at].split()
        start = max(range(len(runs)), key=lambda run: weight(runs[run])) if len(lines[at]) > WIDTH else 0
        shown.append(_window(runs, start, query.words[0].parts[0] if query.words else ""))
    return (chosen[0] if chosen and ranked[0][0] else None), "\n".join(shown)


def excerpt(text: str, weights: dict[str, float], vocabulary: Vocabulary, size: int) -> str:
    """The sentences in a row, of about `size` characters, that have the most weight of a query's stems."""
    if len(text) <= size:
        return text
    for mark in ".!?":
        text = text.replace(f"{mark} ", f"{mark}\n")
    sentences = [sentence for sentence in text.split("\n") if sentence.strip()]
    had = [weights.keys() & vocabulary.columns(sentence)[0].split() for sentence in sentences]

    def weight(start: int, end: int) -> float:
        return sum([weights[stem] for stem in sorted(set[str]().union(*had[start:end]))])

    spans, end, length = [], 0, 0
    for start in range(len(sentences)):
        if end == len(sentences):
            break
        while end < len(sentences) and (end == start or length + len(sentences[end]) <= size):
            length, end = length + len(sentences[end]) + 1, end + 1
        # An answer follows the words that it is asked by, so those should come early.
        spans.append((weight(start, end) + 0.3 * weight(start, min(start + 2, end)), -start, end))
        length -= len(sentences[start]) + 1
    _, start, end = max(spans, default=(0, 0, 0))
    return " ".join(sentences[-start:end])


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
