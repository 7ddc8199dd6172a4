"""Following lines back through git to the change that brought them, and from there to a step."""

from typing import NamedTuple

from hub_checks.base.hub import Hub

from . import matching
from .edits import Edits
from .evidence import Claim, Sides, last_removals
from .repo import Change, Commit, Origin, Repo

MOST_REFORMATTINGS = 10
COMMITTED = "it made the commit, but none of its edits has the text"


class Line(NamedTuple):
    """What is known of one line. The likeliest claim is first."""

    path: str
    number: int
    commit: Commit
    claims: list[Claim]
    is_removed: bool = False


class Tracer:
    def __init__(self, hub: Hub, repo: Repo) -> None:
        self.repo, self.edits, self.alphabet = repo, Edits(hub, repo), matching.Alphabet()

    def lines(self, path: str, lines: range) -> list[Line]:
        """Trace lines of a working file, through the commits that only formatted them."""
        traced: dict[int, Line] = {}
        text = self.repo.working_text(path).split("\n")
        every = self.repo.origins(path, lines)
        origins = {number: origin for number, origin in every.items() if matching.has_words(text[number])}
        for _ in range(MOST_REFORMATTINGS):
            by_change: dict[Change, dict[int, int]] = {}
            for number, origin in origins.items():
                traced[number] = Line(path, number + 1, origin.change.commit, [])
                if self.edits.may_be_behind(origin.change.commit):
                    by_change.setdefault(origin.change, {})[number] = origin.line
            origins = {}
            for change, places in by_change.items():
                sides = Sides(self.repo, change, self.alphabet)
                claims = self._claims(sides, list(places.values()))
                earlier = {}
                for number, line in places.items():
                    own = claims.get(line, [])
                    traced[number] = Line(path, number + 1, change.commit, own)
                    found = matching.line_before(line, sides.after, sides.before)
                    if found is not None and not sides.is_fresh(own):
                        earlier[number] = found
                origins |= self._earlier(change, earlier)
        return [self._or_committer(traced[number]) for number in sorted(traced)]

    def changed_by(self, change: Change) -> list[Line]:
        """Trace the lines that a commit added to a file, or else those that it removed."""
        sides = Sides(self.repo, change, self.alphabet)
        if sides.before.tokens and sides.after.tokens:
            removed, added = self.repo.changed_lines(change)
        else:
            removed, added = (list(range(len(text.lines))) for text in (sides.before, sides.after))
        added = [line for line in added if sides.has_words(line)]
        if not added:
            sides.reverse()
        lines = added or [line for line in removed if sides.has_words(line)]
        claims = self._claims(sides, lines)
        return [
            Line(change.path, line + 1, change.commit, claims.get(line, []), sides.is_reversed)
            for line in lines
            if sides.is_fresh(claims.get(line, []))
            or matching.line_before(line, sides.after, sides.before) is None
        ]

    def _earlier(self, change: Change, places: dict[int, int]) -> dict[int, Origin]:
        if not places:
            return {}
        span = range(min(places.values()), max(places.values()) + 1)
        origins = self.repo.origins(change.old_path, span, change.commit.parent)
        return {number: origins[line] for number, line in places.items()}

    def _or_committer(self, line: Line) -> Line:
        if line.claims or not (committer := self.edits.committer(line.commit)):
            return line
        return line._replace(claims=[Claim(*committer, COMMITTED)])

    def _claims(self, sides: Sides, lines: list[int]) -> dict[int, list[Claim]]:
        edits = self.edits.before(sides.change)
        found = sides.matched(edits, set(lines))
        if not sides.is_reversed and (rest := set(lines) - found.keys()):
            moved = self.edits.of_moved_files(sides.change, [sides.after.lines[line] for line in rest])
            found |= sides.matched(moved, rest)
        removals = last_removals(edits)
        committer = self.edits.committer(sides.change.commit) if found else None
        return {
            line: sides.judged(line, evidence, removals, committer[1] if committer else None)
            for line, evidence in found.items()
        }
