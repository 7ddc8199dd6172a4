"""When each session of this clone worked on which order. An order's cost is what was spent in those times."""

from hub_checks.base.hub import Hub
from hub_checks.base.records.orders import SPANS, Span

from .listing import SUBMITTED, TAKEN
from .order import Order

# The records that can begin or end a span.
KINDS = ("take", "receipt", "verify", "waive", "release", "drop", "land", "pull_request")


def note(hub: Hub, order: Order) -> None:
    """Begin or end spans for the order's last record. The caller holds the ledger's lock."""
    last = order.history[-1]
    now = last["at"] / 1000
    # After a failed check the order is open again, and its worker goes on.
    goes_on = order.state in (TAKEN, SUBMITTED) or bool(order.trouble() and not order.is_abandoned)
    for address in {event["by"] for event in order.history if event["kind"] == "take"}:
        stored, is_working = SPANS.at(hub, address.replace("/", "-")), goes_on and address == order.worker
        spans = stored.read() or []
        running = [span for span in spans if span.order == order.id and not span.end]
        if running and not is_working:
            running[0].end = now
            stored.write(spans)
        elif is_working and not running and last["kind"] == "take" and not address.startswith("terminal-"):
            stored.write([*spans, Span(order.id, _start(order, spans, now))])


def _start(order: Order, earlier: list[Span], now: float) -> float:
    """A session that issued an order may take it only when it is done, so its work counts from the issue."""
    if order.issue["by"] != order.worker or order.takes > 1:
        return now
    return max([order.issue["at"] / 1000, *(span.end or now for span in earlier)])
