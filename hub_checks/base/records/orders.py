"""Which of this clone's sessions have worked on an order."""

from ..schema import Struct
from ..store import Record


class Worker(Struct):
    """A session that took an order or gave a receipt. For any other, a hook need not look at the ledger."""

    address: str
    # A copied folder brings the original's records with it.
    clone: str
    # The orders that were released when it ended. It gets them back if it is resumed.
    released: list[str] = []


WORKER = Record("workers/*.json", Worker)
