"""Columns whose heading names a secret, in Markdown, CSV and tab-separated tables."""

from __future__ import annotations

from . import names, words
from .alphabets import has_any
from .fields import accepts, hit
from .hits import line_end
from .logins import pair_after
from .randomness import word_share
from .values import LIKELY, STRONG
from .vocabulary import ID_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from .hits import Hit
    from .names import Name

_LONGEST_HEADING_ROW = 400
_MOST_ALIGNED = 8000
_NOT_THE_VALUE = ID_WORDS | frozenset(
    b"rotated changed set updated used location store owner expiry expires age policy source type ref".split()
)


def find(text: bytes, found: list[Name]) -> Iterator[Hit]:
    done = 0
    for index, name in enumerate(found):
        if name.start < done:
            continue
        start, done = text.rfind(b"\n", 0, name.start) + 1, line_end(text, name.start)
        if done - start > _LONGEST_HEADING_ROW:
            continue
        if not (delimiter := _delimiter(text, start, done)):
            if text.endswith(b"  ", start, name.start):
                yield from _aligned_below(text, name, start, done)
            continue
        columns = {
            text.count(delimiter, start, near.start): near
            for near in found[index : index + 20]
            if near.start < done and _is_heading(text[near.end : done].partition(delimiter)[0])
        }
        width = text.count(delimiter, start, done)
        while columns and done < len(text):
            end = line_end(text, done + 1)
            cells = text[done + 1 : end].split(delimiter)
            if len(cells) < (2 if delimiter == b"|" else width + 1):
                break
            yield from _in_row(text, done + 1, cells, columns)
            done = end


def _aligned_below(text: bytes, name: Name, start: int, end: int) -> Iterator[Hit]:
    """A column that only spaces set off, as programs print them."""
    is_cell = not text[name.end : min(end, name.end + 2)].strip()
    headings = text[start:end].split() if is_cell else []
    if len(headings) < 2 or not all(heading.isalpha() and heading[:1].isupper() for heading in headings):
        return
    column = name.start - start
    for line in text[end + 1 : end + _MOST_ALIGNED].split(b"\n"):
        if not line.strip() or name.spelling in line:
            return
        cell = line[column:].partition(b"  ")[0]
        if line[column - 1 : column] == b" ":
            yield from _in_row(text, end + 1 + column, [cell], {0: name})
        end += len(line) + 1


def _delimiter(text: bytes, start: int, end: int) -> bytes:
    line = text[start:end].strip()
    if not has_any(line, b"|\t") and line.count(b" ") > 1:
        return b""
    if b"|" in line:
        below = text[end + 1 : line_end(text, end + 1)]
        return b"|" if b"-" in below and not below.strip(b"|-:+=> \t\r") else b""
    for delimiter in (b"\t", b",", b";"):
        if delimiter in line and line.count(b" ") <= 1 and b"(" not in line and not line.endswith(delimiter):
            return delimiter
    return b""


def _is_heading(rest_of_cell: bytes) -> bool:
    return _NOT_THE_VALUE.isdisjoint(rest_of_cell.lower().split())


def _in_row(text: bytes, at: int, cells: list[bytes], columns: dict[int, Name]) -> Iterator[Hit]:
    for column, cell in enumerate(cells):
        if (name := columns.get(column)) and (found := _in_cell(cell, name)):
            found.start += at
            found.end += at
            yield found
        at += len(cell) + 1


def _in_cell(cell: bytes, name: Name) -> Hit | None:
    if name.kind in (names.LOGIN, names.PASSWORD) and (pair := pair_after(cell, 0)):
        return pair
    word = words.read(cell, 0)
    if not word:
        return None
    if name.kind in (names.SECRET, names.HOLDER) and word.value.isalnum() and word_share(word.value) > 0.7:
        return None  # A column of secrets mostly lists their names.
    is_alone = cell[word.after :].strip(b"* \r")[:1] in (b"", b"(")
    needed = LIKELY if is_alone and name.kind != names.LOGIN else STRONG
    return hit(cell, name, word, "table") if accepts(name.given_alone(), word, needed) else None
