"""Listing orders."""

from hub_checks.base.text import first
from hub_checks.features.orders import abandoning
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.orders.listing import STATES, UNCLOSED

from .call import Call, Result


def list_orders(
    call: Call,
    *,
    folder: str = "",
    state: str = "",
    only_ready: bool = False,
    with_closed: bool = False,
    as_json: bool = False,
) -> Result:
    """A line for each order, oldest first. With `as_json` the text is their rows, as the index has them."""
    abandoning.release_abandoned(call.hub)
    ledger = Ledger.read(call.hub)
    states = (state,) if state else STATES if with_closed else UNCLOSED
    chosen = call.folder(folder) if folder else None
    text = (ledger.as_json if as_json else ledger.lines)(call.viewer, chosen, states, only_ready)
    return _with_caveat(text or "No orders.", ledger)


def nearest_orders(call: Call, *, only_ready: bool, most: int) -> Result:
    """The first orders that are not closed, starting with those of the caller's folder."""
    abandoning.release_abandoned(call.hub)
    ledger = Ledger.read(call.hub)
    lines = ledger.lines(call.viewer, only_ready=only_ready).splitlines()
    if call.caller.folder and len(lines) > 1:
        own = ledger.lines(call.viewer, call.caller.folder, only_ready=only_ready).splitlines()
        lines = list(dict.fromkeys([*own, *lines]))
    return _with_caveat("\n".join(first(lines, most)) or "No orders.", ledger)


def _with_caveat(text: str, ledger: Ledger) -> Result:
    result = Result(text)
    if ledger.problems:
        result.caveat, result.exit_code = f"this list may be wrong, because {ledger.problems[0]}", 1
    return result
