"""Working out this clone's stretches of a month, and writing them where the other clones will find them."""

import datetime
import functools
import itertools
import time
import zlib
from typing import Literal, NamedTuple

from hub_checks.base import files
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.base.records.totals import WRITTEN, LeftOut, Written
from hub_checks.features.usage import clone_files
from hub_checks.model.sessions import activity

from . import rows
from .other_hubs import OtherHubs, id_of
from .rows import STRETCHES, Person, Stretch
from .sharing_out import LATE_SECONDS, Act, share_out


class Label(NamedTuple):
    """What a minute was spent on."""

    day: datetime.date
    folder: str
    session: str


def publish(hub: Hub) -> None:
    """Bring this clone's files of hours up to date."""
    with WRITTEN.at(hub).edit() as written:
        clone = ThisClone(hub)
        for month in clone.months():
            if not clone.is_written(month):
                sources = clone.sources(month)
                STRETCHES.write(hub, month, clone.stretches(month))
                checksum = STRETCHES.checksum(hub, month)
                written[month] = Written(time.time(), sources, checksum, clone.left_out[month])


class ThisClone:
    def __init__(self, hub: Hub) -> None:
        self.hub, self.others, self.written = hub, OtherHubs(hub), WRITTEN.at(hub).read_or_empty()
        self.marks = functools.cache(activity.of_month)
        self.stored = functools.cache(lambda month: STRETCHES.read_own(hub, month))
        self.left_out = {month: written.left_out for month, written in self.written.items()}

    @functools.cached_property
    def person(self) -> Person:
        return rows.this_person(self.hub)

    def months(self) -> list[str]:
        """Those that may have minutes of this clone. A stretch can reach into the month before or after."""
        found = filter(clone_files.MONTH.fullmatch, activity.months(self.hub))
        near = {other for month in found for other in _with_neighbours(month)}
        return sorted(month for month in near if month <= activity.month_of(time.time() + DAY))

    def sources(self, month: str) -> int:
        """Changes with whatever an ended month's stretches depend on."""
        near, others = _with_neighbours(month), self.others.hubs
        signatures = [activity.signature(hub, other) for hub in (self.hub, *others) for other in near]
        signatures += [
            files.signature(hub.path(clone_files.DIRECTORY, other)) for hub in others for other in near
        ]
        return zlib.crc32(repr(signatures).encode())

    def is_written(self, month: str) -> bool:
        """Whether its file is up to date. Hooks add to a month without changing its signature."""
        written = self._last_written(month)
        is_over = written and activity.month_of(written.at - DAY) > month
        return bool(written and is_over and written.sources == self.sources(month))

    def stretches(self, month: str) -> list[Stretch]:
        """The month as it stands now, whether or not that is written down."""
        if self.is_written(month):
            return self.stored(month)
        before: dict[str, dict[int, Label]] = {"person": {}, "agents": {}}
        for row in self.stored(month):
            before[row.by] |= dict.fromkeys(rows.covered(row), Label(row.day, row.folder, row.session))
        active = self._active(month, before["person"])
        worked = before["agents"] | self._agents(month, before["agents"])
        alone = {minute: label for minute, label in worked.items() if minute not in active}
        stretches = [*self._joined("person", active), *self._joined("agents", alone)]
        return sorted(stretches, key=lambda row: row.start)

    def _active(self, month: str, before: dict[int, Label]) -> dict[int, Label]:
        near, span, own_id = _with_neighbours(month), _minutes_of(month), id_of(self.hub)
        edges = range(span.start * 60 - DAY, span.stop * 60 + DAY)
        own = self._acts(self.hub, near, edges)
        acts = own + [act for other in self.others.hubs if own for act in self._acts(other, near, edges)]
        # What this clone no longer has the marks for stays as it was written.
        known = {clone_files.key(session) for other in near for session in self.marks(self.hub, other)}
        minutes = {minute: label for minute, label in before.items() if label.session not in known}
        open_days, earlier = self._open_days(month, own), self._left_out_before(month)
        had = {*before, *earlier.lent}
        for minute, act in share_out(acts).items():
            if act.hub == own_id and minute in span and (minute in had or act.at // DAY in open_days):
                minutes[minute] = Label(_day(minute, before), act.folder, clone_files.key(act.session))
        first, rest = self.others.spent_elsewhere(near) if minutes else (set(), set())
        given_up, lent = {*earlier.given_up, *(minutes.keys() & first)}, minutes.keys() & rest
        self.left_out[month] = LeftOut(sorted(given_up), sorted(lent), self.others.checksum())
        theirs = {*given_up, *lent, *(self.others.added(near) if minutes else ())}
        return {minute: label for minute, label in minutes.items() if minute not in theirs}

    def _left_out_before(self, month: str) -> LeftOut:
        earlier = self.left_out.get(month) or LeftOut()
        return earlier if earlier.hubs == self.others.checksum() else LeftOut(earlier.given_up + earlier.lent)

    def _open_days(self, month: str, own: list[Act]) -> set[int]:
        """The days that may still gain minutes. Others would, once another hub is deleted."""
        written = self._last_written(month)
        return {act.at // DAY for act in own if not written or act.noted > written.at - LATE_SECONDS}

    def _agents(self, month: str, before: dict[int, Label]) -> dict[int, Label]:
        """The minutes in which any agent worked. Where several did, the first to start has it."""
        span, minutes = _minutes_of(month), dict[int, tuple[str, str]]()
        worked = [
            (start, end, folder, session)
            for near in _with_neighbours(month)
            for session, marks in self.marks(self.hub, near).items()
            for kind, start, end, _, folder in marks
            if kind == activity.AGENT and end // 60 >= span.start and start // 60 < span.stop
        ]
        for start, end, folder, session in sorted(worked, reverse=True):
            if within := range(max(start // 60 + 1, span.start), min(end // 60 + 1, span.stop)):
                minutes |= dict.fromkeys(within, (folder, clone_files.key(session)))
        return {minute: Label(_day(minute, before), *place) for minute, place in minutes.items()}

    def _acts(self, hub: Hub, months: list[str], within: range) -> list[Act]:
        hub_id = id_of(hub)
        return [
            Act(start, hub_id, folder, session, noted)
            for month in months
            for session, marks in self.marks(hub, month).items()
            for kind, start, _, noted, folder in marks
            if kind != activity.AGENT and start in within
        ]

    def _joined(self, by: Literal["person", "agents"], minutes: dict[int, Label]) -> list[Stretch]:
        # In a run of minutes, each is as far from its place in the list as the others.
        runs = itertools.groupby(
            enumerate(sorted(minutes)), lambda pair: (pair[1] - pair[0], minutes[pair[1]])
        )
        stretches = []
        for (_, label), run in runs:
            first, *rest = (minute for _, minute in run)
            stretches.append(
                Stretch(
                    start=rows.moment(first),
                    minutes=1 + len(rest),
                    by=by,
                    person=self.person.name,
                    mail=self.person.mail,
                    **label._asdict(),
                )
            )
        return stretches

    def _last_written(self, month: str) -> Written | None:
        """What is noted of a month's file, unless that has since been changed or lost."""
        written = self.written.get(month)
        return written if written and written.rows == STRETCHES.checksum(self.hub, month) else None


def _day(minute: int, before: dict[int, Label]) -> datetime.date:
    """A minute keeps the day that it was first given, wherever the machine has travelled since."""
    return before[minute].day if minute in before else rows.local_day(minute)


def _minutes_of(month: str) -> range:
    first = datetime.datetime.fromisoformat(f"{month}-01T00:00Z")
    following = (first + datetime.timedelta(32)).replace(day=1)
    return range(int(first.timestamp()) // 60, int(following.timestamp()) // 60)


def _with_neighbours(month: str) -> list[str]:
    span = _minutes_of(month)
    return [activity.month_of(60 * minute) for minute in (span.start - 1, span.start, span.stop)]
