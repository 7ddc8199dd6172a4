"""`usage --budgets`: how much of each budget is spent."""

import argparse

from hub_checks.adapters.hosts import caller, markers
from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.features.usage import budgets, limits, report, warning
from hub_checks.features.usage.budgets import Budget

from .output import show

NONE_SET = (
    "No budget is set. `budgets` in hub.yml takes a limit in dollars for a team, order, night or month."
)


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
    warning.review(hub, asks_again=not markers.is_agent_session())
    return budgets.visible(caller.of_command(hub).viewer)


def _as_text(hub: Hub, found: list[Budget]) -> str:
    lines = [f"T{budget.in_words()[1:]}." for budget in found]
    lines += warning.waiting_raise(hub)
    return "\n".join(lines) or "No team or order has spent anything of its budget lately."
