"""A landing whose checks have passed, from just before its branch moves until it is on the ledger."""

from ..schema import Struct
from ..store import Record


class Landing(Struct):
    # The `at` of the order's receipt.
    receipt: int
    # What a rebase made of the order's commit; empty if there was none.
    rebased: str
    # The branch's tip before and after.
    was: str
    to: str
    # The orders that move together, and how many events each had when its checks passed.
    batch: dict[str, int]


LANDING = Record("landings/*.json", Landing, durable=True)
