"""Weighing a sentence's words, which finds the remarks that no rule foresaw.

scripts/remark_weights.py learns the weights. They are a plain table, so every clone judges alike.
"""

import functools
import math
import os
import re

from hub_checks.base import files

from .remark_people import NAMES, PERSON

TABLE = os.path.join(os.path.dirname(__file__), "remark_weights.txt")
# The table's entry for what every sentence starts with.
START = "^"
# Fewer words are a name or a label. A short sentence is weighed as if it had SHORT words.
FEWEST, SHORT = 3, 6
# Code, paths and addresses say nothing about people, and are matched only to be passed over.
WORD = re.compile(r"`[^`\n]*`|(?<!\S)\S*[/_]\S*|([A-Za-z]+)")


def words_of(sentence: str) -> set[str]:
    return {PERSON if word in NAMES else word.lower() for word in WORD.findall(sentence) if word}


def scale(count: int) -> float:
    return 1 / math.sqrt(max(count, SHORT))


def is_remark(sentence: str) -> bool:
    if len(words := words_of(sentence)) < FEWEST:
        return False
    weights = _weights()
    return weights[START] + scale(len(words)) * sum(weights.get(word, 0) for word in words) > 0


@functools.cache
def _weights() -> dict[str, int]:
    """A line of the table has a weight, and the words that have it."""
    weights: dict[str, int] = {}
    for line in files.read_text(TABLE).splitlines()[1:]:
        weight, *words = line.split()
        weights.update(dict.fromkeys(words, int(weight)))
    return weights
