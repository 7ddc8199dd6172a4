"""What a session is told about its own orders when it stops, and when it is resumed."""

from hub_checks.base import processes
from hub_checks.base.hub import Hub
from hub_checks.base.records.orders import WORKER
from hub_checks.model.sessions.registry import Session

from .ledger import Ledger
from .listing import CLOSED, REFUSED, SUBMITTED, TAKEN
from .order import Order

MOST = 3
TITLE_CHARACTERS = 80


def at_stop(hub: Hub, session: Session) -> str:
    """Why the agent must go on. Each attempt at an order is raised once."""
    command, requests = f"{hub.command('hub')} order", list[str]()
    for order in Ledger.read(hub).worked_on_by(session.address):
        key = f"{order.id} {order.worked}"
        # A team's orchestrator verifies, and an unknown verdict is for the owner.
        is_handed_in = order.state == SUBMITTED and (session.has_seat or bool(order.verdict))
        if is_handed_in or key in session.asked or len(requests) == MOST:
            continue
        session.asked.append(key)
        name = f"Order {order.id} ({order.marked_title(TITLE_CHARACTERS)})"
        if order.state == SUBMITTED:
            requests.append(f"{name} is not verified yet. Run: {command} verify {order.id}")
            continue
        what = "was refused; `order show` says why" if order.trouble() == REFUSED else "is not finished"
        requests.append(
            f"{name} {what}. Commit the work, then run: {command} done {order.id}\n"
            f"If you cannot finish it, say why and give it back: {command} release {order.id}"
        )
    return "\n".join(requests)


def at_start(hub: Hub, session: Session) -> tuple[str, ...]:
    """Tell a resumed session of the orders that were released when it ended, and take them back."""
    worker = WORKER.at(hub, session.address).read()
    if not worker or not worker.released:
        return ()
    processes.in_background(hub.root, "finish")
    ledger = Ledger.read(hub)
    orders = filter(None, map(ledger.find, worker.released[:MOST]))
    return tuple(_news(hub, order, session) for order in orders)


def _news(hub: Hub, order: Order, session: Session) -> str:
    name = f"Your order {order.id} ({order.marked_title(TITLE_CHARACTERS)})"
    if order.worker == session.address and order.state not in CLOSED:
        return (
            f"{name} is still yours. When its work is committed: {hub.command('hub')} order done {order.id}"
        )
    holder = f" by {order.holder}" if order.state == TAKEN else ""
    return f"{name} was released when this session ended, and is now {order.state}{holder}."
