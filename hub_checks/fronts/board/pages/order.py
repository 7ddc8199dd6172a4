"""One order: its evidence, its work and its history."""

import functools

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.orders import display, listing
from hub_checks.features.orders.ledger import Ledger

from .. import diffs
from ..visit import Visit


def values(visit: Visit) -> dict[str, object]:
    hub = visit.hub
    order = Ledger.read(hub).get(visit.field("id"), visit.viewer)
    try:
        lines, output = _work(hub.root, order.id, order.history[-1]["at"])
        why_none = "" if lines or not order.commit else "This clone's checkout has no commit of it."
    except HubError as error:
        lines, output, why_none = [], "", str(error)
    return {
        "order": order,
        "verdict": display.verdict(hub, order) if order.verdict else "",
        "result": display.result_of_last_run(order) if order.verdict else "",
        "output": output,
        "lines": lines,
        "why_no_diff": why_none,
        "history": [display.record_line(record).removeprefix("- ") for record in order.history],
        "is_closed": order.state in listing.CLOSED,
    }


@functools.lru_cache(maxsize=20)
def _work(root: str, order_id: str, last_event: int) -> tuple[list[diffs.Line], str]:
    """Its diff, and what its checks printed. Both hold until its next event."""
    hub = Hub(root)
    order = Ledger.read(hub).order(order_id)
    commits = diffs.of_order(hub, order)
    return diffs.of_commits(commits) if commits else [], display.output(hub, order) if order.verdict else ""
