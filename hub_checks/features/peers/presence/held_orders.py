"""The order that each session has taken, copied from the ledger so that reports can name it."""

import contextlib

from hub_checks.base.hub import Hub
from hub_checks.base.records.claims import HELD_ORDERS


def load(hub: Hub) -> dict[str, str]:
    """Each holder's address, with its order's id."""
    return HELD_ORDERS.at(hub).read_or_empty()


def save(hub: Hub, orders: dict[str, str]) -> None:
    if orders != load(hub):
        # A read-only hub sends no report either.
        with contextlib.suppress(OSError):
            HELD_ORDERS.at(hub).write(orders)
