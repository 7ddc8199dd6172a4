"""Showing a name or message that may hold a secret, or codes that a terminal would obey."""

from hub_checks.base.text import clip

from .scan import mask


def safe(text: str) -> str:
    return spelled_out(mask(text)[0])


def spelled_out(text: str) -> str:
    """Write each character that cannot be seen as Python would. Lines and tabs stay."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return "".join(
        letter if letter.isprintable() or letter in "\n\t" else ascii(letter)[1:-1] for letter in text
    )


def one_line(text: str, limit: int) -> str:
    """A text as one safe line of at most `limit`.

    Masked before it is cut, as half a secret would go unnoticed, and again once its lines are joined.
    """
    return clip(safe(" ".join(safe(text).split())), limit)
