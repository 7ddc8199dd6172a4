"""One row for each order, cached, so that neither a list nor a brief has to replay the ledger."""

from __future__ import annotations

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .ledger import Ledger

    Row = dict[str, Any]

OPEN, TAKEN, BLOCKED, SUBMITTED, VERIFIED = "open", "taken", "blocked", "submitted", "verified"
PROPOSED, LANDED, DROPPED = "proposed", "landed", "dropped"
STATES = (OPEN, TAKEN, BLOCKED, SUBMITTED, VERIFIED, PROPOSED, LANDED, DROPPED)
UNCLOSED, CLOSED = STATES[:-2], STATES[-2:]


def remember(hub: Hub, ledger: Ledger) -> None:
    from hub_checks.features.peers.presence import held_orders

    found = [
        {
            "id": order.id,
            "state": order.state,
            "folder": order.folder,
            "title": order.title,
            "holder": order.holder,
            "commit": order.commit,
            "waits_for": waits_for(ledger, order.after),
            "was_rejected": order.state == OPEN and bool(order.receipt),
        }
        for order in ledger.orders.values()
    ]
    unclosed = [row for row in found if row["state"] not in CLOSED]
    held_orders.save(
        hub, {order.holder: order.id for order in ledger.orders.values() if order.state == TAKEN}
    )
    for name, kept in (("orders-all", found), ("orders-open", unclosed)):
        open_cache(hub, name).put("rows", ledger.signature, (kept, ledger.problems))


def waits_for(ledger: Ledger, after: list[str]) -> list[str]:
    return [each for each in after if each not in ledger.orders or ledger.order(each).state != LANDED]


def is_ready(row: Row) -> bool:
    return row["state"] == OPEN and not row["waits_for"]


def line(row: Row) -> str:
    notes = [
        row["holder"],
        "reopened" if row["was_rejected"] else "",
        *(f"after {each}" for each in row["waits_for"]),
    ]
    remark = ", ".join(filter(None, notes))
    state = f"{row['state']} ({remark})" if remark else row["state"]
    return f"{row['id']} {state}, {row['folder']}: {row['title']}"


def signature(hub: Hub) -> int:
    """0 for a hub that has never had a ledger."""
    directories = (hub.path("ledger"), hub.records("logs"))
    paths = [f"{directory}/{name}" for directory in directories for name in files.list_names(directory)]
    return hash(tuple(map(files.signature, paths))) if paths else 0
