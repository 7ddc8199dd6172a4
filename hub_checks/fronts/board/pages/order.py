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
    last_event = order.history[-1]["at"]
    try:
        lines, why_none = _work(hub.root, order.id, last_event), ""
    except HubError as error:
        lines, why_none = [], str(error)
    return {
        "order": order,
        "verdict": display.verdict(hub, order) if order.verdict else "",
        "result": display.result_of_last_run(order) if order.verdict else "",
        "output": _output(hub.root, order.id, last_event) if order.verdict else "",
        "lines": lines,
        "why_no_diff": why_none,
        "history": [display.record_line(record).removeprefix("- ") for record in order.history],
        "is_closed": order.state in listing.CLOSED,
    }


@functools.lru_cache(maxsize=20)
def _work(root: str, order_id: str, last_event: int) -> list[diffs.Line]:
    """Its diff, which holds until its next event. A missing one is an error, so that it is not kept."""
    hub = Hub(root)
    order = Ledger.read(hub).order(order_id)
    commits = diffs.of_order(hub, order)
    if order.commit and not commits:
        raise HubError("This clone's checkout has no commit of it.")
    return diffs.of_commits(commits) if commits else []


@functools.lru_cache(maxsize=20)
def _output(root: str, order_id: str, last_event: int) -> str:
    hub = Hub(root)
    return display.output(hub, Ledger.read(hub).order(order_id))
