"""The table of pages. Each is imported at its first visit, so that none holds up the board's start."""

import importlib

from hub_checks.base.errors import HubError

from . import switching
from .visit import Visit

PAGES = ("now", "folders", "journal", "agents", "work", "order", "monitors", "comms", "search", "note")


def frame(visit: Visit) -> dict[str, object]:
    """What every page has."""
    return {
        "status": visit.status,
        "is_owner": visit.access.is_owner,
        "others": switching.others(visit),
        "query": visit.field("q"),
    }


def content(visit: Visit, name: str) -> dict[str, object]:
    if name not in PAGES:
        raise HubError("The board has no such page.")
    return dict(importlib.import_module(f"{__package__}.pages.{name}").values(visit))
