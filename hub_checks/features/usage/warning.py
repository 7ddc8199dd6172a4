"""Telling the owner of budgets that are nearly or wholly spent, and of an edit that waits for their word."""

import time

from hub_checks.adapters.notify import notifier
from hub_checks.base import config, schema
from hub_checks.base.clock import DAY
from hub_checks.base.errors import UnknownError, explain
from hub_checks.base.hub import Hub
from hub_checks.base.records.budgets import ANNOUNCED
from hub_checks.model import alerts, approvals
from hub_checks.model.approvals import Approval
from hub_checks.model.notes import folders

from . import budgets, limits, totals
from .budgets import REACHED, Budget
from .prices import Prices

ALERT, RAISE = "budgets", "budget-raise"
# The kind of approval that `raising` carries out, and who asks for it.
APPROVAL, ASKER = "budget", "an edit of hub.yml"
MOST_REMEMBERED = 1000


def review(hub: Hub, asks_again: bool = False) -> None:
    """Bring the alerts up to date, and notify of each new one. A raise that was rejected `asks_again`."""
    if not limits.are_set(hub):
        alerts.replace(hub, ALERT, [])
        return
    stored = ANNOUNCED.at(hub)
    with stored.lock():
        announced = stored.read() or []
        found = _alerts(hub, announced, asks_again)
        alerts.replace(hub, ALERT, list(found.values()))
        if new := [mark for mark in found if mark not in announced]:
            stored.write([*announced, *new][-MOST_REMEMBERED:])
    if new:
        values = config.load(hub).values
        title = f"{values.name if values else 'Hub'}: budget"
        notifier.notify(hub, title, "\n".join(found[mark].text for mark in new))


def waiting_raise(hub: Hub) -> list[str]:
    """What the last review said of an edit that waits for the owner, if there is one."""
    return [alert.text for alert in alerts.recorded(hub, ALERT) if alert.kind == RAISE]


def _alerts(hub: Hub, announced: list[str], asks_again: bool) -> dict[str, alerts.Alert]:
    """The alerts, each by a mark that changes when it is worth a new notification."""
    try:
        with totals.opened(hub) as database:
            every = budgets.every(database, Prices(hub), time.time() - DAY)
        request = _request(hub)
    except UnknownError as error:
        problem = f"unattended agents are stopped, since no budget can be checked: {error}"
        return {explain(error): alerts.new_alert("budget-unknown", "", problem)}
    found = {budget.mark: _alert(hub, budget) for budget in every if budget.is_noteworthy}
    _withdraw_outdated(hub)
    if request:
        mark = limits.mark_of_waiting(hub)
        if asks_again or mark not in announced:
            approvals.add(hub, request)
        is_waiting = any(approval.id == request.id for approval in approvals.pending(hub))
        step = (
            f"the owner can run {request.command}"
            if is_waiting
            else "undo that, or bin/hub usage --budgets asks again"
        )
        problem = "hub.yml loosens a budget or changes a price under one, which does not hold yet"
        found[mark] = alerts.new_alert(RAISE, request.id, problem, step, is_notice=True)
    return found


def _request(hub: Hub) -> Approval | None:
    """The approval that hub.yml needs, if it needs one."""
    if not (asked := limits.waiting(hub)):
        return None
    return Approval(APPROVAL, schema.encode(asked), "loosen the budgets as hub.yml says", None, ASKER)


def _withdraw_outdated(hub: Hub) -> None:
    for approval in approvals.pending(hub):
        if approval.kind == APPROVAL and approval.action != schema.encode(limits.wanted(hub)):
            approvals.withdraw(hub, approval)


def _alert(hub: Hub, budget: Budget) -> alerts.Alert:
    if budget.state == REACHED:
        step = f"unattended agents are stopped; {budgets.NEXT_STEP}"
    else:
        step = "unattended agents stop at the limit, or when their own cost is unknown"
    kind, folder = f"budget-{budget.state}", None if budget.folder == folders.ROOT else budget.folder
    return alerts.new_alert(kind, budget.name, budget.in_words(), step, folder=folder, is_notice=True)
