"""The personas, orders, goals and approvals that completion offers, each with its title."""

from hub_checks.base.hub import Hub
from hub_checks.features.orders import goals
from hub_checks.features.orders.ledger import Ledger
from hub_checks.flows.creating import create
from hub_checks.model import approvals
from hub_checks.model.notes.privacy import Viewer
from hub_checks.model.sessions.caller import Caller


def find(hub: Hub | None, kind: str) -> dict[str, str]:
    if hub is None or kind == "persona":
        with create.open_template() as template:
            return {name: persona["title"] for name, persona in create.personas(template).items()}
    viewer = Viewer.of_caller(hub)
    if kind in ("order", "orders", "tickets", "after"):
        rows = Ledger.read(hub).rows(viewer)
        return {row["id"]: row["title"] for row in rows}
    if kind == "goal":
        return {goal.id: goal.title for goal in goals.visible(hub, Caller(hub, None, viewer.folder))[0]}
    return {approval.id: approval.summary for approval in approvals.undecided(viewer)}
