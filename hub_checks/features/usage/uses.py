"""Reading what this clone has used, with its cost."""

import sqlite3

from hub_checks.scanner.cached import masked_all

from . import totals
from .prices import Prices
from .totals import Use

NO_MODEL = "no model was recorded"
_SINGLY = f"(SELECT moment AS at, {totals.PLACE}, {totals.COUNTS} FROM requests)"


def select(
    database: sqlite3.Connection, prices: Prices, where: str, *values: object, is_exact: bool = False
) -> list[Use]:
    """The uses that meet an SQL condition. With `is_exact`, each request of the last 60 days by itself."""
    table = _SINGLY if is_exact else "quarters"
    rows = database.execute(f"SELECT * FROM {table} WHERE {where} AND input + cached + output > 0", values)
    found = []
    for at, day, folder, order, team, model, host, session, _, band, is_fast, *counts in rows:
        cost = prices.cost(model, at, band, is_fast, counts)
        found.append(
            Use(
                int(at), day, folder, order, team, model, host, session, counts[0], counts[1], counts[2], cost
            )
        )
    # A model's name comes from a transcript, and goes to other clones.
    models = sorted({use.model for use in found})
    shown = dict(zip(models, masked_all(prices.hub, models), strict=True))
    found = [
        use if use.cost_usd is not None and shown[use.model] == use.model else _named(use, shown[use.model])
        for use in found
    ]
    query = f"SELECT at, day, folder, order_id, team, '', host, session, cause FROM unread WHERE {where}"
    for at, *place, cause in database.execute(query, values):
        found.append(Use(int(at) // totals.QUARTER * totals.QUARTER, *place)._replace(unknown=cause))
    return found


def _named(use: Use, model: str) -> Use:
    return use._replace(model=model, unknown=_why_unpriced(model) if use.cost_usd is None else None)


def cost(database: sqlite3.Connection, prices: Prices, where: str, *values: object) -> tuple[float, set[str]]:
    """The dollars of the tokens that meet an SQL condition, and why some have no price. It suits a hook."""
    sums = ", ".join(f"sum({name})" for name in totals.COUNTS.split(", "))
    query = f"SELECT model, at, band, is_fast, {sums} FROM quarters WHERE {where} GROUP BY at, 1, 3, 4"
    total, unpriced = 0.0, set()
    for model, at, band, is_fast, *counts in database.execute(query, values):
        if (dollars := prices.cost(model, at, band, is_fast, counts)) is not None:
            total += dollars
        elif any(counts):
            unpriced.add(model)
    return total, set(map(_why_unpriced, masked_all(prices.hub, sorted(unpriced))))


def unread(database: sqlite3.Connection, where: str, *values: object) -> set[str]:
    """Why the tokens of some sessions that meet an SQL condition are unknown."""
    return {cause for (cause,) in database.execute(f"SELECT cause FROM unread WHERE {where}", values)}


def _why_unpriced(model: str) -> str:
    return f"no price for {model}" if model else NO_MODEL
