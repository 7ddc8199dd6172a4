"""Which passages a later one states anew. No model is needed, and no passage gains by its age alone."""

from __future__ import annotations

from hub_checks.model.notes import folders
from hub_checks.model.statements import comparing, parser

from . import kinds
from .candidates import Candidate

ROUTINE = (kinds.STOCK, kinds.WRITE_UP, kinds.MONITOR)
AROUND_A_NAME = dict.fromkeys(map(ord, "[]'\",/"), " ")


def with_later_first(order: list[Candidate], updates: dict[int, Candidate]) -> list[Candidate]:
    placed: dict[int, Candidate] = {}
    for found in order:
        chain = [found]
        while chain[0].id in updates:
            chain.insert(0, updates[chain[0].id])
        placed |= {link.id: link for link in chain}
    return list(placed.values())


def follows(new: Candidate, old: Candidate) -> bool:
    if new.section == old.section or new.kind in (*ROUTINE, kinds.RETIRED) or old.kind in ROUTINE:
        return False
    if old.kind == kinds.RETIRED:
        return True
    if (new.day, new.clock) != (old.day, old.clock):
        return (new.day, new.clock) > (old.day, old.clock)
    # A day's log is written from the top down.
    return new.is_dated and new.file == old.file and new.id > old.id


def names_as_superseded(new: Candidate, old: Candidate) -> bool:
    """Whether a memory's front matter says that it takes the place of a retired one."""
    if old.kind != kinds.RETIRED or folders.owning(new.path) != folders.owning(old.path):
        return False
    listed = new.text.removesuffix(new.prose).lower().partition("\nsupersedes:")[2]
    names = listed.replace(".md", " ").translate(AROUND_A_NAME).split()
    return old.path.rpartition("/")[2].removesuffix(".md").lower() in names


class Statements(dict[int, list[parser.Statement]]):
    """Each passage's statements, read once."""

    def differ(self, old: Candidate, new: Candidate) -> bool:
        return comparing.of_texts(self._of(old), self._of(new))[0] == comparing.CHANGED

    def are_apart(self, old: Candidate, new: Candidate) -> bool:
        """Whether both read as statements of a value, and are not about the same thing."""
        one, other = self._of(old), self._of(new)
        are_read = all(any(statement.values for statement in text) for text in (one, other))
        return are_read and comparing.of_texts(one, other)[0] == comparing.APART

    def _of(self, found: Candidate) -> list[parser.Statement]:
        if found.id not in self:
            self[found.id] = parser.read(found.prose or found.heading, found.heading)
        return self[found.id]
