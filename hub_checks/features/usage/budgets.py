"""How much of each budget is spent."""

import sqlite3
import time
from typing import NamedTuple

from hub_checks.adapters import hosts
from hub_checks.base.clock import DAY
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.model.notes.privacy import Viewer

from . import counting, elsewhere, limits, totals, uses
from .limits import MONTH, NIGHT, ORDER, TEAM
from .prices import Prices
from .rows import dollars

WARNING_SHARE = 0.8
NOON, LISTED_DAYS = 12, 7
WITHIN, NEAR, REACHED = "within", "near", "reached"
# The uses that count against each kind, given the budget's name. A month begins up to a day apart on Earth.
COUNTED = {
    TEAM: "team = ?1 AND team != ''",
    ORDER: "order_id = ?1 AND order_id != ''",
    NIGHT: "is_unattended AND at >= 0 + strftime('%s', ?1 || ' 12:00', 'utc')",
    MONTH: f"at >= strftime('%s', ?1 || '-01') - {DAY} AND day BETWEEN ?1 AND ?1 || '-31'",
}
NEXT_STEP = "the owner can change `budgets` or `prices` in hub.yml, and then run bin/hub usage --budgets"
TITLES = {TEAM: "team {}", ORDER: "order {}", NIGHT: "the night of {}", MONTH: "the month {}"}


class Budget(NamedTuple):
    """One team's, order's, night's or month's. With `unknown`, more is spent than `spent_usd`."""

    kind: str
    name: str
    limit_usd: float
    spent_usd: float
    unknown: str | None = None
    folder: str | None = None

    @property
    def state(self) -> str:
        if self.spent_usd >= self.limit_usd:
            return REACHED
        return NEAR if self.spent_usd >= round(WARNING_SHARE * self.limit_usd, 6) else WITHIN

    @property
    def is_noteworthy(self) -> bool:
        return self.state != WITHIN or bool(self.unknown)

    @property
    def mark(self) -> str:
        """The same for as long as there is nothing new to tell of it."""
        return f"{self.kind} {self.name} {self.limit_usd} {self.state} {self.unknown or ''}"

    def in_words(self) -> str:
        spent = f"{'at least ' if self.unknown else ''}{dollars(self.spent_usd)} of {dollars(self.limit_usd)}"
        verb = "is used up:" if self.state == REACHED else "stands at"
        rest = f" (the rest is unknown: {self.unknown})" if self.unknown else ""
        return f"the budget for {TITLES[self.kind].format(self.name)} {verb} {spent}{rest}"


def of_work(
    database: sqlite3.Connection, prices: Prices, team: str, order: str, is_unattended: bool
) -> list[Budget]:
    """The budgets that such work is paid from now."""
    names = {TEAM: team, ORDER: order, NIGHT: this_night() if is_unattended else "", MONTH: this_month()}
    held = prices.limits.dollars
    return _budgets(database, prices, [(kind, name) for kind, name in names.items() if name and kind in held])


def every(database: sqlite3.Connection, prices: Prices, since: float) -> list[Budget]:
    """This night's and month's, and those of the teams and orders that have spent anything since then."""
    found = of_work(database, prices, "", "", is_unattended=True)
    for kind, column in ((TEAM, "team"), (ORDER, "order_id")):
        if kind in prices.limits.dollars:
            lately = " UNION ".join(
                f"SELECT {column} AS name, folder FROM {table} WHERE at >= ?1"
                for table in ("quarters", "unread")
            )
            query = f"SELECT name, max(folder) FROM ({lately}) WHERE name != '' GROUP BY 1"
            folders = dict(database.execute(query, [since]))
            named = _budgets(database, prices, [(kind, name) for name in folders])
            found += [budget._replace(folder=folders[budget.name]) for budget in named]
    return found


def visible(viewer: Viewer) -> list[Budget]:
    """This night's and month's, and those of the last days' teams and orders that the viewer is shown."""
    with totals.opened(viewer.hub) as database:
        found = every(database, Prices(viewer.hub), time.time() - LISTED_DAYS * DAY)
    return [budget for budget in found if budget.folder is None or viewer.sees(budget.folder)]


def require_room(hub: Hub, host: str, team: str) -> None:
    """Refuse to start a team's agent that a budget has no room for, or cannot count."""
    if not limits.are_set(hub):
        return
    with totals.opened(hub) as database:
        found = of_work(database, Prices(hub), team, "", is_unattended=True)
    if reason := why_stop(found, "" if hosts.named(host).has_reader else counting.NO_READER):
        raise HubError(f"nothing is started unattended, since {reason}", next_step=NEXT_STEP)


def why_stop(found: list[Budget], why_uncounted: str) -> str:
    if reached := [budget for budget in found if budget.state == REACHED]:
        return reached[0].in_words()
    return f"its cost is unknown under a budget: {why_uncounted}" if found and why_uncounted else ""


def this_night() -> str:
    """The day of the last noon."""
    now = time.localtime()
    day = now.tm_mday - (now.tm_hour < NOON)
    return totals.day_of(time.mktime((now.tm_year, now.tm_mon, day, NOON, 0, 0, 0, 0, -1)))


def this_month() -> str:
    return time.strftime("%Y-%m")


def _budgets(database: sqlite3.Connection, prices: Prices, named: list[tuple[str, str]]) -> list[Budget]:
    # A night is this clone's own.
    months = elsewhere.by_month(database, prices) if any(kind != NIGHT for kind, _ in named) else []
    found = []
    for kind, name in named:
        spent, causes = uses.cost(database, prices, COUNTED[kind], name)
        causes |= uses.unread(database, COUNTED[kind], name)
        for added, more_causes in (month[kind, name] for month in months if (kind, name) in month):
            spent += added
            causes.update(more_causes)
        unknown = "; ".join(sorted(causes)) or None
        found.append(Budget(kind, name, prices.limits.dollars[kind], round(spent, 6), unknown))
    return found
