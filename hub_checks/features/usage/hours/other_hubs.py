"""What the same person did for other clients. It is read for its times alone, and none of it is stored."""

import zlib
from collections.abc import Callable
from typing import TypeVar

from hub_checks.adapters.system import known_hubs
from hub_checks.base import config
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub

from . import rows
from .rows import CORRECTIONS, STRETCHES, Correction, Person, Stretch

Row = TypeVar("Row", Stretch, Correction)


class OtherHubs:
    """The hubs on this machine that are not clones of this one."""

    def __init__(self, hub: Hub) -> None:
        present = known_hubs.besides(hub)
        self.clones_here = {other["id"] for other in present}
        hubs = (Hub(other["root"]) for other in present)
        self.hubs = [other for other in hubs if id_of(other) != id_of(hub)]
        self.own_id = id_of(hub)
        self.people: dict[str, Person] = {}

    def checksum(self) -> int:
        return zlib.crc32(repr(sorted({id_of(other) for other in self.hubs})).encode())

    def spent_elsewhere(self, months: list[str]) -> tuple[set[int], set[int]]:
        """The minutes that their clones on other machines count: of the hubs that go first, and the rest."""
        first, rest = set[int](), set[int]()
        for other in self.hubs:
            minutes = first if id_of(other) < self.own_id else rest
            for month in months:
                for clone in set(STRETCHES.clones(other, month)) - self.clones_here:
                    for row in self._own(other, _read(STRETCHES.read, other, month, clone)):
                        minutes.update(rows.covered(row) if row.by == "person" else ())
        return first, rest

    def added(self, months: list[str]) -> set[int]:
        """The minutes that the owner has added to them by hand."""
        minutes: set[int] = set()
        for other in self.hubs:
            names = [(month, clone) for month in months for clone in CORRECTIONS.clones(other, month)]
            made = [row for name in names for row in _read(CORRECTIONS.read, other, *name)]
            folders: dict[int, str] = {}
            for row in sorted(self._own(other, made), key=lambda row: row.made):
                for minute in rows.covered(row):
                    if row.action == "add":
                        folders[minute] = row.folder
                    elif folders.get(minute) == row.folder:
                        del folders[minute]
            minutes.update(folders)
        return minutes

    def _own(self, other: Hub, found: list[Row]) -> list[Row]:
        if found and other.root not in self.people:
            self.people[other.root] = rows.this_person(other)
        return [row for row in found if rows.is_same(self.people[other.root], Person(row.person, row.mail))]


def id_of(hub: Hub) -> str:
    """What the clones of one hub share."""
    values = config.load(hub).values
    return values.id if values else hub.root


def _read(read: Callable[[Hub, str, str], list[Row]], other: Hub, month: str, clone: str) -> list[Row]:
    try:
        return read(other, month, clone)
    except HubError:
        # Its name is another client's, and is not said here.
        raise UnknownError(
            "hours are unknown, since those of another hub on this machine cannot be read",
            next_step="the owner can see which with: bin/hub usage --hours --all",
        ) from None
