"""Tell generated strings from names, words and the filler of documentation samples."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from .alphabets import ALNUM, DIGITS, HEX, LETTERS, LOWER, ONLY_ALNUM, UPPER, has_any, only

_SAMPLE = 256  # Enough to judge by, and it keeps the cost per value constant.
_FILLER_WORDS = (b"example", b"redacted", b"placeholder", b"changeme", b"deadbeef", b"xxxxx")
_COUNTING = (DIGITS[1:8], LOWER[:7], b"a1b2c3d4", b"abc123", b"abcd1234")
# Letter pairs that English words hardly have.
_ODD_PAIR = (
    rb"q[^ul]|[jvz][^aeiouysz]|[^aeiounbd]j|[^aeiount][xz]|[^aeiounsc]q"
    rb"|[fhkpwx][gvk]|[bcfgm][wv]|[iuy][wy]|uu"
)
_CLASSES = bytes.maketrans(ALNUM, b"a" * 26 + b"A" * 26 + b"0" * 10)
_VOWEL_OR_CONSONANT = bytes.maketrans(LETTERS, bytes(b"cv"[letter in b"aeiouy"] for letter in LOWER) * 2)


def is_hex(value: bytes) -> bool:
    """Whether a value is hexadecimal, or a UUID."""
    return only(value, HEX + b"-")


def is_mixed_case(value: bytes) -> bool:
    return has_any(value, LOWER) and has_any(value, UPPER)


def is_filler(value: bytes) -> bool:
    """Repeated or counted-off characters, as typed by someone who needed a token's shape."""
    sample = value[:_SAMPLE].lower()
    if len(set(sample)) < min(7, len(sample) // 2):
        return True
    return b"00000000" in sample or any(mark in sample for mark in _FILLER_WORDS + _COUNTING)


def word_share(value: bytes) -> float:
    """How much of the value is pronounceable words: near 1 for names, about 0.2 for random text."""
    sample = value[:_SAMPLE]
    in_words = 0
    odd = re.compile(_ODD_PAIR)
    for word in re.findall(rb"[A-Z][a-z]{2,}|[a-z]{3,}|[A-Z]{3,}(?![a-z])", sample):
        sounds = word.translate(_VOWEL_OR_CONSONANT)
        # A plural's ending is not counted, or "scripts" and "strings" would be no words.
        has_vowels = sounds.count(b"v") * 6 >= len(word.removesuffix(b"s"))
        if has_vowels and b"ccccc" not in sounds and not odd.search(word.lower()):
            in_words += len(word)
    return in_words / max(1, len(sample) - len(sample.translate(None, ALNUM)))


def is_random(value: bytes) -> bool:
    """Generated, judged strictly enough to need little other evidence."""
    sample = value[:_SAMPLE]
    if not has_any(sample, LETTERS) or is_filler(sample):
        return False
    if is_hex(sample):
        return has_any(sample, DIGITS)
    pieces = sample.translate(ONLY_ALNUM).split()
    if all(piece.isdigit() or (piece.isalpha() and not is_mixed_case(piece[1:])) for piece in pieces):
        return False
    if _class_changes(sample) < 0.42 and word_share(sample) >= 0.5:
        return False
    return word_share(sample) < 0.75


def _class_changes(sample: bytes) -> float:
    classes = sample.translate(_CLASSES)
    changes = sum(classes.count(pair) for pair in (b"aA", b"Aa", b"a0", b"0a", b"A0", b"0A"))
    return changes / len(sample)
