"""Where a file defines a name, and how far that goes. Indentation decides, so any language will do."""

from __future__ import annotations

from hub_checks.base import quick_re as re

KEYWORD = (
    r"(?:^#+|\b(?:def|class|function|func|fn|fun|type|interface|struct|enum|trait|impl|module|namespace|const"
    r"|mod|macro_rules!|let|var|val|static|define|TABLE|VIEW|table|view|variable|output"
    r"|(?:resource|data) \"\w+\")\*?"
    r"|^func \([^()]*\))\s+(?:self\.)?[\"`]?$"
)
# Only types, modifiers and the marks of a key stand before a name that is assigned.
BEFORE_ASSIGNED = r"(?!(?:return|if|await)\b)(?:[\w<>\[\]*&]+\s+)*[-\s\"'*\[]*"
AFTER_ASSIGNED = r"[\"']?\s*(?:[:?+]?=(?!=)|\??:|\]$)|(?:<.*>)?\(.*[{()]$"
# What opens a block whose lines are its members: a type, or a group of Go's declarations.
OF_MEMBERS = r"\b(?:struct|enum|interface|class)\b.*\{$|^(?:const|var|type) \($"
# Rust keeps methods in blocks outside their type, and Go gives each a receiver.
IMPLEMENTS, RECEIVER = r"(?:unsafe )?impl\b", r"func \([\w *]*"
COMMENTS = ("# ", "//", "/*", "* ", "-- ")
LONGEST_LINE, MOST_USES = 500, 200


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
        before_outer = {at: (_around(outer, self.lines[at]) or [""])[0] for at in self.uses(outer)}
        tops = [at for at, before in before_outer.items() if re.match(IMPLEMENTS, before)]
        blocks = [range(top + 1, self.block_end(top)) for top in (*self.definitions(outer), *tops)]
        inside = [
            at
            for at in self.uses(name)
            if any(at in block for block in blocks) or re.fullmatch(RECEIVER, before_outer.get(at, ""))
        ]
        return self._defining(name, inside)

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
            return self._parent(at)
        return at

    def _parent(self, at: int) -> int:
        """The line that one is indented under, or else itself."""
        above = (top for top in range(at, -1, -1) if self.lines[top].strip())
        return next((top for top in above if self._indent(top) < self._indent(at)), at)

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
        found = declared or assigned or [at for at in using[:MOST_USES] if self._is_member(name, at)]
        outermost = min(map(self._indent, found), default=0)
        return [at for at in found if self._indent(at) == outermost]

    def _is_member(self, name: str, at: int) -> bool:
        """Whether a line starts with a name, as a field, a variant or a method of the block around it."""
        if not self._indent(at) or (_around(name, self.lines[at]) or [""])[0]:
            return False
        return bool(re.search(OF_MEMBERS, self.lines[self._parent(at)][:LONGEST_LINE].strip()))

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
