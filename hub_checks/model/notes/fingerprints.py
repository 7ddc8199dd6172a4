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

from .citations import Citation

WHOLE, LINES, BLOCK = "w", "l", "b"
MOST_BYTES = 4_000_000
# A name or word that is on more lines than this says nothing about which of them are meant.
MOST_LINES = 8
LAYOUT = str.maketrans({**dict.fromkeys(" \t\r,;"), "'": '"'})
MARK = r"([wlb])(\d+)\.(\d+)\.(\d+)"
KEYWORD = (
    r"(?:^#+|\b(?:def|class|function|func|fn|fun|type|interface|struct|enum|trait|impl|module|namespace|const|let"
    r"|var|val|static|define|TABLE|VIEW|table|view|variable|output|(?:resource|data) \"\w+\")\*?"
    r"|^func \([^()]*\))\s+(?:self\.)?[\"`]?$"
)
CODE_NAME = (
    r"`([^`\s]{2,80})`|\b(\w+_\w+|[a-z]+[A-Z]\w*|[A-Z][a-z]+[A-Z]\w*|[A-Za-z]\w+\.[a-z_]\w+|\w+(?=\(\)))"
)
PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+(?:\.\d+)*"
COMMENTS = ("#", "//", "/*", "*", "--")


class Source:
    """A file's lines. A directory is its listing, and a file that is too big is its size."""

    def __init__(self, path: str, text: str | None = None) -> None:
        self.is_prose = path.endswith((".md", ".markdown"))
        text = _read(path) if text is None else text
        self.lines = text.removeprefix("\ufeff").split("\n")
        bare = text.removeprefix("\ufeff").translate(LAYOUT).split("\n")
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
            spans = [(BLOCK, top, self._block_end(top)) for top in sorted(set(tops))]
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

    def definitions(self, symbol: str) -> list[int]:
        """The index of each line that defines a symbol. `Outer.inner` is looked for inside Outer."""
        if tops := self._defining(symbol, range(len(self.lines))):
            return tops
        outer, _, name = symbol.rpartition(".")
        inside = [
            at
            for top in (self.definitions(outer) if outer else [])
            for at in range(top + 1, self._block_end(top))
        ]
        # A Go method stands outside its type.
        beside = (at for at, line in enumerate(self.lines) if outer and f"{outer})" in line)
        return self._defining(name, inside) or self._defining(name, list(beside))

    def _defining(self, name: str, among: range | list[int]) -> list[int]:
        declared, assigned = [], []
        for at in among:
            if parts := _around(name, self.lines[at][:500]):
                before, after = parts
                is_first = re.fullmatch(r"(?:[\w<>\[\]*&]+\s+)*[-\s\"'*\[]*", before)
                if re.search(KEYWORD, before):
                    declared.append(at)
                elif is_first and re.match(
                    r"[\"']?\s*(?:[:?+]?=(?!=)|:|\]$)|(?:<.*>)?\(.*(?:[{(]|\))$", after
                ):
                    is_call = after[:1] == "(" and not after.endswith("{") and not before.strip()
                    assigned += (
                        [] if is_call or before.split()[:1] in (["return"], ["if"], ["await"]) else [at]
                    )
        found = declared or assigned
        outermost = min((_indent(self.lines[at]) for at in found), default=0)
        return [at for at in found if _indent(self.lines[at]) == outermost][:MOST_LINES]

    def _spoken_of(self, fact: str, file: str) -> list[int]:
        """The lines that define or use the fact's names; failing that, those with its rarer words."""
        name = os.path.basename(file.rpartition(":")[2])
        fact = " ".join(word for word in fact.split() if name not in word)
        tops: list[int] = []
        for code in dict.fromkeys(
            (quoted or bare).removesuffix("()") for quoted, bare in re.findall(CODE_NAME, fact)[:20]
        ):
            using = [at for at, line in enumerate(self.lines) if code in line and _around(code, line)]
            tops += self.definitions(code) or (using if len(using) <= MOST_LINES else [])
        if tops:
            return tops
        holders: dict[str, list[int]] = {term: [] for term in _terms(fact)}
        for at, line in enumerate(self.lines[:5000]):
            for term in _terms(line[:500]) & holders.keys():
                holders[term].append(at)
        rare = [found for found in holders.values() if 0 < len(found) <= MOST_LINES]
        is_clear = len(rare) > 1 or len(rare) * 3 >= len(holders)
        return [top for found in rare if is_clear for at in found for top in self._described_by(at)]

    def _described_by(self, at: int) -> list[int]:
        """A line, and for a comment the code under it, and for a docstring the block that it is in."""
        line = self.lines[at].strip()
        if self.is_prose:
            return [at]
        if line.startswith(COMMENTS):
            code = (
                top
                for top in range(at, len(self.lines))
                if self.lines[top].strip()[:2].startswith(COMMENTS) is False and self.lines[top].strip()
            )
            return [next(code, at)]
        if line.startswith('"""') or not set("=:({") & set(line):
            above = (
                top
                for top in range(at, -1, -1)
                if self.lines[top].strip() and _indent(self.lines[top]) < _indent(self.lines[at])
            )
            return [next(above, at)]
        return [at]

    def _block_end(self, top: int) -> int:
        """The index after what belongs to a line: what is indented under it, or its section."""
        first = self.lines[top].strip()
        level = len(first) - len(first.lstrip("#")) if self.is_prose else 0
        is_table = first[:1] + first[-1:] == "[]" and not _indent(self.lines[top])
        for at in range(top + 1, len(self.lines)):
            line = self.lines[at]
            if level or is_table:
                is_over = 0 < len(line) - len(line.lstrip("#")) <= level or (is_table and line[:1] == "[")
            else:
                depth, start = _indent(line) - _indent(self.lines[top]), line.strip()
                is_closing = (
                    start[:1] in ")]}{"
                    or start in ("end", "fi", "done")
                    or (start[:2] == "- " and first[-1:] == ":")
                )
                is_over = bool(start) and (depth < 0 or (depth == 0 and not is_closing))
            if is_over:
                return at
        return len(self.lines)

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
                if kind == BLOCK and self.starts[self._block_end(at)] != start + size:
                    continue
                if _checksum(self.bare[start : start + size]) == checksum:
                    found.append((at, ends[start + size]))
        return found


def _read(path: str) -> str:
    if os.path.isdir(path):
        return "\n".join(files.list_names(path))
    try:
        return files.read_bytes(path, limit=MOST_BYTES).decode(errors="surrogateescape")
    except files.Unreadable:
        return str(os.path.getsize(path))
    except FileNotFoundError:
        return ""


def _around(name: str, line: str) -> tuple[str, str] | None:
    """What stands before and after the first use of a name as a whole word."""
    at = line.find(name)
    while at >= 0:
        end = at + len(name)
        if not re.search(r"\w", line[at - 1 : at] + line[end : end + 1]):
            return line[:at].lstrip(), line[end:].rstrip()
        at = line.find(name, end)
    return None


def _terms(text: str) -> set[str]:
    words = (english.NUMBERS.get(word, word) for word in map(str.lower, re.findall(PIECE, text)))
    return {
        english.stem(word) for word in words if not english.is_idle(word) and (word[1:] or word.isdecimal())
    }


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogateescape"))
