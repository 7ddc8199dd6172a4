"""Showing a name or message that may hold a secret, or codes that a terminal would obey."""

from .scan import mask


def safe(text: str) -> str:
    return "".join(
        letter if letter.isprintable() or letter in "\n\t" else ascii(letter)[1:-1]
        for letter in mask(text)[0]
    )
