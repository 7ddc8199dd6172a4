"""Where a file defines a name, and how far that goes. Indentation decides, so any language will do."""

from __future__ import annotations

from hub_checks.base import quick_re as re

KEYWORD = (
    r"(?:^#+|\b(?:def|class|function|func|fn|fun|type|interface|struct|enum|trait|impl|module|namespace|const"
    r"|let|var|val|static|define|TABLE|VIEW|table|view|variable|output|(?:resource|data) \"\w+\")\*?"
    r"|^func \([^()]*\))\s+(?:self\.)?[\"`]?$"
)
# Only types, modifiers and the marks of a key stand before a name that is assigned.
BEFORE_ASSIGNED = r"(?!(?:return|if|await)\b)(?:[\w<>\[\]*&]+\s+)*[-\s\"'*\[]*"
AFTER_ASSIGNED = r"[\"']?\s*(?:[:?+]?=(?!=)|:|\]$)|(?:<.*>)?\(.*[{()]$"
COMMENTS = ("# ", "//", "/*", "* ", "-- ")
LONGEST_LINE = 500


class Outline:
    """A file's lines. Each is named by its index."""

    def __init__(self, lines: list[str], is_prose: bool) -> None:
        self.lines, self.is_prose = lines, is_prose

    def definitions(self, symbol: str) -> list[int]:
        """The lines that define a symbol. `Outer.inner` is looked for inside Outer."""
        if tops := self._defining(symbol, self.uses(symbol)):
            return tops
        outer, _, name = symbol.rpartition(".")
        if not (outer and name):
            return []
        blocks, using = (
            [range(top + 1, self.block_end(top)) for top in self.definitions(outer)],
            self.uses(name),
        )
        inside = [at for at in using if any(at in block for block in blocks)]
        # A Go method stands outside its type.
        return self._defining(name, inside or [at for at in using if f"{outer})" in self.lines[at]])

    def uses(self, name: str) -> list[int]:
        return [at for at, line in enumerate(self.lines) if name and name in line and _around(name, line)]

    def block_end(self, top: int) -> int:
        """The line after what belongs to one: what is indented under it, or its section."""
        first, indent = self.lines[top].strip(), self._indent(top)
        level = _heading_level(first) if self.is_prose else 0
        is_table = first[:1] + first[-1:] == "[]" and not indent
        for at in range(top + 1, len(self.lines)):
            line = self.lines[at].strip()
            if level:
                is_over = 0 < _heading_level(line) <= level
            elif is_table:
                is_over = self.lines[at][:1] == "["
            else:
                goes_on = (
                    line[:1] in ")]}{"
                    or line in ("end", "fi", "done", "where")
                    or first[-1:] + line[:2] == ":- "
                )
                is_over = bool(line) and self._indent(at) < indent + (not goes_on)
            if is_over:
                return at
        return len(self.lines)

    def described_by(self, at: int) -> int:
        """For a comment the code under it, for a docstring the block that it is in, else the line itself."""
        line = self.lines[at].strip()
        if self._is_comment(at):
            below = range(at, len(self.lines))
            return next((top for top in below if self.lines[top].strip() and not self._is_comment(top)), at)
        if not self.is_prose and (line.startswith('"""') or set("=:({").isdisjoint(line)):
            above = (top for top in range(at, -1, -1) if self.lines[top].strip())
            return next((top for top in above if self._indent(top) < self._indent(at)), at)
        return at

    def _defining(self, name: str, using: list[int]) -> list[int]:
        """Of the lines that use a name, the outermost that declare it, or failing that assign it."""
        declared, assigned = [], []
        for at in using:
            before, after = _around(name, self.lines[at]) or ("", "")
            is_call = not before and after[:1] == "(" and not after.endswith("{")
            if self._is_comment(at) or is_call:
                continue
            if re.search(KEYWORD, before):
                declared.append(at)
            elif re.fullmatch(BEFORE_ASSIGNED, before) and re.match(AFTER_ASSIGNED, after):
                assigned.append(at)
        outermost = min(map(self._indent, declared or assigned), default=0)
        return [at for at in declared or assigned if self._indent(at) == outermost]

    def _is_comment(self, at: int) -> bool:
        return not self.is_prose and f"{self.lines[at].strip()} ".startswith(COMMENTS)

    def _indent(self, at: int) -> int:
        return len(self.lines[at]) - len(self.lines[at].lstrip())


def _heading_level(line: str) -> int:
    return len(line) - len(line.lstrip("#"))


def _around(name: str, line: str) -> tuple[str, str] | None:
    """What stands before and after the first use of a name as a whole word."""
    line = line[:LONGEST_LINE]
    at = line.find(name)
    while at >= 0:
        end = at + len(name)
        if not re.search(r"\w", line[at - 1 : at] + line[end : end + 1]):
            return line[:at].lstrip(), line[end:].rstrip()
        at = line.find(name, end)
    return None
