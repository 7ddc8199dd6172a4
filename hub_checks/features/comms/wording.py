"""The hub's rules for any words that leave it, in a message or a review."""

import re
import unicodedata
from collections.abc import Iterator

from hub_checks.base import config
from hub_checks.base.hub import Hub

TICKET = re.compile(r"(?<![^\W_])([A-Z][A-Z0-9]+)-[0-9]+(?![^\W_])")
LOCAL_ID = re.compile(r"\b(?:[adgo]-[0-9a-f]{8,10}|m[0-9a-f]{6}-[0-9a-f]{8,16})\b")


def breaches(hub: Hub, text: str, prose: str) -> Iterator[str]:
    """The rules that a text breaks, each starting with "holds". `prose` is it without code and links."""
    rules, folded, folded_prose = config.require(hub).comms, _folded(text), _folded(prose)
    for number, term in enumerate(rules.forbidden, 1):
        if _holds(folded, term):
            # Not quoted, since this goes into logs and the brief.
            yield f"holds term {number} of comms.forbidden; take it out"
    for term, advice in rules.style.items():
        if _holds(folded_prose, term):
            yield f'holds "{term}": {advice}'
    if found := LOCAL_ID.search(text):
        yield f"holds {found[0]}, an id that means nothing outside this hub; say it in words"


def _holds(folded: str, term: str) -> bool:
    """Whether it holds the term, and as a whole word in a script that has spaces."""
    term = _folded(term)
    before, after = (letter.isascii() and letter.isalnum() for letter in (term[:1], term[-1:]))
    pattern = re.escape(term)
    if before:
        pattern = "(?<![a-z0-9])" + pattern
    if after:
        pattern += "(?![a-z0-9])"
    return bool(term and re.search(pattern, folded))


def _folded(text: str) -> str:
    letters = (
        letter for letter in unicodedata.normalize("NFKC", text) if unicodedata.category(letter) != "Cf"
    )
    return " ".join("".join(letters).casefold().split())
