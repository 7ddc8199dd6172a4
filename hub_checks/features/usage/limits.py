"""The limits in force. An edit of hub.yml sets or lowers one at once. All else waits for the owner."""

from hub_checks.base import config, files
from hub_checks.base.hub import Hub
from hub_checks.base.records.budgets import LIMITS, Limits

KINDS = TEAM, ORDER, NIGHT, MONTH = "team", "order", "night", "month"


def are_set(hub: Hub) -> bool:
    return bool(wanted(hub).dollars or files.signature(LIMITS.at(hub).path))


def wanted(hub: Hub) -> Limits:
    """What hub.yml asks for."""
    if (values := config.load(hub).values) is None:
        return Limits()
    dollars = {kind: limit for kind in KINDS if (limit := getattr(values.budgets, kind)) is not None}
    # The loaded settings hold plain dicts in place of the schema's classes.
    return Limits(dollars, values.prices)  # type: ignore[arg-type]


def in_force(hub: Hub) -> Limits:
    """The limits and prices that hold. Raises UnknownError if their record is damaged."""
    stored, asked = LIMITS.at(hub), wanted(hub)
    held = stored.read()
    if (tightened := _tightened(held, asked)) != held and tightened.dollars:
        with stored.lock():
            stored.write(tightened := _tightened(stored.read(), asked))
    return tightened


def waiting(hub: Hub) -> Limits | None:
    """What hub.yml asks for, if that needs the owner's word."""
    return wanted(hub) if in_force(hub) != wanted(hub) and not config.load(hub).error else None


def mark_of_waiting(hub: Hub) -> str:
    """Names what waits. The same wish gets a new name once other limits have been in force."""
    return f"raise {files.signature(LIMITS.at(hub).path)} {wanted(hub)}"


def loosen(hub: Hub, allowed: Limits) -> None:
    """Put these in force. Only for a caller that has passed the owner check."""
    with (stored := LIMITS.at(hub)).lock():
        if allowed.dollars:
            stored.write(allowed)
        else:
            stored.remove()


def _tightened(held: Limits | None, asked: Limits) -> Limits:
    if held is None:
        return asked
    lower = {
        kind: limit for kind, limit in asked.dollars.items() if limit < held.dollars.get(kind, limit + 1)
    }
    return Limits(held.dollars | lower, held.prices)
