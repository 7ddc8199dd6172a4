"""Follow a token over line breaks. A format gives only its shortest length; the lines tell the rest."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from .alphabets import LETTERS, ONLY_ALNUM, only
from .hits import line_after, line_before
from .randomness import is_hex, is_mixed_case, word_share
from .vocabulary import COMMON

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

NEXT_LINE = rb"[\\\"' +]{0,4}\r?\n[ \t>#\"'+]{0,16}+([\w+/=.~-]{1,400})"
_WIDEST = 1000


def further_pieces(text: bytes, start: int, end: int, may_be_cut: bool) -> Iterator[re.Match[bytes]]:
    """The lines that go on with the token in this span. `may_be_cut`: it is past its shortest length."""
    *earlier, last = text[start:end].split(b"\n")
    width = _column(text, start + len(earlier[0])) if earlier else 0
    if len(earlier) > 1:
        width = len(earlier[-1])
    while piece := re.compile(NEXT_LINE).match(text, end):
        column = _column(text, end)
        # Line ends and margins may differ by a quote or a backslash.
        is_full = bool(width) and column >= width - 3 * (text[end : end + 1] not in b"\r\n")
        is_full = is_full or bool(earlier and len(last.strip()) >= len(earlier[-1].strip()))
        is_alone = not line_after(text, piece.end(), 40).strip(b"\r\\\"'`,;) +")
        value = piece[1].rstrip(b".")
        if not value or _is_assignment(value):
            return
        if is_full:
            goes_on = not _is_word(value, is_alone and value == piece[1])
        elif is_hex(value):
            goes_on = may_be_cut and not earlier and is_hex(last[-16:]) and is_alone and _is_hex_tail(value)
        else:
            shortest = 16 if earlier or not may_be_cut else 2 if is_alone else 6
            goes_on = _is_generated(value, shortest)
        if not goes_on:
            return
        yield piece
        earlier, last, width, end = [last], piece[1], column, piece.end()


def _column(text: bytes, at: int) -> int:
    return len(line_before(text, at, _WIDEST).rstrip(b"\r"))


def _is_assignment(value: bytes) -> bool:
    name, _, rest = value.rstrip(b"=").partition(b"=")
    is_name = name.isupper() or (name.islower() and word_share(name) > 0.7)
    return bool(rest) and len(name) > 2 and is_name and only(name, LETTERS + b"_.-")


def _is_word(value: bytes, is_alone: bool) -> bool:
    """Judged narrowly: after a full line, a token more often goes on than ends."""
    if not value.strip(b"-+") or value.lower() in COMMON:
        return not is_alone or len(value) > 2 or value == b"-"
    if len(value) == 1:
        return value == b"I" or value.isdigit()
    parts = value.translate(ONLY_ALNUM).split()
    if not parts or not all(part.isdigit() or not is_mixed_case(part[1:]) for part in parts):
        return len(value) > 8 and word_share(value) > 0.9
    if is_alone:
        return len(value) > 3 and word_share(value) > 0.8
    return len(value) < 4 or word_share(value) > 0.6 or all(map(bytes.isdigit, parts))


def _is_hex_tail(value: bytes) -> bool:
    return len(value) not in (7, 40) and not value.replace(b"-", b"").isdigit()  # A commit, or a date.


def _is_generated(value: bytes, shortest: int) -> bool:
    parts = value.translate(ONLY_ALNUM).split()
    if len(value) < shortest or not any(is_mixed_case(part[1:]) for part in parts):
        return value.endswith(b"=") and shortest < 8
    return word_share(value) < 0.8
