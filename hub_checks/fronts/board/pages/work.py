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
    queue = to_land(rows)
    words, folder = visit.field("find").casefold().split(), visit.field("folder")
    rows = [row for row in rows if folder in ("", row["folder"]) and _has_all(row, words)]
    found, damage = goals.visible(visit.hub, visit.caller)
    return {
        "orders": {name: [row for row in rows if row["state"] == name] for name in listing.STATES},
        "need": listing.need,
        "closed": listing.CLOSED,
        "goals": sorted(
            (goal for goal in found if folder in ("", goal.folder)),
            key=lambda goal: goals.STATES.index(goal.state),
        ),
        "queue": queue,
        "folders": visit.viewer.list_folders(),
        "problems": ledger.problems + damage,
        "whole": visit.field("all"),
    }


def to_land(rows: list[listing.Row]) -> list[tuple[str, str]]:
    """The id and commit of each verified order, which is what the button that lands them stands for."""
    return sorted((row["id"], row["commit"]) for row in rows if row["state"] == listing.VERIFIED)


def _has_all(row: listing.Row, words: list[str]) -> bool:
    return all(
        word in f"{row['id']} {row['title']} {row['holder']} {row['state']}".casefold() for word in words
    )
