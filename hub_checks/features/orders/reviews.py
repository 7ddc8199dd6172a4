"""Another agent's verdict on an order's change. A team's orders cannot land without one."""

import os

from hub_checks.adapters.system import owner
from hub_checks.base import environment
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.model.sessions import seats
from hub_checks.model.sessions.caller import Caller

from . import issuing, repos
from .ledger import Editing, Ledger
from .listing import SUBMITTED, VERIFIED
from .order import Order, require_state

SHORTEST_COMMIT = 7


def review(hub: Hub, caller: Caller, order_id: str, commit: str, is_approved: bool, note: str) -> Order:
    """Record a review. `commit` is the one that was read, since a newer receipt may have come meanwhile."""
    ledger = Ledger.read(hub)
    order = ledger.get(order_id, caller.viewer)
    require_state(order, "reviewed", SUBMITTED, VERIFIED)
    if caller.session is None:
        owner.require_terminal("review from outside an agent's session")
    # A client that a member starts has an address of its own, and is still that member's.
    elif (reviewer := os.environ.get(environment.MEMBER) or caller.address) in _authors(order):
        raise HubError(f"{reviewer} worked on {order.id}, so another agent must review it")
    if len(commit) < SHORTEST_COMMIT or not order.commit.startswith(commit):
        raise HubError(
            f"the receipt of {order.id} is for {order.commit[:9]}", next_step="read that commit, and name it"
        )
    fields = {
        "commit": order.commit,
        "change": _change_id(hub, ledger, order),
        "note": issuing.required("note", note, beside=[order.title]),
    }
    with Editing(hub) as ledger:
        if ledger.order(order.id).receipt != order.receipt:
            raise HubError(f"{order.id} got another receipt meanwhile; review that one")
        ledger.add(
            "review",
            caller.address,
            order=order.id,
            status="approved" if is_approved else "rejected",
            **fields,
        )
    return ledger.order(order.id)


def require_approval(hub: Hub, ledger: Ledger, order: Order) -> None:
    if not is_approved(hub, ledger, order):
        raise HubError(
            f"not landed: another agent must first approve {order.commit[:9]}, with: "
            f"bin/hub order review {order.id} --commit SHA --approve --note TEXT"
        )


def is_approved(hub: Hub, ledger: Ledger, order: Order) -> bool:
    """Whether it has the review that it needs. One outlasts a rebase that leaves the change as it was."""
    reviews = [event for event in order.history if event["kind"] == "review"]
    # A team's agent may give a receipt for an order that it never took.
    is_teams = order.needs_review or any(seats.exists(hub, author) for author in _authors(order))
    if not (reviews or is_teams):
        return True
    change = _change_id(hub, ledger, order)
    authors = {author for author in _authors(order) if not author.startswith("terminal-")}
    verdicts = [
        event["status"] for event in reviews if event["change"] == change and event["by"] not in authors
    ]
    return verdicts[-1:] == ["approved"]


def _authors(order: Order) -> set[str]:
    return {event["by"] for event in order.history if event["kind"] in ("take", "receipt")}


def _change_id(hub: Hub, ledger: Ledger, order: Order) -> str:
    repo = repos.locate(hub, order)
    return repos.change_id(repo, repos.baselines(ledger, order, repo, order.commit)[1], order.commit)
