"""Hours by day, person and folder, from every clone's stretches and the owner's corrections."""

import datetime
import functools
from collections import Counter, defaultdict
from typing import NamedTuple

from hub_checks.base.hub import Hub
from hub_checks.features.usage import clone_files
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions.activity import LONGEST_PAUSE
from hub_checks.scanner.cached import masked_all

from . import rows
from .rows import CORRECTIONS, STRETCHES, Correction, Person, Stretch
from .sharing_out import LEAD_MINUTES
from .this_clone import ThisClone

METHOD = (
    f"Hours are the time between prompts and approvals that are at most {LONGEST_PAUSE // 60} minutes apart, "
    f"and {LEAD_MINUTES} minutes for the first after a longer pause, with any corrections. "
    "Parallel work counts once, and the time that agents worked alone is left out."
)
# A day, a person and a folder.
Cell = tuple[datetime.date, str, str]


class Row(NamedTuple):
    """In minutes. `corrected` is the part of `minutes` that the owner added, or less than 0, removed."""

    day: str
    person: str
    folder: str
    minutes: int
    corrected: int
    unattended: int
    note: str


def between(viewer: Viewer, first_day: str, last_day: str) -> list[Row]:
    """What the viewer may see of these days, both included."""
    sheet = Sheet(viewer.hub, first_day, last_day)
    sees = functools.cache(viewer.sees)
    found = [row for row in sheet.rows() if first_day <= row.day <= last_day and sees(row.folder)]
    texts = sorted({text for row in found for text in (row.person, row.folder, row.note)})
    shown = dict(zip(texts, masked_all(viewer.hub, texts), strict=True))
    return [
        row._replace(person=shown[row.person], folder=shown[row.folder], note=shown[row.note])
        for row in found
    ]


class Sheet:
    """The months around some days. The clones are taken in the order of their ids, so that all agree."""

    def __init__(self, hub: Hub, first_day: str, last_day: str) -> None:
        own, own_id = ThisClone(hub), hub.clone_id()
        self.stretches: list[Stretch] = []
        self.corrections: list[Correction] = []
        for month in clone_files.around([*clone_files.months(hub), *own.months()], first_day, last_day):
            for clone in sorted({*STRETCHES.clones(hub, month), own_id}):
                self.stretches += (
                    own.stretches(month) if clone == own_id else STRETCHES.read(hub, month, clone)
                )
            for clone in CORRECTIONS.clones(hub, month):
                self.corrections += CORRECTIONS.read(hub, month, clone)

    def rows(self, planned: Correction | None = None) -> list[Row]:
        """The rows, as they would be with one more correction."""
        corrections = sorted(self.corrections, key=lambda row: row.made) + ([planned] if planned else [])
        every: list[Stretch | Correction] = [*self.stretches, *corrections]
        names = _names({Person(row.person, row.mail) for row in every})
        active, agents = self._minutes(names)
        measured = Counter(active.values())
        unattended = Counter(cell for minute, cell in agents.items() if minute not in active)
        amounts: Counter[Cell] = Counter()
        notes: dict[Cell, list[str]] = defaultdict(list)
        for row in corrections:
            cell = (row.day, names[Person(row.person, row.mail)], row.folder)
            notes[cell] += [row.note] if row.note else []
            if row.start is None:
                amounts[cell] += row.minutes if row.action == "add" else -row.minutes
            for minute in ((cell[1], minute) for minute in rows.covered(row)):
                if row.action == "add":
                    active[minute] = cell
                elif minute in active and active[minute][2] == row.folder:
                    del active[minute]
        timed, found = Counter(active.values()), []
        for cell in sorted({*measured, *timed, *unattended, *amounts}):
            minutes = max(timed[cell] + amounts[cell], 0)
            counts = (minutes, minutes - measured[cell], unattended[cell])
            if any(counts):
                found.append(Row(str(cell[0]), *cell[1:], *counts, "; ".join(notes[cell])))
        return found

    def _minutes(self, names: dict[Person, str]) -> tuple[dict[tuple[str, int], Cell], ...]:
        """Each person's own minutes, and those of their agents. Each counts once."""
        found: dict[str, dict[tuple[str, int], Cell]] = {"person": {}, "agents": {}}
        # A clone that has imported another's session may know its person by some other name.
        first_names: dict[str, str] = {}
        for row in self.stretches:
            name = first_names.setdefault(row.session, names[Person(row.person, row.mail)])
            minutes, cell = found[row.by], (row.day, name, row.folder)
            for minute in rows.covered(row):
                minutes.setdefault((name, minute), cell)
        return found["person"], found["agents"]


def _names(people: set[Person]) -> dict[Person, str]:
    """One name for all that share a name or an address, or are linked by others that do."""
    groups: list[set[Person]] = []
    for person in people:
        linked = [group for group in groups if any(rows.is_same(person, other) for other in group)]
        groups = [group for group in groups if group not in linked] + [{person}.union(*linked)]
    return {person: min(group).name for group in groups for person in group}
