"""What the synced totals add to this clone's own counts, kept so that a hook reads no CSV file."""

import os
import sqlite3
import zlib

from hub_checks.base import files, venv
from hub_checks.base.cache import open_cache

from . import totals, uses
from .limits import MONTH, ORDER, TEAM
from .prices import Prices

# By a budget's kind and name: the dollars, and why there may be more.
Added = dict[tuple[str, str], tuple[float, list[str]]]


def by_month(database: sqlite3.Connection, prices: Prices) -> list[Added]:
    """What other clones have spent, and what this one did before it lost its counts."""
    hub, found = prices.hub, []
    cache = open_cache(hub, "spent-elsewhere")
    own = (prices.own, prices.libraries, os.stat(hub.records(totals.FILE)).st_ino)
    names = files.list_names(directory := hub.path(totals.SYNCED))
    for month in (name for name in names if name.replace("-", "").isdecimal()):
        # Git and the hub both replace a file, which changes its folder.
        signature = zlib.crc32(repr((own, files.signature(f"{directory}/{month}"))).encode())
        if (added := cache.get(month, signature)) is None:
            added = cache.put(month, signature, _added(database, prices, month))
        found.append(added)
    return found


def _added(database: sqlite3.Connection, prices: Prices, month: str) -> Added:
    venv.load(prices.hub)
    synced = __import__(f"{__package__}.synced", fromlist=["of_month"])
    where = "at >= 0 + strftime('%s', ?1 || '-01') AND at < 0 + strftime('%s', ?1 || '-01', '+1 month')"
    own = uses.select(database, prices, where, month)
    added: Added = {}
    for sign, found in ((1, synced.of_month(prices.hub, own, month)), (-1, own)):
        for use in found:
            for budget in ((MONTH, use.day[:7]), (ORDER, use.order), (TEAM, use.team)):
                dollars, causes = added.get(budget, (0.0, []))
                if use.unknown:
                    # This clone's own causes are read afresh, since they may pass.
                    causes = sorted({*causes, use.unknown} if sign > 0 else {*causes} - {use.unknown})
                added[budget] = dollars + sign * (use.cost_usd or 0), causes
    return {budget: rest for budget, rest in added.items() if abs(rest[0]) > 1e-4 or rest[1]}
