"""The orders that are not closed, as a hook can afford them: a summary, cached until the ledger changes."""

from __future__ import annotations

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub
from hub_checks.scanner.cached import masked_all

from .listing import BLOCKED, CACHE, Lane, need, signature, title_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub_checks.model.notes.privacy import Viewer

# A folder, and a line about an order of it.
Notice = tuple[str, str]


def lanes(
    hub: Hub, viewer: Viewer, folder: str | None = None, with_every_row: bool = False
) -> tuple[list[Lane], list[str]]:
    """The lanes that the viewer may see, and what is wrong with the ledger."""
    if not (current := signature(hub)):
        return [], []
    summary: tuple[list[Lane], list[str]] | None = open_cache(hub, CACHE).get("lanes", current)
    if summary is None or with_every_row:
        from .ledger import Ledger

        ledger = Ledger.read(hub)
        summary = (ledger.lanes(), ledger.problems) if with_every_row else ledger.summarise()
    found, problems = summary
    shown = [lane for lane in found if folder in (None, lane["folder"]) and viewer.sees(lane["folder"])]
    return shown, masked_all(hub, list(problems))


def release_abandoned(hub: Hub) -> None:
    """Release the orders of ended sessions. The ledger is loaded only if a session here has worked on one."""
    if files.list_names(hub.records("workers")):
        from . import abandoning

        abandoning.release_abandoned(hub)


def held_up(hub: Hub, viewer: Viewer) -> tuple[list[Notice], list[Notice], list[str]]:
    """The orders that need somebody, those that are blocked, and what is wrong with the ledger."""
    release_abandoned(hub)
    found, problems = lanes(hub, viewer)
    needy, blocked = list[Notice](), list[Notice]()
    for lane in found:
        folder, state, texts = lane["folder"], lane["state"], []
        for row in lane["rows"]:
            what, action = need(row)
            if what:
                texts.append(f"{row['id']} is {what}: {title_of(row)} (bin/hub order {action} {row['id']})")
            elif state == BLOCKED:
                texts.append(f"{row['id']} is blocked: {title_of(row)}")
        if len(texts) == len(lane["rows"]) < lane["count"]:
            more = lane["count"] - len(texts)
            texts.append(f"{more} more orders are {state} (bin/hub order list --state {state})")
        (blocked if state == BLOCKED else needy).extend((folder, text) for text in texts)
    return needy, blocked, problems
