"""Readings of the input with one layer of encoding removed, each able to point back at its source."""

from __future__ import annotations

from bisect import bisect_right

from hub_checks.base import quick_re as re

from .alphabets import HEX, only
from .hits import positions

Edit = tuple[int, int, bytes]

_BLOCK = 64
_CONTROLS = bytes([*range(1, 9), 11, 12, *range(14, 32)])
_BLANK_CONTROLS = bytes.maketrans(_CONTROLS, b" " * len(_CONTROLS))
_BACKSLASHED = {b"n": b"\n", b"r": b"\r", b"t": b"\t"} | {
    bytes([mark]): bytes([mark]) for mark in b"\\`*_{}[]()#+-.!|<>~\"'/&$@=:"
}
# Keyed by a short lead, so that the text is searched once per lead and not once per spelling.
_SPELLINGS = {
    b"&": {b"&amp;": b"&", b"&quot;": b'"', b"&apos;": b"'", b"&lt;": b"<", b"&gt;": b">", b"&nbsp;": b" "},
    b"<": {
        **dict.fromkeys((b"<br>", b"<br/>", b"<br />"), b"\n"),
        **dict.fromkeys((b"<code>", b"</code>", b"<kbd>", b"</kbd>"), b"`"),
        **dict.fromkeys((b"<b>", b"</b>", b"<strong>", b"</strong>"), b"**"),
        **dict.fromkeys((b"</td>", b"</th>"), b" | "),
        **dict.fromkeys((b"<td>", b"<wbr>"), b""),
    },
    b"\xe2": {
        **{mark.encode(): b"" for mark in "\u200b\u200c\u200d\u2060"},
        **{mark.encode(): b'"' for mark in "“”„"},
        **{mark.encode(): b"'" for mark in "‘’"},
        **{mark.encode(): b" - " for mark in "–—"},
        **{mark.encode(): b" -> " for mark in "→⇒"},
        "…".encode(): b"...",
    },
    b"\xc2": {"\u00a0".encode(): b" ", "\u00ad".encode(): b"", "«".encode(): b'"', "»".encode(): b'"'},
    b"\xef": {"\ufeff".encode(): b"", "：".encode(): b": "},
}
_LENGTHS: dict[bytes, set[int]] = {}  # By a spelling's first two bytes.
for _spellings in _SPELLINGS.values():
    for _spelling in _spellings:
        _LENGTHS.setdefault(_spelling[:2], set()).add(len(_spelling))


class Edited:
    """`source` with ordered edits applied. An edit that overlaps an earlier one is skipped."""

    def __init__(self, source: bytes, edits: list[Edit]) -> None:
        pieces = []
        self._starts = [0]
        self._edits = [(0, 0, 0)]
        copied = length = 0
        for start, end, replacement in edits:
            if start >= copied:
                pieces += [source[copied:start], replacement]
                length += start - copied
                self._starts.append(length)
                length += len(replacement)
                self._edits.append((length, start, end))
                copied = end
        self.text = b"".join([*pieces, source[copied:]])

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        return self._source_of(start)[0], self._source_of(end - 1)[1]

    def _source_of(self, at: int) -> tuple[int, int]:
        replaced_until, start, end = self._edits[bisect_right(self._starts, at) - 1]
        if at < replaced_until:
            return start, end
        return end + at - replaced_until, end + at - replaced_until + 1


class WithoutNuls:
    """Dropping NULs turns the ASCII in UTF-16 and UTF-32 into plain ASCII, with no encoding to guess."""

    def __init__(self, source: bytes) -> None:
        self.text = source.replace(b"\0", b"")
        self._source = source
        self._kept_before_block: list[int] = []

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        return self._source_of(start), self._source_of(end - 1) + 1

    def _source_of(self, at: int) -> int:
        if not self._kept_before_block:
            kept = 0
            for offset in range(0, len(self._source), _BLOCK):
                self._kept_before_block.append(kept)
                kept += _BLOCK - self._source.count(0, offset, offset + _BLOCK)
        block = bisect_right(self._kept_before_block, at) - 1
        chunk = self._source[block * _BLOCK : (block + 1) * _BLOCK]
        offsets = [offset for offset, byte in enumerate(chunk, block * _BLOCK) if byte]
        return offsets[at - self._kept_before_block[block]]


def unescaped(text: bytes) -> Edited:
    """Undo Markdown, JSON, HTML and terminal escapes, and make typographic marks plain."""
    edits = [edit for at in positions(text, b"\\") if (edit := _backslash_edit(text, at))]
    for lead, spellings in _SPELLINGS.items():
        for at in positions(text, lead) if lead[0] in text else ():
            for length in _LENGTHS.get(text[at : at + 2], ()):
                if (plain := spellings.get(text[at : at + length])) is not None:
                    edits.append((at, at + length, plain))
                    break
    if ord("&") in text and b"&#" in text:
        for match in re.finditer(rb"&#(?:x([2-7][\da-fA-F])|(\d\d|1[01]\d|12[0-6]));", text):
            edits.append((*match.span(), bytes([int(match[1], 16) if match[1] else int(match[2])])))
    if 0x1B in text:
        edits += [(*match.span(), b"") for match in re.finditer(rb"\x1b\[[\d;]{0,20}[mK]", text)]
    return Edited(text.translate(_BLANK_CONTROLS), sorted(edits))


def _backslash_edit(text: bytes, at: int) -> Edit | None:
    following = text[at + 1 : at + 2]
    if following in _BACKSLASHED:
        return at, at + 2, _BACKSLASHED[following]
    if text[at - 1 : at] == b" " and text.startswith((b"\n", b"\r\n"), at + 1):
        return at, text.index(b"\n", at) + 1, b""  # A shell command goes on.
    code = text[at + 4 : at + 6]
    if text.startswith(b"u00", at + 1) and _is_hex_pair(code):
        return at, at + 6, chr(int(code, 16)).encode()
    return None


def percent_decoded_words(text: bytes) -> Edited | None:
    """Only the words that hold percent escapes, decoded, each as a paragraph of its own."""
    if ord("%") not in text:
        return None
    edits = []
    end = 0
    for escape in _percent_edits(text):
        if escape[0] >= end:
            start = max(end, text.rfind(b" ", end, escape[0]), text.rfind(b"\n", end, escape[0]))
            edits.append((end, start, b"\n\n"))
            end = _word_end(text, escape[0])
        edits.append(escape)
    return Edited(text, [*edits, (end, len(text), b"")]) if edits else None


def _word_end(text: bytes, at: int) -> int:
    while True:
        chunk = text[at : at + 256]
        length = len(chunk.partition(b" ")[0].partition(b"\n")[0])
        at += length
        if length < 256:
            return at


def _percent_edits(text: bytes) -> list[Edit]:
    pairs = ((at, text[at + 1 : at + 3]) for at in positions(text, b"%"))
    return [
        (at, at + 3, bytes([int(pair, 16)]))
        for at, pair in pairs
        if _is_hex_pair(pair) and (pair < b"8" or text[at + 3 : at + 4] == b"%" or _follows_escape(text, at))
    ]


def _follows_escape(text: bytes, at: int) -> bool:
    """A byte beyond ASCII comes with others. Alone, it is the start of a name such as %DB_HOST%."""
    return text.endswith(b"%", 0, max(0, at - 2))


def _is_hex_pair(pair: bytes) -> bool:
    return len(pair) == 2 and only(pair, HEX)


def canonical(value: bytes) -> bytes:
    """The one spelling of a value that gets digested: no percent escapes, and UTF-8."""
    value = Edited(value, _percent_edits(value)).text
    try:
        value.decode()
    except UnicodeDecodeError:
        return value.decode("latin-1").encode()
    return value
