"""The budgets that hold in this clone, whatever hub.yml has come to say."""

from ..schema import Struct
from ..store import REFUSED, Record


class Limits(Struct):
    # By kind: team, order, night or month.
    dollars: dict[str, float] = {}
    # The `prices` of hub.yml, since a lower price is a higher limit.
    prices: dict[str, dict[str, float | None]] = {}


LIMITS = Record("budgets.json", Limits, REFUSED, "the budgets that hold", lock="budgets", durable=True)
# What the owner has been notified of.
ANNOUNCED = Record("budgets-announced.json", list[str], lock="budgets-announced")
