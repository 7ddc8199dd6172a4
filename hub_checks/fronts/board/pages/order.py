"""One order and its history."""

from hub_checks.features.orders import display
from hub_checks.features.orders.ledger import Ledger

from ..visit import Visit


def values(visit: Visit) -> dict[str, object]:
    order = Ledger.read(visit.hub).get(visit.field("id"), visit.viewer)
    return {
        "order": order,
        "verdict": display.verdict(visit.hub, order) if order.verdict else "",
        "result": display.result_of_last_run(order) if order.verdict else "",
        "history": [display.record_line(record).removeprefix("- ") for record in order.history],
        "next_step": display.brief(order),
    }
