"""Character classes as bytes, for `translate` and `strip`."""

from __future__ import annotations

DIGITS = bytes(range(ord("0"), ord("9") + 1))
LOWER = bytes(range(ord("a"), ord("z") + 1))
UPPER = LOWER.upper()
LETTERS = LOWER + UPPER
ALNUM = LETTERS + DIGITS
HEX = DIGITS + LOWER[:6] + UPPER[:6]
BASE64 = ALNUM + b"+/="
TOKEN = BASE64 + b"_-.~:"


def only(text: bytes, alphabet: bytes) -> bool:
    return not text.translate(None, alphabet)


def has_any(text: bytes, alphabet: bytes) -> bool:
    return len(text.translate(None, alphabet)) < len(text)


def keeping(alphabet: bytes, into: bytes | None = None) -> bytes:
    """A table for `translate` that keeps the alphabet, or maps it to one byte, and blanks the rest."""
    table = bytearray(b" " * 256)
    for byte in alphabet:
        table[byte] = into[0] if into else byte
    return bytes(table)


ONLY_ALNUM = keeping(ALNUM)
ONLY_LETTERS = keeping(LETTERS)
