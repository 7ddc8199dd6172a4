"""Which of this clone's sessions have worked on an order."""

from ..schema import Struct, Timestamp
from ..store import REPORTED, Record


class Worker(Struct):
    """A session that took an order or gave a receipt. For any other, a hook need not look at the ledger."""

    address: str
    # A copied folder brings the original's records with it.
    clone: str
    # The orders that were released when it ended. It gets them back if it is resumed.
    released: list[str] = []


class Span(Struct):
    """A time in which a session worked on an order. It has no end while that goes on."""

    order: str
    start: Timestamp
    end: Timestamp = 0


WORKER = Record("workers/*.json", Worker)
# By address, in the order of their starts.
SPANS = Record("order-spans/*.json", list[Span], REPORTED, "the orders that a session's cost belongs to")
