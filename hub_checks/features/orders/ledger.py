"""Reading orders from the ledger, and adding to it. No edit of an order's own file can change its state."""

from __future__ import annotations

from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.model import chain
from hub_checks.model.notes.privacy import Viewer

from . import events, listing
from .listing import LANDED
from .order import Order


class Ledger:
    def __init__(self, hub: Hub) -> None:
        self.hub, self.signature = hub, listing.signature(hub)
        self.log = chain.Log(hub, chain.LEDGER)
        self.problems = self.log.problems
        self.orders: dict[str, Order] = {}
        for record in self.log.records:
            self._apply(record)

    @classmethod
    def read(cls, hub: Hub) -> Ledger:
        """Read it under the lock, or a record that is being added could look like damage."""
        with chain.lock(hub, chain.LEDGER, to_read=True):
            return cls(hub)

    def require_intact(self) -> None:
        self.log.require_intact()

    def find(self, order_id: str) -> Order | None:
        return self.orders.get(order_id)

    def order(self, order_id: str) -> Order:
        """The order with exactly this id."""
        return self.orders[order_id]

    def get(self, typed: str, viewer: Viewer | None = None) -> Order:
        """The order with this id, or with an id that starts so."""
        matches = [self.orders[typed]] if typed in self.orders else self._starting(typed)
        if len(found := [order for order in matches if viewer is None or viewer.sees(order.folder)]) == 1:
            return found[0]
        self.require_intact()
        problem = "several orders start with" if found else "there is no order"
        raise UsageError(f"{problem} {typed[:40]}; bin/hub order list shows them")

    def landed_among(self, commits: list[str], order: Order) -> list[str]:
        """Those of the commits that other orders landed in this order's repo."""
        others = (other for other in self.orders.values() if other.id != order.id)
        landed = {other.commit for other in others if other.state == LANDED and other.repo == order.repo}
        return [commit for commit in commits if commit in landed]

    def add(self, kind: str, by: str, **fields: object) -> chain.Record:
        record = self.log.append(kind, by=by, **fields)
        self._apply(record)
        self.signature = listing.signature(self.hub)
        return record

    def _starting(self, typed: str) -> list[Order]:
        start = f"o-{typed.removeprefix('o-')}"
        return [order for order in self.orders.values() if len(start) > 4 and order.id.startswith(start)]

    def _apply(self, record: object) -> None:
        if not events.is_event(record):
            return
        if order := self.orders.get(record["order"]):
            order.apply(record)
        elif events.is_issue(record):
            self.orders[record["order"]] = Order(record)


class Editing:
    """`with Editing(hub) as ledger`. Keep slow work outside, since every change waits for it."""

    def __init__(self, hub: Hub) -> None:
        self.hub, self.lock = hub, chain.lock(hub, chain.LEDGER)

    def __enter__(self) -> Ledger:
        self.lock.__enter__()
        try:
            self.ledger = Ledger(self.hub)
            self.ledger.require_intact()
        except BaseException:
            self.lock.__exit__()
            raise
        return self.ledger

    def __exit__(self, *_: object) -> None:
        self.lock.__exit__()
        listing.remember(self.hub, self.ledger)
