"""The order that each session has taken, copied from the ledger so that reports can name it."""

import contextlib

from hub_checks.base import files
from hub_checks.base.hub import Hub


def load(hub: Hub) -> dict[str, str]:
    """Each holder's address, with its order's id."""
    return {address: str(order) for address, order in files.read_record(_path(hub)).items()}


def save(hub: Hub, orders: dict[str, str]) -> None:
    if orders != load(hub):
        # A read-only hub sends no report either.
        with contextlib.suppress(OSError):
            files.write_record(_path(hub), orders)


def _path(hub: Hub) -> str:
    return hub.records("peers", "orders.json")
