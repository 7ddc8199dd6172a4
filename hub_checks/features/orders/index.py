"""The ledger in SQLite, in .local, so that a command reads only the orders that it is about.

It is brought up to date from what was appended, and built anew after any other change.
"""

import contextlib
import json
import os
import sqlite3
import weakref
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from hub_checks.base import files
from hub_checks.base.hub import ANSWERS, FALSE_ALARMS, Hub
from hub_checks.model import chain, chain_growth
from hub_checks.model.chain import Record
from hub_checks.model.chain_growth import Line, Mark
from hub_checks.scanner import cached

from . import listing
from .listing import LANDED, Row
from .order import Order, replay

VERSION = 3
SCHEMA = """
CREATE TABLE IF NOT EXISTS progress (body);
CREATE TABLE IF NOT EXISTS records (clone, n, at, hash, order_id, approval, folder, body, UNIQUE (clone, n));
CREATE INDEX IF NOT EXISTS records_in_time ON records (at, clone, n);
CREATE INDEX IF NOT EXISTS records_of_order ON records (order_id);
CREATE INDEX IF NOT EXISTS records_of_folder ON records (folder) WHERE folder IS NOT NULL;
CREATE INDEX IF NOT EXISTS records_of_approval ON records (approval) WHERE approval IS NOT NULL;
CREATE TABLE IF NOT EXISTS orders (
    at, id UNIQUE, folder, state, is_ready, rank, worker, sha, rebased, line, row, PRIMARY KEY (at, id)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS orders_in_a_list ON orders (at, id, folder, state, is_ready, line);
CREATE INDEX IF NOT EXISTS orders_by_need ON orders (folder, state, rank);
CREATE INDEX IF NOT EXISTS orders_of_worker ON orders (state, worker);
CREATE INDEX IF NOT EXISTS orders_of_commit ON orders (sha);
CREATE INDEX IF NOT EXISTS orders_of_rebased ON orders (rebased);
CREATE TABLE IF NOT EXISTS waits (earlier, id, PRIMARY KEY (earlier, id)) WITHOUT ROWID;
"""
LARGEST_INTEGER = 2**63 - 1


class Index:
    """Make one, and call `refresh`, under the ledger's lock."""

    def __init__(self, hub: Hub) -> None:
        self.hub, self.path = hub, hub.local("cache", f"ledger-{VERSION}.db")
        self.signature, self.latest = 0, 0
        self.marks: dict[str, Mark] = {}
        self.problems: list[str] = []
        self._connect(self.path)

    def refresh(self, rehash: bool = False) -> None:
        """Catch up with the ledger's files. With `rehash`, no file is trusted for its stat."""
        try:
            self._refresh(rehash)
        except (sqlite3.Error, ValueError, TypeError):
            self._start_over()

    def ask(self, query: str, *values: object) -> list[tuple[Any, ...]]:
        values = tuple(_storable(value) if isinstance(value, str) else value for value in values)
        try:
            return self.database.execute(query, values).fetchall()
        except sqlite3.DatabaseError:
            self._start_over()
            return self.database.execute(query, values).fetchall()

    def order(self, order_id: str) -> Order | None:
        found = self.ask("SELECT body FROM records WHERE order_id = ? ORDER BY clone, n", order_id)
        return replay(json.loads(body) for (body,) in found)

    def own_end(self) -> chain.End:
        """Where this clone's next record goes."""
        clone = self.hub.clone_id()
        paths = [path for path in self.marks if chain.clone_of(path) == clone]
        last = self.marks[paths[-1]] if paths else Mark()
        return chain.End(chain.LEDGER, clone, paths, last.records, last.last_hash)

    def _connect(self, path: str) -> None:
        try:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            self.database = sqlite3.connect(os.fsencode(path), timeout=30, check_same_thread=False)
        except (OSError, sqlite3.Error):
            self.database = sqlite3.connect(":memory:", check_same_thread=False)
        self.close = weakref.finalize(self, self.database.close)

    def _start_over(self) -> None:
        """Replace a damaged file. A read-only hub gets an index in memory: slower, and still right."""
        for path in (self.path, f"{self.path}-journal"):
            with contextlib.suppress(OSError):
                os.remove(path)
        self.close()
        self._connect(self.path)
        try:
            self._refresh(rehash=True)
        except (sqlite3.Error, ValueError, TypeError):
            self.close()
            self.database = sqlite3.connect(":memory:", check_same_thread=False)
            self.close = weakref.finalize(self, self.database.close)
            self._refresh(rehash=True)

    def _refresh(self, rehash: bool) -> None:
        if not self.database.execute("SELECT 1 FROM sqlite_master WHERE name = 'waits'").fetchone():
            self.database.executescript(f"BEGIN; {SCHEMA} COMMIT;")
        signature = listing.signature(self.hub)
        # An update may change what is stored here, and the false alarms decide what is stored masked.
        runtime = [self.hub.clone_id(), *map(files.signature, map(self.hub.path, (ANSWERS, FALSE_ALARMS)))]
        stored = self.database.execute("SELECT body FROM progress").fetchone()
        is_usable = False
        if stored:
            built_by, self.signature, self.latest, self.problems, marks = json.loads(stored[0])
            self.marks = {path: Mark(*mark) for path, mark in dict(marks).items()}
            is_usable = built_by == runtime
        if is_usable and self.signature == signature and not rehash:
            return
        with self.database:
            if not (is_usable and not self.problems and self._add_appended(rehash)):
                self._rebuild()
            self.signature = signature
            body = json.dumps([runtime, signature, self.latest, self.problems, self.marks])
            if (body,) != stored:
                self.database.execute("DELETE FROM progress")
                self.database.execute("INSERT INTO progress VALUES (?)", (body,))

    def _add_appended(self, rehash: bool) -> bool:
        """False if the chains did more than grow."""
        try:
            self.marks, lines = chain_growth.appended(self.hub, chain.LEDGER, self.marks, rehash)
        except chain_growth.Rewritten:
            return False
        self._add(lines)
        if copied := chain.last_copied(self.hub, chain.LEDGER):
            query = "SELECT n, hash FROM records WHERE clone = ? AND n = ?"
            number = min(copied[0], LARGEST_INTEGER)
            return bool(self.database.execute(query, (self.hub.clone_id(), number)).fetchone() == copied)
        return True

    def _rebuild(self) -> None:
        self._empty()
        if self._add_appended(rehash=True):
            return
        self._empty()
        chains = chain.read_chains(self.hub, chain.LEDGER)
        # It may have been mended since, by something that does not take the lock.
        problems = chain.problems_of(chains) or ["the ledger changed while it was read; try again"]
        self.problems = cached.masked_all(self.hub, problems)
        self._add(
            [
                Line(intact.clone, digest, record)
                for intact in chains
                for digest, record in zip(intact.hashes, intact.records, strict=True)
            ]
        )

    def _empty(self) -> None:
        self.marks, self.problems, self.latest = {}, [], 0
        for table in ("records", "orders", "waits"):
            self.database.execute(f"DELETE FROM {table}")

    def _add(self, lines: list[Line]) -> None:
        # A clone without gates, or with an older scanner, may have recorded a secret.
        records = cached.without_secrets(self.hub, [line.record for line in lines])
        rows = [_record_row(line, record) for line, record in zip(lines, records, strict=True)]
        self.database.executemany("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self.latest = max([self.latest, *(record["at"] for record in records)])
        touched = {name for record in records if (name := _text(record, "order"))}
        query = "SELECT id FROM waits WHERE earlier IN (SELECT value FROM json_each(?))"
        waiting = {name for (name,) in self.database.execute(query, (json.dumps([*touched]),))}
        self._update_rows(touched | waiting)

    def _update_rows(self, names: set[str]) -> None:
        orders = self._replay(names)
        earlier = orders | self._replay({name for order in orders.values() for name in order.after} - names)
        landed = {name for name, order in earlier.items() if order.state == LANDED}
        rows = [_order_row(order, landed) for order in orders.values()]
        self.database.executemany("REPLACE INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        waits = [(name, order.id) for order in orders.values() for name in order.after]
        self.database.executemany("REPLACE INTO waits VALUES (?, ?)", waits)

    def _replay(self, names: Iterable[str]) -> dict[str, Order]:
        query = "SELECT order_id, body FROM records WHERE order_id IN (SELECT value FROM json_each(?))"
        histories = defaultdict(list)
        for name, body in self.database.execute(f"{query} ORDER BY +clone, n", (json.dumps([*names]),)):
            histories[name].append(json.loads(body))
        return {name: order for name, records in histories.items() if (order := replay(records))}


def _record_row(line: Line, record: Record) -> Sequence[object]:
    subjects = (_text(record, name) for name in ("order", "approval", "folder"))
    body = _storable(json.dumps(record, ensure_ascii=False))
    return (_storable(line.clone), record["n"], _clamped(record["at"]), line.hash, *subjects, body)


def _order_row(order: Order, landed: set[str]) -> Sequence[object]:
    row = Row(
        id=order.id,
        state=order.state,
        folder=order.folder,
        title=order.title,
        is_title_outside=order.is_outside(order.title),
        holder=order.holder,
        commit=order.commit,
        waits_for=[name for name in order.after if name not in landed],
        was_rejected=order.state == listing.OPEN and bool(order.receipt),
        trouble=order.trouble(),
        active=_clamped(order.history[-1]["at"]) // 1000,
    )
    rank = 0 if row["trouble"] else 2 if row["waits_for"] else 1
    facts = (order.id, order.folder, order.state, listing.is_ready(row), rank, order.worker, order.commit)
    line = " ".join(listing.line(row).split())
    return (_clamped(order.issue["at"]), *facts, _storable(order.rebased), line, json.dumps(row))


def _text(record: Record, name: str) -> str | None:
    return _storable(str(record[name])) if record.get(name) else None


def _storable(text: str) -> str:
    """SQLite takes no lone surrogate."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _clamped(number: int) -> int:
    return max(0, min(number, LARGEST_INTEGER))
