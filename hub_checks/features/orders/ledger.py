"""Reading orders from the ledger, and adding to it. No edit of an order's own file can change its state."""

from __future__ import annotations

import json

from hub_checks.base.cache import open_cache
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.orders import WORKER, Worker
from hub_checks.features.peers.presence import held_orders
from hub_checks.model import chain
from hub_checks.model.chain import Record
from hub_checks.model.notes.privacy import Viewer

from . import events, listing, spans
from .index import Index
from .listing import LANDED, OPEN, SUBMITTED, TAKEN, UNCLOSED, Lane, Row
from .order import Order

AMONG = "IN (SELECT value FROM json_each(?))"
States = tuple[str, ...]


class Ledger:
    """Get one from `Ledger.read`, or from `Editing` to add to it."""

    def __init__(self, hub: Hub, rehash: bool = False) -> None:
        self.hub, self._index = hub, Index(hub)
        self._index.refresh(rehash)
        self._loaded: dict[str, Order] = {}

    @classmethod
    def read(cls, hub: Hub, rehash: bool = False) -> Ledger:
        """With `rehash`, every file is hashed, even one whose stat says that it is as it was."""
        # Without the lock, a record that is being added could look like damage.
        with chain.lock(hub, chain.LEDGER, to_read=True):
            return cls(hub, rehash)

    @property
    def problems(self) -> list[str]:
        return self._index.problems

    def require_intact(self) -> None:
        chain.require_no(self.problems)

    def find(self, order_id: str) -> Order | None:
        if order_id not in self._loaded and (order := self._index.order(order_id)):
            self._loaded[order_id] = order
        return self._loaded.get(order_id)

    def order(self, order_id: str) -> Order:
        """The order with exactly this id."""
        if order := self.find(order_id):
            return order
        raise UsageError(f"there is no order {order_id[:40]}; bin/hub order list shows them")

    def get(self, typed: str, viewer: Viewer | None = None) -> Order:
        """The order with this id, or with an id that starts so."""
        matches = self._index.ask("SELECT id, folder FROM orders WHERE id = ?", typed)
        if not matches and len(start := f"o-{typed.removeprefix('o-')}") > 4:
            query = "SELECT id, folder FROM orders WHERE id BETWEEN ? AND ?"
            matches = self._index.ask(query, start, f"{start}\U0010ffff")
        if len(found := [name for name, folder in matches if viewer is None or viewer.sees(folder)]) == 1:
            return self.order(found[0])
        self.require_intact()
        problem = "several orders start with" if found else "there is no order"
        raise UsageError(f"{problem} {typed[:40]}; bin/hub order list shows them")

    def waits_for(self, order: Order) -> list[str]:
        """The orders that must land before this one can start, and have not."""
        return [name for name in order.after if not ((found := self.find(name)) and found.state == LANDED)]

    def with_receipts_for(self, commits: list[str]) -> list[Order]:
        """The orders that were handed in at one of the commits, or rebased to one as they landed."""
        query = f"SELECT id FROM orders WHERE sha {AMONG} OR rebased {AMONG} ORDER BY +at"
        return [self.order(name) for (name,) in self._index.ask(query, *[json.dumps(commits)] * 2)]

    def others_among(self, commits: list[str], order: Order, *states: str) -> list[Order]:
        """The other orders of this order's repo that are in these states, at one of the commits."""
        others = (other for other in self.with_receipts_for(commits) if other.id != order.id)
        return [other for other in others if other.state in states and other.repo == order.repo]

    def worked_on_by(self, address: str) -> list[Order]:
        """The orders that are not verified yet, and that this address was the last to work on."""
        query = "SELECT id FROM orders WHERE state IN (?, ?, ?) AND worker = ?"
        return [self.order(name) for (name,) in self._index.ask(query, OPEN, TAKEN, SUBMITTED, address)]

    def under_way_at(self, when: float) -> list[Order]:
        """The orders that were issued by then, and are taken now or have a later record."""
        query = """
            SELECT id FROM orders WHERE at <= ?1
            AND (state = ?2 OR id IN (SELECT order_id FROM records WHERE at >= ?1))"""
        return [self.order(name) for (name,) in self._index.ask(query, when * 1000, TAKEN)]

    def lines(
        self, viewer: Viewer, folder: str | None = None, states: States = UNCLOSED, only_ready: bool = False
    ) -> str:
        """A line for each order, oldest first."""
        return self._joined("line", "\n", viewer, folder, states, only_ready)

    def as_json(
        self, viewer: Viewer, folder: str | None = None, states: States = UNCLOSED, only_ready: bool = False
    ) -> str:
        """A list of the orders' rows, oldest first, in ASCII."""
        return f"[{self._joined('row', ', ', viewer, folder, states, only_ready)}]"

    def rows(self, viewer: Viewer, states: States = UNCLOSED) -> list[Row]:
        rows: list[Row] = json.loads(self.as_json(viewer, states=states))
        return rows

    def records(self, viewer: Viewer, since: float = 0, most: int = -1) -> list[Record]:
        """The last records of every kind, oldest first. An order's or approval's first names its folder."""
        known = self._index.ask("SELECT DISTINCT folder FROM records WHERE folder IS NOT NULL")
        hidden = json.dumps([folder for (folder,) in known if not viewer.sees(folder)])
        query = f"""
            SELECT body FROM records AS this WHERE at >= ? AND NOT EXISTS (
                SELECT 1 FROM records WHERE +folder {AMONG}
                AND (rowid = this.rowid OR order_id = this.order_id OR approval = this.approval)
            ) ORDER BY at DESC, clone DESC, n DESC LIMIT ?"""
        return [json.loads(body) for (body,) in self._index.ask(query, since * 1000, hidden, most)][::-1]

    def of_kinds(self, *kinds: str) -> list[Record]:
        """The records of these kinds that name a folder, oldest first."""
        query = (
            f"SELECT at, body FROM records WHERE folder IS NOT NULL AND json_extract(body, '$.kind') {AMONG}"
        )
        return [json.loads(body) for _, body in sorted(self._index.ask(query, json.dumps(kinds)))]

    def add(self, kind: str, by: str, **fields: object) -> Record:
        """Add a record, and apply it to its order. It is on the disk when this returns."""
        if kind == "verify":
            self._index.refresh(rehash=True)
        self.require_intact()
        if kind in ("take", "receipt") and not by.startswith("terminal-"):
            WORKER.at(self.hub, by).write(Worker(by, self.hub.clone_id()))
        end, latest = self._index.own_end(), self._index.latest
        record = chain.append(self.hub, end, latest, kind, {"by": by, **fields})[0]
        self._index.refresh()
        if events.is_event(event := dict(record)) and event["order"] in self._loaded:
            self._loaded[event["order"]].apply(event)
        if kind in spans.KINDS and (order := self.find(str(record.get("order")))):
            spans.note(self.hub, order)
        return record

    def lanes(self, most: int = -1) -> list[Lane]:
        """The orders that are not closed, by folder and state, with the `most` first rows of each lane."""
        lanes, first = [], "SELECT row FROM orders WHERE folder = ? AND state = ? ORDER BY rank, at LIMIT ?"
        sizes = self._index.ask("SELECT folder, state, count(*) FROM orders GROUP BY 1, 2")
        for folder, state, count in sizes:
            if state in UNCLOSED:
                rows = [json.loads(row) for (row,) in self._index.ask(first, folder, state, most)]
                lanes.append(Lane(folder=folder, state=state, count=count, rows=rows))
        return lanes

    def summarise(self) -> tuple[list[Lane], list[str]]:
        """Keep what hooks and reports need where they can read it without the index, and return it."""
        lanes = self.lanes(listing.IN_A_LANE)
        held = self._index.ask("SELECT worker, id, max(at) FROM orders WHERE state = ? GROUP BY 1", TAKEN)
        held_orders.save(self.hub, {worker: name for worker, name, _ in held})
        open_cache(self.hub, listing.CACHE).put("lanes", self._index.signature, (lanes, self.problems))
        return lanes, self.problems

    def _joined(
        self,
        column: str,
        separator: str,
        viewer: Viewer,
        folder: str | None,
        states: States,
        only_ready: bool,
    ) -> str:
        """One column of the chosen orders. SQLite joins 10,000 of them faster than Python can fetch them."""
        known = self._index.ask("SELECT DISTINCT folder FROM orders")
        hidden = [name for (name,) in known if folder not in (None, name) or not viewer.sees(name)]
        unwanted = {"folder": hidden, "state": [state for state in listing.STATES if state not in states]}
        # With +, SQLite reads the table in its own order, and so need not sort.
        conditions = [f"+{name} NOT {AMONG}" for name, values in unwanted.items() if values]
        wanted = " AND ".join([*conditions, "is_ready" if only_ready else "1"])
        chosen = f"SELECT {column} FROM orders WHERE {wanted} ORDER BY at, id"
        lists = [json.dumps(values) for values in unwanted.values() if values]
        return (
            self._index.ask(f"SELECT group_concat({column}, ?) FROM ({chosen})", separator, *lists)[0][0]
            or ""
        )


class Editing:
    """`with Editing(hub) as ledger`. Keep slow work outside, since every change waits for it."""

    def __init__(self, hub: Hub, rehash: bool = False) -> None:
        self.hub, self.rehash, self.lock = hub, rehash, chain.lock(hub, chain.LEDGER)

    def __enter__(self) -> Ledger:
        self.lock.__enter__()
        try:
            self.ledger = Ledger(self.hub, self.rehash)
            self.ledger.require_intact()
        except BaseException:
            self.lock.__exit__()
            raise
        return self.ledger

    def __exit__(self, *_: object) -> None:
        try:
            self.ledger.summarise()
        finally:
            self.lock.__exit__()
