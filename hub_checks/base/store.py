"""The hub's own JSON state. Each kind of record is declared once, in `records`, and read and written here.

For example, after `ASKED = Record("asked.json", Asked)`:

    with ASKED.at(hub).edit() as asked:
        asked.commits.append(commit)

Missing, damaged and newer are three answers: None, `Damaged` and `Newer`.
"""

from __future__ import annotations

import os

from . import files, quick_json, schema
from .errors import UnknownError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Final, Generic, Literal, Protocol, TypeVar

    Value = TypeVar("Value")
    Policy = Literal["rebuilt", "reported", "set aside", "refused"]

    class Home(Protocol):
        """A `Hub`, which itself keeps a record here."""

        def path(self, *parts: str) -> str: ...
        def records(self, *parts: str) -> str: ...
else:
    Value = Home = None

    class Generic:
        def __class_getitem__(cls, _):
            return cls


# What becomes of a record that is damaged or newer. All but REFUSED read as missing.
REBUILT: Final = "rebuilt"  # Missing is the careful answer, so nobody is told.
REPORTED: Final = "reported"  # It is raised as broken until it is written again.
SET_ASIDE: Final = "set aside"  # Writing it again brings nothing back, so it stays raised, in ASIDE.
REFUSED: Final = "refused"  # Missing would permit something, so reading it fails.
ASIDE = "damaged"
MAX_BYTES = 50_000_000
# Version 1 has no such key. No path or name can be mistaken for it.
VERSION_KEY = "//version"

# What this process has taken for missing, though it is there.
passed_over: dict[str, Unusable] = {}


class Unusable(UnknownError):
    """A record is there, and this version cannot read it."""

    condition, remedy = "", ""

    def __init__(self, path: str, loss: str) -> None:
        self.cause = f"is {self.condition}, so {loss} are unknown"
        super().__init__(f"{path} {self.cause}", next_step=self.remedy, subject=path)


class Damaged(Unusable):
    condition, remedy = "damaged", "restore or delete it"


class Newer(Unusable):
    condition, remedy = "from a newer version", "run bin/hub update"


class Record(Generic[Value]):
    """A kind of record.

    `pattern` is its path under .git/hub, with a * for each name. `loss` says what is unknown while it is
    damaged. Raise `version` when older code must not read it; a new field with a default needs no new
    version. A `durable` one survives a power cut.
    """

    def __init__(
        self,
        pattern: str,
        shape: type[Value],
        policy: Policy = REBUILT,
        loss: str = "its contents",
        *,
        version: int = 1,
        lock: str = "",
        durable: bool = False,
    ) -> None:
        self.pattern, self.shape, self.policy, self.loss = pattern, shape, policy, loss
        self.version, self.durable = version, durable
        self.lock = lock or "record-" + pattern.replace("/", "-").replace("*", "any")

    def at(self, hub: Home, *names: str) -> Stored[Value]:
        """The record in this clone, with a name for each * of the pattern."""
        name = self.pattern.replace("*", "{}").format(*names)
        home = hub.records()
        return Stored(self, f"{home}/{name}", home)

    def at_path(self, path: str) -> Stored[Value]:
        """The record in a file outside .git/hub, or one that was found by its path."""
        return Stored(self, path, None)

    def every(self, hub: Home, *outer: str) -> list[Stored[Value]]:
        """The files of this kind in the order of their names, given a name for each * among the folders."""
        directory, _, pattern = self.pattern.rpartition("/")
        home = hub.records()
        directory = f"{home}/{directory.replace('*', '{}').format(*outer)}"
        return [Stored(self, f"{directory}/{name}", home) for name in names_like(directory, pattern)]

    def read_all(self, hub: Home, *outer: str) -> list[Value]:
        """What `Stored.read` gives for `every` file."""
        return [value for stored in self.every(hub, *outer) if (value := stored.read()) is not None]


class Stored(Generic[Value]):
    """One record's file. `home` is the .git/hub that holds it, if one does."""

    def __init__(self, record: Record[Value], path: str, home: str | None) -> None:
        self.record, self.path, self.home = record, path, home

    def load(self) -> Value | None:
        """The record, or None when there is none. Raises Damaged and Newer."""
        try:
            return schema.decode(self._parse(), self.record.shape)
        except FileNotFoundError:
            return None
        except (files.Unreadable, OSError, ValueError, RecursionError):
            raise Damaged(self.path, self.record.loss) from None

    def read(self) -> Value | None:
        """The record, or None when there is none. Its policy says what an unusable one gives."""
        try:
            return self.load()
        except Unusable as error:
            if self.record.policy == REFUSED:
                raise
            if self.record.policy != REBUILT:
                passed_over[self.path] = error
            return None

    def read_or_empty(self) -> Value:
        """As `read`, for a schema with no required field: an empty record stands in for None."""
        value = self.read()
        return schema.decode({}, self.record.shape) if value is None else value

    def write(self, value: Value) -> None:
        """Replace the record in one step. Raises Newer rather than lose what a newer version stored."""
        if self.record.policy != REBUILT:
            try:
                self.load()
            except Damaged:
                self._set_aside()
        text = dumps(value)
        if self.record.version > 1:
            text = dumps({VERSION_KEY: self.record.version} | quick_json.loads(text))
        files.write_atomic(self.path, text, durable=self.record.durable)
        passed_over.pop(self.path, None)

    def remove(self) -> None:
        files.remove(self.path)
        passed_over.pop(self.path, None)

    def lock(self, wait: bool = True) -> files.Lock:
        """The lock to hold between reading and writing. It cannot be taken twice."""
        return files.Lock(f"{self.home}/locks/{self.record.lock}" if self.home else f"{self.path}.lock", wait)

    def edit(self) -> Edit[Value]:
        """A `with` block that locks, gives `read_or_empty`, and writes that back if it was changed."""
        return Edit(self)

    def _parse(self) -> object:
        parsed = quick_json.loads(files.read_bytes(self.path, limit=MAX_BYTES).decode())
        version = parsed.pop(VERSION_KEY, 1) if isinstance(parsed, dict) else 1
        if schema.decode(version, int) > self.record.version:
            raise Newer(self.path, self.record.loss)
        return parsed

    def _set_aside(self) -> None:
        if self.record.policy == SET_ASIDE and self.home:
            name = self.path.removeprefix(f"{self.home}/").replace("/", "+")
            os.makedirs(f"{self.home}/{ASIDE}", exist_ok=True)
            os.replace(self.path, f"{self.home}/{ASIDE}/{name}")


class Edit(Generic[Value]):
    def __init__(self, stored: Stored[Value]) -> None:
        self.stored, self.lock = stored, stored.lock()

    def __enter__(self) -> Value:
        self.lock.__enter__()
        try:
            self.value = self.stored.read_or_empty()
        except BaseException:
            self.lock.__exit__()
            raise
        self.before = dumps(self.value)
        return self.value

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None and dumps(self.value) != self.before:
                self.stored.write(self.value)
        finally:
            self.lock.__exit__()


def dumps(value: object) -> str:
    """Compact JSON, Structs included."""
    return quick_json.dumps(value, separators=(",", ":"), default=schema.encode)


def names_like(directory: str, pattern: str) -> list[str]:
    """The paths under a directory that fit a pattern, in order. One with no * at its end need not exist."""
    paths = [""]
    for part in pattern.split("/"):
        paths = [
            f"{path}/{name}"
            for path in paths
            for name in (files.list_names(directory + path) if "*" in part else [part])
            if matches(name, part)
        ]
    return [path[1:] for path in paths]


def matches(name: str, pattern: str) -> bool:
    """Whether a file's name fits the last part of a pattern.

    Where the pattern has no ending, the dots are counted, which leaves out temporary and side files.
    """
    if pattern.endswith("*"):
        return name.count(".") == pattern.count(".")
    return name.endswith(pattern[1:]) if pattern.startswith("*") else name == pattern
