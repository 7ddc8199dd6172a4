"""Showing one order, and the result that every operation on an order gives."""

from hub_checks.features.orders import abandoning, display
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.order import Order

from .call import Call, Result


class OrderResult(Result):
    """An order's state and next step, unless there is more to say."""

    def __init__(self, order: Order, *lines: str) -> None:
        super().__init__("\n".join(filter(None, lines)) or display.brief(order))
        self.data: display.OrderData = display.data(order)


def show(call: Call, id: str) -> OrderResult:
    abandoning.release_abandoned(call.hub)
    order = Ledger.read(call.hub).get(id, call.viewer)
    return OrderResult(order, display.whole(call.hub, order))
