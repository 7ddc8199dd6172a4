"""Writing down this clone's tokens and dollars, for the months in which they have changed."""

import sqlite3
import zlib
from collections import defaultdict

from hub_checks.base.hub import Hub
from hub_checks.base.records.totals import TOKEN_MONTHS

from . import clone_files, report, synced, totals, uses
from .prices import Prices

MONTH = "strftime('%Y-%m', at, 'unixepoch')"
SUMS = ", ".join(f"total({name})" for name in totals.COUNTS.split(", "))
DIGESTS = (
    f"SELECT {MONTH}, count(*), {SUMS}, group_concat(order_id || team, '') FROM quarters GROUP BY 1",
    f"SELECT {MONTH}, * FROM unread",
)
IN_MONTH = "at >= strftime('%s', ?1) + 0 AND at < strftime('%s', ?1, '+1 month') + 0"


def publish(hub: Hub) -> None:
    """Bring this clone's files of tokens up to date. Raises UnknownError if they cannot be counted."""
    report.of_days(hub, "9999-01-01")  # Counts what is new.
    prices = Prices(hub)
    with TOKEN_MONTHS.at(hub).edit() as written:
        with totals.opened(hub) as database:
            digests = _digests(database)
            changed = {
                month: uses.select(database, prices, IN_MONTH, f"{month}-01")
                for month in {*digests, *clone_files.months(hub)}
                if written.get(month) != _signature(hub, month, digests[month], prices)
            }
        for month, own in changed.items():
            synced.write(hub, month, own)
            written[month] = _signature(hub, month, digests[month], prices)


def _digests(database: sqlite3.Connection) -> dict[str, list[object]]:
    digests: dict[str, list[object]] = defaultdict(list)
    for query in DIGESTS:
        for month, *values in database.execute(query):
            digests[month] += values
    return digests


def _signature(hub: Hub, month: str, digest: list[object], prices: Prices) -> int:
    """Changes with the month's counts, with the prices, and when one of its files is edited or lost."""
    own_files = synced.TOKENS.checksum(hub, month)
    return zlib.crc32(repr([digest, prices.own, prices.libraries, own_files]).encode())
