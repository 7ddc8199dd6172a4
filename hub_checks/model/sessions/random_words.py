"""Finding the words of a prompt that look random, and so may be secret though nothing says so."""

import re
from collections.abc import Iterator

from hub_checks.scanner.randomness import is_random, word_share
from hub_checks.scanner.scan import scan

from .spelling import count_odd_runs

SHORTEST = 6
# Shorter words with odd spelling are mostly names, such as nginx.
SHORTEST_SPELT = 8
UNBROKEN, PIECE = re.compile(r"[!#-&*+\--_a-~]+"), re.compile(r"[A-Za-z0-9]+")
LETTER_BY_DIGIT = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])")
CAMEL_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
WORD_START = re.compile(r"(?:s?[cptk]?[hlr]?|[bfgd][lr]?|s[mnqw]|t[hw]r?|w[hr]?|[jmnqvyz])[aeiouy]")
SHORT_WORDS = re.compile("a[st]|by|cmd|ctx|d[bo]|i[dfns]|no|o[fnr]|to|up")


def in_prompt(prompt: str) -> Iterator[str]:
    """What may be a secret when it is repeated alone, with none of the words that announced it."""
    data = prompt.encode(errors="replace")
    for finding in scan(data):
        if finding.end - finding.start > 3:
            yield data[finding.start : finding.end].decode(errors="replace")
    for word in {word.strip(".:?[]{}<>*") for word in UNBROKEN.findall(prompt)}:
        changes = len(LETTER_BY_DIGIT.findall(word))
        has_signs = not set("!#$%&*+@^~").isdisjoint(word.rstrip("!"))
        if len(word) >= 8 and "/" not in word and (changes > 2 or (changes and has_signs)):
            yield word
        yield from filter(looks_random, PIECE.findall(word))


def looks_random(piece: str) -> bool:
    """Whether little of it reads as words. A wrong guess costs only a word, so it guesses freely."""
    if len(piece) < SHORTEST or re.fullmatch(r"(?=.*[aeiouy])[A-Za-z][a-z]{1,6}\d{0,3}", piece):
        return False
    parts = CAMEL_PART.findall(piece)
    words = [part for part in parts if _is_a_word(part)]
    if not piece.isalpha():
        # Words with a short number at their end, as in decodeBase64, are a name.
        return not (words == parts[:-1] and words and len(parts[-1]) <= 3) or is_random(piece.encode())
    # A name may have one acronym, as in parseHTTPHeader.
    acronyms = [part for part in parts if part.isupper() and 1 < len(part) < 6 and part not in words][:1]
    return not words or len("".join([*words, *acronyms])) < 0.8 * len(piece)


def _is_a_word(part: str) -> bool:
    word = part.lower()
    if len(word) >= SHORTEST_SPELT and count_odd_runs(word) > 1:
        return False
    return bool(SHORT_WORDS.fullmatch(word) or (WORD_START.match(word) and word_share(word.encode()) == 1))
