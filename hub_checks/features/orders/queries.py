"""Asking for orders' rows. The ledger is replayed only when it has changed since they were cached."""

from __future__ import annotations

from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub

from .listing import CLOSED, is_ready, remember, signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub_checks.model.notes.privacy import Viewer

    from .listing import Row


def rows(hub: Hub, with_closed: bool) -> tuple[list[Row], list[str]]:
    """A row for each order, oldest first, and what is wrong with the ledger."""
    if not (current := signature(hub)):
        return [], []
    name = "orders-all" if with_closed else "orders-open"
    if open_cache(hub, name).get("rows", current) is None:
        from .ledger import Ledger

        ledger = Ledger.read(hub)
        remember(hub, ledger)
        current = ledger.signature
    found: tuple[list[Row], list[str]] = open_cache(hub, name).get("rows", current) or ([], [])
    return found


def select(
    hub: Hub, viewer: Viewer, folder: str | None, state: str | None, only_ready: bool, with_closed: bool
) -> tuple[list[Row], list[str]]:
    found, problems = rows(hub, with_closed or state in CLOSED)
    shown = {
        each for each in {row["folder"] for row in found} if folder in (None, each) and viewer.sees(each)
    }
    wanted = (row for row in found if row["folder"] in shown and state in (None, row["state"]))
    return [row for row in wanted if is_ready(row) or not only_ready], problems
