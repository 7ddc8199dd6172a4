"""Whether a text looks like a remark on people, money or the engagement. It errs towards yes."""

import functools
import re
from collections import defaultdict

from . import remark_people, remark_weights
from .remark_rules import RULES

SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z])|\n(?=\s*(?:[-*+|#>\n]|\d+\.))")
TO_SPACES = str.maketrans(dict.fromkeys("!\"#&()*+,-./:;<=>?@[\\]^_`{|}~'’‘“”—–…", " "))
CURRENCY_SIGNS = "$€£¥₹"
CONTRACTIONS = {"can't": "can not", "cannot": "can not", "won't": "will not", "n't": " not", "'re": " are"}
LONGEST_SENTENCE = 1000
ANY_SUBJECT = "people, money or the engagement"


def find(text: str) -> tuple[str, str] | None:
    """What the first such sentence is about, and the sentence."""
    for sentence in SENTENCE_END.split(text):
        rules = _rules_for(sentence)
        words = _as_compared(sentence) if rules else ""
        # In overlapping pieces, so that the time grows only with the length.
        pieces = [words[at : at + LONGEST_SENTENCE] for at in range(0, len(words), LONGEST_SENTENCE // 2)]
        for about, _, pattern in (RULES[number] for number in sorted(rules)):
            if not pattern or any(map(_compiled(pattern).search, pieces)):
                return about, " ".join(sentence.split())
        if remark_weights.is_remark(sentence):
            return ANY_SUBJECT, " ".join(sentence.split())
    return None


def _rules_for(text: str) -> set[int]:
    """The rules that one of the text's words calls up. Most texts call up few, which keeps this quick."""
    by_word, words = _by_word(), text.lower().translate(TO_SPACES).split()
    words += [sign for sign in CURRENCY_SIGNS if sign in text]
    return {number for word in by_word.keys() & words for number in by_word[word]}


@functools.cache
def _by_word() -> dict[str, list[int]]:
    found = defaultdict(list)
    for number, (_, words, _) in enumerate(RULES):
        for word in words.split():
            for form in _forms(word.removesuffix("+")) if word.endswith("+") else [word]:
                found[form].append(number)
    return dict(found)


def _forms(word: str) -> set[str]:
    stems = (word, word.removesuffix("e"), word + word[-1], re.sub("y$", "i", word))
    return {word, *(stem + ending for stem in stems for ending in ("s", "es", "ed", "ing"))}


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """In a rule, " ~ " stands for up to four words, and " ... " for the rest of the sentence."""
    spelt = pattern.replace(" ... ", r"\b.*(?<!\w)").replace(" ~ ", r"[,:;]? (?:\S+ ){0,4}?")
    return re.compile(rf"(?<![\w/])(?:{spelt})(?![\w/])")


def _as_compared(sentence: str) -> str:
    """A sentence in lower case with no markup or contraction, and with one word for any person."""
    words = re.sub(r"https?://\S+|[*`\"“”]|(?<!\w)_|_(?!\w)", "", sentence.replace("’", "'"))
    words = remark_people.with_one_word(" ".join(words.split()))
    for short, spelt in CONTRACTIONS.items():
        words = words.replace(short, spelt)
    return words.replace("'ll", " will").replace("'ve", " have").replace("'m", " am").replace("'d", " would")
