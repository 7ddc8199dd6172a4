"""The step of `sync` that loads the price list, and so is left out while there is nothing new to count."""

from hub_checks.base.hub import Hub
from hub_checks.flows import totals


def publish(hub: Hub) -> None:
    totals.publish(hub)
