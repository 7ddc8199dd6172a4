"""What the committed files of hours hold. Times are whole minutes."""

import datetime
import time
from typing import Annotated, Literal, NamedTuple

import msgspec

from hub_checks.base import config, git
from hub_checks.base.hub import Hub
from hub_checks.features.usage.clone_files import Table, key

MINUTES_A_DAY = 24 * 60
# A day on which the clocks go back has 25 hours, and one with a flight may have more.
Length = Annotated[int, msgspec.Meta(ge=1, le=3 * MINUTES_A_DAY)]
Moment = Annotated[datetime.datetime, msgspec.Meta(tz=True)]


class Person(NamedTuple):
    name: str
    # The key of their email address, if they have one.
    mail: str


class Stretch(msgspec.Struct, kw_only=True):
    """Minutes in a row. `day` is the calendar day where they were spent."""

    day: datetime.date
    start: Moment
    minutes: Length
    by: Literal["person", "agents"]
    folder: str
    # The key of its id.
    session: str
    person: str
    mail: str = ""


class Correction(msgspec.Struct, kw_only=True):
    """Time that the owner added or removed. It has a `start` if they gave the time of day."""

    day: datetime.date
    start: Moment | None = None
    minutes: Length
    action: Literal["add", "remove"]
    folder: str
    person: str
    mail: str = ""
    made: Moment
    note: str = ""


STRETCHES = Table("hours", Stretch, lambda row: row.start.date())
CORRECTIONS = Table("corrections", Correction, lambda row: row.day)


def covered(row: Stretch | Correction) -> range:
    """Its minutes, counted from 1970."""
    first = int(row.start.timestamp()) // 60 if row.start else 0
    return range(first, first + row.minutes if row.start else 0)


def moment(minute: int) -> datetime.datetime:
    return datetime.datetime.fromtimestamp(minute * 60, datetime.UTC)


def local_day(minute: int) -> datetime.date:
    return datetime.date(*time.localtime(minute * 60)[:3])


def this_person(hub: Hub) -> Person:
    """Who works in this clone. Git's own settings come first, since a pinned identity is the whole team's."""
    name, mail = (git.ask(hub.root, "config", f"user.{field}") or "" for field in ("name", "email"))
    loaded = config.load(hub)
    pinned = loaded.values.identity.git_name if loaded.values else ""
    name = name or pinned or loaded.answers.get("owner") or "owner"
    return Person(" ".join(name.split()), key(mail.casefold()) if mail else "")


def is_same(one: Person, other: Person) -> bool:
    """One person may spell their name in two ways, or have two addresses."""
    return one.name.casefold() == other.name.casefold() or bool(one.mail and one.mail == other.mail)
