"""Orders by state, and goals."""

from hub_checks.features.orders import goals, listing, queries

from ..visit import Visit


def values(visit: Visit) -> dict[str, object]:
    rows, problems = queries.select(visit.hub, visit.viewer, None, None, only_ready=False, with_closed=True)
    found, damage = goals.visible(visit.hub, visit.caller)
    return {
        "orders": {name: [row for row in rows[::-1] if row["state"] == name] for name in listing.STATES},
        "closed": listing.CLOSED,
        "goals": sorted(found, key=lambda goal: goals.STATES.index(goal.state)),
        "problems": problems + damage,
        "whole": visit.field("all"),
    }
