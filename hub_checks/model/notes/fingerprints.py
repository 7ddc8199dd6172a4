"""The part of a file that a fact is about, as checksums that find it again wherever it moves.

A checksum holds none of the client's code, so it may be committed. Layout does not count: only the
characters that are left without spaces, commas and semicolons.
"""

from __future__ import annotations

import itertools
import os
import zlib

from hub_checks.base import files
from hub_checks.base import quick_re as re
from hub_checks.model.statements import english

from .citations import Citation, dotted
from .outline import Outline

WHOLE, LINES, BLOCK = "w", "l", "b"
MOST_BYTES = 4_000_000
# A name or word that is on more lines than this says nothing about which of them are meant.
MOST_LINES = 8
MOST_PARTS = 24
LAYOUT = str.maketrans({**dict.fromkeys(" \t\r,;"), "'": '"'})
MARK = r"([wlb])(\d+)\.(\d+)\.(\d+)"
CODE_NAME = (
    r"`([^`\s]{2,80})`|\b(\w+_\w+|[a-z]+[A-Z]\w*|[A-Z][a-z]+[A-Z]\w*|[A-Za-z]\w+\.[a-z_]\w+|\w+(?=\(\)))"
)
PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+(?:\.\d+)*"


class Source(Outline):
    """A file's lines. A directory is its listing, and a file that is too big is its size."""

    def __init__(self, path: str, text: str | None = None) -> None:
        text = (_read(path) if text is None else text).removeprefix("\ufeff")
        super().__init__(text.split("\n"), is_prose=path.endswith((".md", ".markdown")))
        bare = text.translate(LAYOUT).split("\n")
        self.bare = "".join(bare)
        self.starts = [0, *itertools.accumulate(map(len, bare))]

    def fingerprint(self, citation: Citation, fact: str) -> str:
        """That of the lines or symbol, or of what the fact speaks of. Empty if the file has no such part."""
        if citation.lines:
            first, last = citation.lines
            is_there = 0 < first <= last and first <= len(self.lines)
            spans = [(LINES, first - 1, min(last, len(self.lines)))] if is_there else []
        else:
            tops = (
                self.definitions(citation.symbol) if citation.symbol else self._spoken_of(fact, citation.file)
            )
            spans = [
                (BLOCK, top, self.block_end(top))
                for top in sorted(set(tops))
                if len(tops) <= MOST_PARTS or citation.symbol
            ][:MOST_PARTS]
        marks = [self._mark(*span) for span in spans if self.starts[span[1]] < self.starts[span[2]]]
        if not marks and not (citation.lines or citation.symbol):
            return self.whole()
        return "+".join(dict.fromkeys(marks))

    def whole(self) -> str:
        return f"{WHOLE}{len(self.bare)}.{_checksum(self.bare)}.1"

    def find(self, fingerprint: str) -> tuple[int, int] | None:
        """The first and last line of its first part, if every part is here as often as it was."""
        found = []
        for kind, size, checksum, count in re.findall(MARK, fingerprint):
            if kind == WHOLE:
                spans = [(0, len(self.lines))] if fingerprint == self.whole() else []
            else:
                spans = self._occurrences(kind, int(size), int(checksum))
            if len(spans) < max(int(count), 1):
                return None
            found.append((spans[0][0] + 1, spans[0][1]))
        return found[0] if found else None

    def _spoken_of(self, fact: str, file: str) -> list[int]:
        """The lines that define or use the fact's names; failing that, those with its rarer words."""
        name = os.path.basename(file.rpartition(":")[2])
        fact = " ".join(
            word for word in fact.split() if name not in word and not re.search(r"\w/\w.*\.\w", word)
        )
        tops: list[int] = []
        for code in code_names(fact):
            using = self.uses(code)
            defining = self.definitions(dotted(code)) or self.definitions(dotted(code).rpartition(".")[2])
            tops += defining or (using if len(using) <= MOST_LINES else [])
        if tops:
            return tops
        holders: dict[str, list[int]] = {term: [] for term in _terms(fact)}
        for at, line in enumerate(self.lines[:5000]):
            for term in _terms(line[:500]) & holders.keys():
                holders[term].append(at)
        rare = [found for found in holders.values() if 0 < len(found) <= MOST_LINES]
        is_clear = len(rare) > 1 or len(rare) * 3 >= len(holders)
        return [self.described_by(at) for found in rare if is_clear for at in found]

    def _mark(self, kind: str, first: int, end: int) -> str:
        text = self.bare[self.starts[first] : self.starts[end]]
        return (
            f"{kind}{len(text)}.{_checksum(text)}.{len(self._occurrences(kind, len(text), _checksum(text)))}"
        )

    def _occurrences(self, kind: str, size: int, checksum: int) -> list[tuple[int, int]]:
        ends = {start: at for at, start in reversed(list(enumerate(self.starts)))}
        found = []
        for at, (start, following) in enumerate(itertools.pairwise(self.starts)):
            if start < following and start + size in ends:
                if kind == BLOCK and self.starts[self.block_end(at)] != start + size:
                    continue
                if _checksum(self.bare[start : start + size]) == checksum:
                    found.append((at, ends[start + size]))
        return found


def code_names(fact: str) -> list[str]:
    """What a fact has in backticks, and its words that are written like names in code."""
    found = re.findall(CODE_NAME, fact)[:20]
    return list(dict.fromkeys((quoted or bare).removesuffix("()") for quoted, bare in found))


def _read(path: str) -> str:
    if os.path.isdir(path):
        return "\n".join(files.list_names(path))
    try:
        return files.read_bytes(path, limit=MOST_BYTES).decode(errors="surrogateescape")
    except files.Unreadable:
        return str(os.path.getsize(path))
    except FileNotFoundError:
        return ""


def _terms(text: str) -> set[str]:
    words = (english.NUMBERS.get(word, word) for word in map(str.lower, re.findall(PIECE, text)))
    return {
        english.stem(word) for word in words if not english.is_idle(word) and (word[1:] or word.isdecimal())
    }


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogateescape"))
