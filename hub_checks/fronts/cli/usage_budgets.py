"""`usage --budgets`: how much of each budget is spent."""

import argparse
import time

from hub_checks.adapters.hosts import caller, markers
from hub_checks.base import config
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.features.usage import budgets, limits, report, totals, warning
from hub_checks.features.usage.budgets import Budget
from hub_checks.features.usage.prices import Prices

from .output import show

NONE_SET = (
    "No budget is set. `budgets` in hub.yml takes a limit in dollars for a team, order, night or month."
)
LISTED_DAYS = 7


def run(hub: Hub, args: argparse.Namespace) -> int:
    config.require(hub)
    report.update(hub)
    found = _visible(hub)
    data = [{**budget._asdict(), "state": budget.state} for budget in found]
    show(args, data, _as_text(hub, found) if limits.are_set(hub) else NONE_SET)
    return 3 if any(budget.unknown for budget in found) else 0


def text(hub: Hub) -> str:
    """The same as an ending for the table of tokens. Empty without a budget."""
    return f"\n\n{_as_text(hub, _visible(hub))}" if limits.are_set(hub) else ""


def _visible(hub: Hub) -> list[Budget]:
    """This night's and month's, and those of the last days' teams and orders."""
    warning.review(hub, asks_again=not markers.is_agent_session())
    viewer = caller.of_command(hub).viewer
    with totals.opened(hub) as database:
        found = budgets.every(database, Prices(hub), time.time() - LISTED_DAYS * DAY)
    return [budget for budget in found if budget.folder is None or viewer.sees(budget.folder)]


def _as_text(hub: Hub, found: list[Budget]) -> str:
    lines = [f"T{budget.in_words()[1:]}." for budget in found]
    lines += warning.waiting_raise(hub)
    return "\n".join(lines) or "No team or order has spent anything of its budget lately."
