"""The committed totals: usage/MONTH/DAY.CLONE.TABLE.csv. A month in one file could pass the size gate.

Only its own clone writes a file, so none ever conflicts. Older hubs take a CSV file for a note, and sync it.
"""

import contextlib
import csv
import datetime
import functools
import hashlib
import io
import re
import zlib
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

import msgspec

from hub_checks.base import files
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub

from . import totals

DIRECTORY = totals.SYNCED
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

    def __init__(self, name: str, shape: type[Row], filed_under: Callable[[Row], datetime.date]) -> None:
        self.suffix, self.shape, self.filed_under = f".{name}.csv", shape, filed_under

    def clones(self, hub: Hub, month: str) -> list[str]:
        return sorted({name[3:11] for name in self._names(hub, month)})

    def paths(self, hub: Hub, month: str, clone: str) -> list[str]:
        return [f"{DIRECTORY}/{month}/{name}" for name in self._names(hub, month) if name[3:11] == clone]

    def read(self, hub: Hub, month: str, clone: str) -> list[Row]:
        return [row for path in self.paths(hub, month, clone) for row in self._read_file(hub, path)]

    def read_own(self, hub: Hub, month: str) -> list[Row]:
        """This clone's rows. A damaged file has none, since the clone writes it again from its records."""
        rows: list[Row] = []
        for path in self.paths(hub, month, hub.clone_id()):
            with contextlib.suppress(Damaged):
                rows += self._read_file(hub, path)
        return rows

    def write(self, hub: Hub, month: str, rows: Iterable[Row]) -> None:
        """Replace those of this clone's files of a month that change."""
        clone = hub.clone_id()
        days: dict[str, list[tuple[object, ...]]] = {path: [] for path in self.paths(hub, month, clone)}
        for row in rows:
            path = f"{DIRECTORY}/{month}/{self.filed_under(row).day:02}.{clone}{self.suffix}"
            days.setdefault(path, []).append(msgspec.structs.astuple(row))
        for path, cells in days.items():
            text, before = io.StringIO(), b""
            csv.writer(text, lineterminator="\n").writerows([self.shape.__struct_fields__, *cells])
            with contextlib.suppress(FileNotFoundError, files.Unreadable):
                before = files.read_bytes(hub.path(path))
            if (data := text.getvalue().encode(errors="replace")) != before:
                files.write_atomic(hub.path(path), data)

    def checksum(self, hub: Hub, month: str) -> int:
        """Changes when one of this clone's files of a month is edited or lost."""
        checksum = 0
        for path in self.paths(hub, month, hub.clone_id()):
            with contextlib.suppress(FileNotFoundError, files.Unreadable):
                checksum = zlib.crc32(files.read_bytes(hub.path(path)), checksum)
        return checksum

    def _names(self, hub: Hub, month: str) -> list[str]:
        return [name for name in files.list_names(hub.path(DIRECTORY, month)) if name[11:] == self.suffix]

    def _read_file(self, hub: Hub, path: str) -> list[Row]:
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


def months(hub: Hub) -> list[str]:
    return list(filter(MONTH.fullmatch, files.list_names(hub.path(DIRECTORY))))


def every_clone(hub: Hub) -> set[str]:
    return {name[3:11] for month in months(hub) for name in files.list_names(hub.path(DIRECTORY, month))}


def around(found: Iterable[str], first_day: str, last_day: str = "9999-01-01") -> list[str]:
    """Of these months, those that may hold a part of these days, in whatever time zone they were spent."""
    margin = datetime.timedelta(1)
    first = datetime.date.fromisoformat(max(first_day, "1970-01-02")) - margin
    last = datetime.date.fromisoformat(min(last_day, "9999-01-01")) + margin
    return sorted({month for month in found if f"{first:%Y-%m}" <= month <= f"{last:%Y-%m}"})


@functools.cache
def key(name: str) -> str:
    """Stands for a name that is compared between clones, and never read."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:10]
