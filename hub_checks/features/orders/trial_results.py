"""What the trial of an order's checks at its base found on this clone."""

import os

from hub_checks.base.hub import Hub
from hub_checks.base.schema import Struct
from hub_checks.base.store import Record, Stored

from .order import Order


class Trial(Struct):
    # Of the terms that were tried.
    revision: int
    lines: list[str]


TRIAL = Record("", Trial)


def lines(hub: Hub, order: Order) -> list[str]:
    """What there is to say about the present terms; nothing while their trial has not ended."""
    trial = stored(hub, order).read()
    return trial.lines if trial and trial.revision == order.revision else []


def stored(hub: Hub, order: Order) -> Stored[Trial]:
    return TRIAL.at_path(hub.local("cache", "trials", f"{os.path.basename(order.id)}.json"))
