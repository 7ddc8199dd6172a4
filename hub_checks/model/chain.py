"""An append-only log whose records are chained by SHA-256: DIRECTORY/<clone>.tsv, one chain for each clone.

A line is a hash, a tab and the JSON that it is the hash of. That holds its number and the hash before.
"""

from __future__ import annotations

import json
import os
import time
from hashlib import sha256
from typing import Any

from hub_checks.base import config, files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.scanner.cached import masked_records

Record = dict[str, Any]

LEDGER, GOALS = LOGS = ("ledger", "goals")
# A full file gets a sequel, well before the size gate would hold it back.
FULL_BYTES = 500_000
MAX_RECORD_BYTES = 100_000
MAX_FILE_BYTES = 20_000_000
REPAIR = "restore it with: bin/hub ledger repair"


class Damaged(HubError):
    pass


class Chain:
    """The records up to the first that is wrong, which `problem` names."""

    def __init__(self, hub: Hub, directory: str, clone: str) -> None:
        self.hub, self.directory, self.clone = hub, directory, clone
        self.paths = [path for path in log_files(hub, directory) if clone_of(path) == clone]
        self.records: list[Record] = []
        self.hashes: list[str] = []
        self.problem = self._read() or (self._compare_with_copy() if clone == hub.clone_id() else "")

    @property
    def copy(self) -> str:
        """This clone's own lines again, out of the reach of an editor and of git."""
        return self.hub.records("logs", f"{self.directory}.{self.clone}.tsv")

    def _read(self) -> str:
        try:
            numbered = [(path, *each) for path in self.paths for each in read_lines(self.hub.path(path))]
        except files.Unreadable as error:
            return f"{os.path.relpath(error.path, self.hub.root)} {error.problem}, so move it away"
        for at, (path, number, line) in enumerate(numbered):
            expected, record = len(self.records) + 1, parse(line)
            if record is None:
                return f"{path}:{number}: record {expected} was edited or damaged"
            if record["n"] != expected:
                later = (parse(line) for _, _, line in numbered[at + 1 :])
                is_moved = record["n"] < expected or any(each and each["n"] == expected for each in later)
                return (
                    f"{path}:{number}: record {expected} {'is out of order' if is_moved else 'was removed'}"
                )
            if record["prev"] != (self.hashes[-1] if self.hashes else ""):
                return (
                    f"{path}:{number}: record {expected - 1} was edited, so record {expected} does not follow"
                )
            self.records.append(record)
            self.hashes.append(line[:64].decode())
        return ""

    def _compare_with_copy(self) -> str:
        last = _last_copied(self.copy)
        if last is None or self.hashes[last[0] - 1 : last[0]] == [last[1]]:
            return ""
        path = self.paths[-1] if self.paths else f"{self.directory}/{self.clone}.tsv"
        if last[0] > len(self.records):
            return f"{path}: its end was cut off, from record {len(self.records) + 1} of {last[0]}"
        return f"{path}: record {last[0]}, or one before it, was edited"


class Log:
    """Every clone's chain in one directory. To change it, read it under `lock`."""

    def __init__(self, hub: Hub, directory: str) -> None:
        self.hub, self.directory = hub, directory
        clones = dict.fromkeys([hub.clone_id(), *map(clone_of, log_files(hub, directory))])
        self.chains = [Chain(hub, directory, clone) for clone in clones]
        self.problems = [f"{chain.problem}; {REPAIR}" for chain in self.chains if chain.problem]
        # A clone without gates, or with an older scanner, may have recorded a secret.
        everything = (
            (record["at"], chain.clone, record)
            for chain in self.chains
            for record in masked_records(hub, chain.records, chain.hashes)
        )
        self.records = [record for _, _, record in sorted(everything, key=lambda each: each[:2])]

    def require_intact(self) -> None:
        if self.problems:
            raise Damaged(f"nothing can be changed, because {self.problems[0]}")

    def append(self, kind: str, **fields: Any) -> Record:
        """Add a record to this clone's chain. It is on the disk when this returns."""
        from hub_checks.scanner.allow_list import AllowList
        from hub_checks.scanner.records import scan_json

        config.refuse_newer_format(self.hub)
        self.require_intact()
        own = self.chains[0]
        # After every record that this clone knows of, whatever the clocks say.
        at = max(int(time.time() * 1000), self.records[-1]["at"] + 1 if self.records else 0)
        record = {"n": len(own.records) + 1, "at": at, "kind": kind, **fields}
        record["prev"] = own.hashes[-1] if own.hashes else ""
        body = json.dumps(record, ensure_ascii=False, separators=(", ", ": ")).encode(errors="replace")
        line = sha256(body).hexdigest().encode() + b"\t" + body
        if len(line) > MAX_RECORD_BYTES:
            raise HubError(f"the record is over {MAX_RECORD_BYTES} bytes; say it more briefly")
        if found := scan_json(body, AllowList(self.hub)):
            raise HubError(f"that looks like a secret ({found[0].rule}), and a record is for ever; reword it")
        if not own.paths or os.path.getsize(self.hub.path(own.paths[-1])) > FULL_BYTES:
            own.paths.append(file_name(self.directory, own.clone, len(own.paths)))
        _append_lines(self.hub.path(own.paths[-1]), [line])
        own.records.append(record)
        own.hashes.append(line[:64].decode())
        self.records.append(record)
        _update_copy(own, line)
        return record


def lock(hub: Hub, directory: str, to_read: bool = False) -> files.Lock:
    return hub.lock(f"log-{directory}", to_read=to_read)


def log_files(hub: Hub, directory: str) -> list[str]:
    names = files.list_names(hub.path(directory))
    return [f"{directory}/{name}" for name in names if name.endswith(".tsv") and name.count(".") == 1]


def file_name(directory: str, clone: str, part: int) -> str:
    return f"{directory}/{clone}_{part + 1:04}.tsv" if part else f"{directory}/{clone}.tsv"


def clone_of(path: str) -> str:
    return os.path.basename(path).removesuffix(".tsv").partition("_")[0]


def parse(line: bytes) -> Record | None:
    """The record on a line. None unless its hash is right."""
    digest, _, body = line.partition(b"\t")
    if sha256(body).hexdigest().encode() != digest:
        return None
    try:
        record: Record = json.loads(body.decode())
    except (ValueError, RecursionError):
        return None
    return record if has_fields(record, {"n": int, "at": int, "kind": str, "prev": str}) else None


def has_fields(record: object, wanted: dict[str, type]) -> bool:
    return isinstance(record, dict) and all(map(isinstance, map(record.get, wanted), wanted.values()))


def read_lines(path: str, limit: int = MAX_FILE_BYTES) -> list[tuple[int, bytes]]:
    """Numbered. A last line that a crash tore was never acknowledged, and is left out."""
    try:
        *lines, rest = files.read_bytes(path, limit=limit).removeprefix(b"\xef\xbb\xbf").split(b"\n")
    except FileNotFoundError:
        return []
    lines += [rest] if parse(rest.rstrip()) else []
    return [(number, line) for number, raw in enumerate(lines, 1) if (line := raw.rstrip())]


def _append_lines(path: str, lines: list[bytes]) -> None:
    is_new = not os.path.exists(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "ab+") as file:
        size = file.seek(0, os.SEEK_END)
        rest = os.pread(file.fileno(), 2 * MAX_RECORD_BYTES, max(size - 2 * MAX_RECORD_BYTES, 0)).rpartition(
            b"\n"
        )[2]
        is_unended = bool(parse(rest.rstrip()))
        if rest and not is_unended:
            file.truncate(size - len(rest))
        opening = b"\n" if is_unended else b""
        file.write(opening + b"".join(line + b"\n" for line in lines))
        file.flush()
        os.fsync(file.fileno())
    if is_new:
        files.sync_directory(os.path.dirname(path))


def _last_copied(path: str) -> tuple[int, str] | None:
    try:
        with open(path, "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 2 * MAX_RECORD_BYTES, 0))
            lines = file.read().split(b"\n")
    except FileNotFoundError:
        return None
    return next(
        ((record["n"], line[:64].decode()) for line in reversed(lines) if (record := parse(line))), None
    )


def _update_copy(own: Chain, line: bytes) -> None:
    """The copy is written second, so a crash may have left it behind."""
    copied = (_last_copied(own.copy) or (0, ""))[0]
    if copied == len(own.records) - 1:
        _append_lines(own.copy, [line])
    else:
        lines = [each for path in own.paths for _, each in read_lines(own.hub.path(path))]
        _append_lines(own.copy, lines[copied:])
