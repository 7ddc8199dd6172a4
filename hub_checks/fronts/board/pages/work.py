"""Orders by state, and goals."""

from hub_checks.features.orders import abandoning, goals, listing
from hub_checks.features.orders.ledger import Ledger

from ..visit import Visit


def values(visit: Visit) -> dict[str, object]:
    abandoning.release_abandoned(visit.hub)
    ledger = Ledger.read(visit.hub)
    # The newest come first, after those that are held up.
    rows = ledger.rows(visit.viewer, states=listing.STATES)[::-1]
    rows.sort(key=lambda row: not listing.need(row)[0])
    found, damage = goals.visible(visit.hub, visit.caller)
    return {
        "orders": {name: [row for row in rows if row["state"] == name] for name in listing.STATES},
        "need": listing.need,
        "closed": listing.CLOSED,
        "goals": sorted(found, key=lambda goal: goals.STATES.index(goal.state)),
        "problems": ledger.problems + damage,
        "whole": visit.field("all"),
    }
