"""Read one value out of running text, without the quotes, emphasis and punctuation around it."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from .alphabets import LETTERS, only
from .hits import Hit

REACH = 300
_BARE = re.compile(rb'[^\s"`]{1,300}')
_QUOTE_LEADS = (b'b"', b"b'", b'r"', b"r'", b"N'", b"(`", b'("', b"('", b'["', b"['", b'`"', b"`'")
_CLOSERS = {ord(")"): b"(", ord("]"): b"[", ord("}"): b"{", ord(">"): b"<"}


class Word:
    """A candidate value in a text. `start` and `end` bound the value; `after` is where reading goes on."""

    __slots__ = ("after", "end", "quoted", "start", "value")

    def __init__(self, start: int, value: bytes, after: int, quoted: bool = False) -> None:
        self.start = start
        self.end = start + len(value)
        self.value = value
        self.after = after
        self.quoted = quoted


def read(text: bytes, at: int) -> Word | None:
    """The next word or quoted string on this line."""
    ahead = text[at : at + 80]
    at += len(ahead) - len(ahead.lstrip(b" \t"))
    emphasis = text[at : at + 2] in (b"**", b"__", b"~~") and text[at + 2 : at + 3] != b"*"
    at += 2 * emphasis
    if text[at : at + 2] in _QUOTE_LEADS:
        at += 1
    if text[at : at + 1] in (b'"', b"'", b"`"):
        close = text.find(text[at : at + 1], at + 1, at + REACH)
        if close > 0 and b"\n" not in text[at:close]:
            return Word(at + 1, text[at + 1 : close], close + 1, quoted=True)
        at += 1
    match = _BARE.match(text, at)
    if not match:
        return None
    value = match[0] if match[0].isalnum() else _trimmed(match[0])
    if value[:1] == b"*" == value[-1:] or value[:1] == b"_" == value[-1:] or value[:1] + value[-1:] == b"()":
        return Word(at + 1, value[1:-1], match.end())
    return Word(at, value, match.end())


def hit(rule: str, rank: int, text: bytes, word: Word) -> Hit:
    """The hit for a word.

    `read` stops early to keep its cost constant. A word that proved secret is read to its end here.
    """
    is_cut = not word.quoted and word.after - word.start >= REACH and word.after - word.end <= 4
    rest = re.compile(rb"[\w+/=%.~-]+").match(text, word.after) if is_cut else None
    value = _trimmed(text[word.start : rest.end()]) if rest else word.value
    return Hit(rule, rank, word.start, word.start + len(value), value)


def _trimmed(value: bytes) -> bytes:
    for boundary in (b"</", b"',", b"')"):
        value = value.partition(boundary)[0]
    for separator in (b";", b"&", b","):  # The next field of a connection string or a query.
        head, _, rest = value.partition(separator)
        name, equals, _ = rest.partition(b"=")
        if len(name) > 1 and (equals or separator == b";") and only(name, LETTERS + b"_-"):
            value = head
    for _ in range(6):
        if value.endswith(b"..."):
            break
        if value.endswith((b"**", b"__", b"~~")) and not value.endswith(b"****"):
            value = value[:-2]
        elif value and (value[-1] in b".,;:'|" or _CLOSERS.get(value[-1], value) not in value):
            value = value[:-1]
        else:
            break
    return value
