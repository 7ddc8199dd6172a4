"""Issuing and landing orders, and undoing a change."""

from hub_checks.base.errors import HubError
from hub_checks.features.orders import listing
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.undo import display as undo_display
from hub_checks.features.undo.planning import Plan
from hub_checks.flows import undoing
from hub_checks.flows.operations import order_checks, orders
from hub_checks.flows.operations.call import Result

from ..pages.work import to_land
from ..visit import Visit
from .approvals import ask


def issue(visit: Visit) -> str:
    checks = list(filter(str.strip, visit.field("checks").split("\n")))
    title, why, folder, repo = map(visit.field, ("title", "why", "folder", "repo"))
    return _told(visit, order_checks.order_new(visit, title, why, checks, folder=folder, repo=repo))


def verify(visit: Visit) -> str:
    return order_checks.verify(visit, visit.field("id")).text.partition("\n")[0]


def land(visit: Visit) -> str:
    visit.require_seen(Ledger.read(visit.hub).get(visit.field("id"), visit.viewer).commit)
    return _told(visit, order_checks.land(visit, visit.field("id")))


def land_all(visit: Visit) -> str:
    rows = Ledger.read(visit.hub).rows(visit.viewer, states=(listing.VERIFIED,))
    visit.require_seen(to_land(rows))
    return _told(visit, order_checks.land_all(visit))


def drop(visit: Visit) -> str:
    return orders.drop(visit, visit.field("id"), visit.field("why")).text


def undo(visit: Visit) -> str:
    planned = undoing.prepare(visit.caller, visit.hub.root, visit.field("id"), [], overwrites=False)
    visit.require_seen(planned.plan.steps)
    own, failed = undoing.carry_out(visit.caller, planned)
    if failed:
        left = undo_display.outcome(visit.viewer, planned.top, Plan(planned.plan.checkpoint, left=failed))
        raise HubError(
            "\n".join([f"Undone in part, as {own}.", *undo_display.left_as_lines(left["left_alone"])])
        )
    return f"Undone. The checkpoint {own} takes that back."


def _told(visit: Visit, result: Result) -> str:
    if isinstance(result, order_checks.Request):
        return ask(visit, result.approval)
    text = "\n".join(filter(None, [result.text, result.caveat]))
    if result.exit_code:
        raise HubError(text)
    return text
