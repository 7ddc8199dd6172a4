"""The committed totals: usage/MONTH/CLONE.TABLE.csv, by month in UTC.

Only its own clone writes a file, so none ever conflicts. Older hubs take a CSV file for a note, and sync it.
"""

import csv
import datetime
import hashlib
import io
import re
from collections.abc import Iterable
from typing import Generic, TypeVar

import msgspec

from hub_checks.base import files
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub

DIRECTORY = "usage"
MONTH = re.compile(r"\d{4}-\d\d")
Row = TypeVar("Row", bound=msgspec.Struct)


class Damaged(UnknownError):
    def __init__(self, path: str, problem: object) -> None:
        super().__init__(
            f"{path} cannot be read ({problem}), so its totals are unknown",
            next_step=f"find a good version with: git log -p -- {path}",
        )


class Table(Generic[Row]):
    """A kind of file. An empty cell takes the field's default, and an unknown column is passed over."""

    def __init__(self, name: str, shape: type[Row]) -> None:
        self.suffix, self.shape = f".{name}.csv", shape

    def path(self, month: str, clone: str) -> str:
        return f"{DIRECTORY}/{month}/{clone}{self.suffix}"

    def clones(self, hub: Hub, month: str) -> list[str]:
        names = files.list_names(hub.path(DIRECTORY, month))
        return [name[:8] for name in names if name[8:] == self.suffix]

    def read(self, hub: Hub, month: str, clone: str) -> list[Row]:
        path = self.path(month, clone)
        try:
            text = files.read_bytes(hub.path(path)).decode("utf-8-sig")
            header, *lines = filter(None, csv.reader(io.StringIO(text, newline=""), strict=True))
            cells = ({key: cell for key, cell in zip(header, line, strict=True) if cell} for line in lines)
            return [msgspec.convert(fields, self.shape, strict=False) for fields in cells]
        except FileNotFoundError:
            return []
        except msgspec.ValidationError as error:
            raise Damaged(path, error) from None
        except (ValueError, csv.Error, files.Unreadable):
            raise Damaged(path, "it is not a whole table") from None

    def read_own(self, hub: Hub, month: str) -> list[Row]:
        """This clone's rows. A damaged file has none, since the clone writes it again from its records."""
        try:
            return self.read(hub, month, hub.clone_id())
        except Damaged:
            return []

    def write(self, hub: Hub, month: str, rows: Iterable[Row]) -> None:
        """Replace this clone's file, unless that would change nothing."""
        path, text = hub.path(self.path(month, hub.clone_id())), io.StringIO()
        cells = list(map(msgspec.structs.astuple, rows))
        csv.writer(text, lineterminator="\n").writerows([self.shape.__struct_fields__, *cells])
        data = text.getvalue().encode(errors="replace")
        try:
            is_new = files.read_bytes(path) != data
        except FileNotFoundError:
            is_new = bool(cells)
        if is_new:
            files.write_atomic(path, data)


def months(hub: Hub) -> list[str]:
    return list(filter(MONTH.fullmatch, files.list_names(hub.path(DIRECTORY))))


def around(found: Iterable[str], first_day: str, last_day: str = "9999-01-01") -> list[str]:
    """Of these months, those that may hold a part of these days, in whatever time zone they were spent."""
    margin = datetime.timedelta(1)
    first = datetime.date.fromisoformat(max(first_day, "1970-01-02")) - margin
    last = datetime.date.fromisoformat(min(last_day, "9999-01-01")) + margin
    return sorted({month for month in found if f"{first:%Y-%m}" <= month <= f"{last:%Y-%m}"})


def key(name: str) -> str:
    """Stands for a name that is compared between clones, and never read."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:10]
