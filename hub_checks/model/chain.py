"""An append-only log whose records are chained by SHA-256: DIRECTORY/<clone>.tsv, one chain for each clone.

A line is a hash, a tab and the JSON that it is the hash of. That holds its number and the hash before.
"""

from __future__ import annotations

import json
import os
import time
from hashlib import sha256
from typing import Any, NamedTuple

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
BOM = b"\xef\xbb\xbf"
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
        return copy_path(self.hub, self.directory, self.clone)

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
        last = last_copied(self.hub, self.directory)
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
        self.chains = read_chains(hub, directory)
        self.problems = problems_of(self.chains)
        # A clone without gates, or with an older scanner, may have recorded a secret.
        everything = (
            (record["at"], chain.clone, record)
            for chain in self.chains
            for record in masked_records(hub, chain.records, chain.hashes)
        )
        self.records = [record for _, _, record in sorted(everything, key=lambda each: each[:2])]

    def require_intact(self) -> None:
        require_no(self.problems)

    def append(self, kind: str, **fields: object) -> Record:
        """Add a record to this clone's chain. It is on the disk when this returns."""
        self.require_intact()
        own = self.chains[0]
        end = End(
            self.directory, own.clone, own.paths, len(own.records), own.hashes[-1] if own.hashes else ""
        )
        record, digest = append(self.hub, end, self.records[-1]["at"] if self.records else 0, kind, fields)
        own.records.append(record)
        own.hashes.append(digest)
        self.records.append(record)
        return record


class End(NamedTuple):
    """Where this clone's chain ends."""

    directory: str
    clone: str
    paths: list[str]
    records: int
    last_hash: str


def append(hub: Hub, end: End, latest: int, kind: str, fields: Record) -> tuple[Record, str]:
    """Write the next record of an intact chain, and return it with its hash. A new file joins `end.paths`.

    Whatever the clocks say, it is later than `latest`, the last record that this clone knows of.
    """
    # Readers have no need of the scanner.
    from hub_checks.scanner import allow_list, records

    config.refuse_newer_format(hub)
    at = max(int(time.time() * 1000), latest + 1)
    record = {"n": end.records + 1, "at": at, "kind": kind, **fields, "prev": end.last_hash}
    line = line_of(record)
    if len(line) > MAX_RECORD_BYTES:
        raise HubError(f"the record is over {MAX_RECORD_BYTES} bytes", next_step="say it more briefly")
    if found := records.scan_json(line[65:], allow_list.AllowList(hub)):
        raise HubError(f"that looks like a secret ({found[0].rule}), and a record is for ever; reword it")
    if not end.paths or os.path.getsize(hub.path(end.paths[-1])) > FULL_BYTES:
        end.paths.append(file_name(end.directory, end.clone, len(end.paths)))
    _append_lines(hub.path(end.paths[-1]), [line])
    _update_copy(hub, end, line)
    return record, line[:64].decode()


def read_chains(hub: Hub, directory: str) -> list[Chain]:
    """Every clone's chain, this clone's first."""
    clones = dict.fromkeys([hub.clone_id(), *map(clone_of, log_files(hub, directory))])
    return [Chain(hub, directory, clone) for clone in clones]


def problems_of(chains: list[Chain]) -> list[str]:
    return [f"{chain.problem}; {REPAIR}" for chain in chains if chain.problem]


def require_no(problems: list[str]) -> None:
    if problems:
        raise Damaged(f"nothing can be changed, because {problems[0]}")


def lock(hub: Hub, directory: str, to_read: bool = False) -> files.Lock:
    return hub.lock(f"log-{directory}", to_read=to_read)


def log_files(hub: Hub, directory: str) -> list[str]:
    names = files.list_names(hub.path(directory))
    return [f"{directory}/{name}" for name in names if name.endswith(".tsv") and name.count(".") == 1]


def file_name(directory: str, clone: str, part: int) -> str:
    return f"{directory}/{clone}_{part + 1:04}.tsv" if part else f"{directory}/{clone}.tsv"


def clone_of(path: str) -> str:
    return os.path.basename(path).removesuffix(".tsv").partition("_")[0]


def line_of(record: Record) -> bytes:
    body = json.dumps(record, ensure_ascii=False, separators=(", ", ": ")).encode(errors="replace")
    return sha256(body).hexdigest().encode() + b"\t" + body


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
        *lines, rest = files.read_bytes(path, limit=limit).removeprefix(BOM).split(b"\n")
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


def copy_path(hub: Hub, directory: str, clone: str) -> str:
    """Where a clone keeps its own lines again, out of the reach of an editor and of git."""
    return hub.records("logs", f"{directory}.{clone}.tsv")


def last_copied(hub: Hub, directory: str) -> tuple[int, str] | None:
    """The number and hash of the last record in this clone's copy."""
    try:
        with open(copy_path(hub, directory, hub.clone_id()), "rb") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 2 * MAX_RECORD_BYTES, 0))
            lines = file.read().split(b"\n")
    except FileNotFoundError:
        return None
    return next(
        ((record["n"], line[:64].decode()) for line in reversed(lines) if (record := parse(line))), None
    )


def _update_copy(hub: Hub, end: End, line: bytes) -> None:
    """Add a line to this clone's copy. That is written second, so a crash may have left it behind."""
    copied = (last_copied(hub, end.directory) or (0, ""))[0]
    missing = [line]
    if copied != end.records:
        missing = [text for path in end.paths for _, text in read_lines(hub.path(path))][copied:]
    _append_lines(copy_path(hub, end.directory, end.clone), missing)
