"""The table of pages. Each is imported at its first visit, so that none holds up the board's start."""

import importlib
from typing import NamedTuple

from hub_checks.base.errors import HubError

from . import switching
from .visit import Visit


class Page(NamedTuple):
    # The page in the menu that it belongs to.
    under: str
    # Whether it keeps itself current. The others stay put while they are read, or take long to make.
    is_live: bool = True
    has_own_styles: bool = False


PAGES = {
    "now": Page("now"),
    "folders": Page("folders"),
    "folder": Page("folders"),
    "note": Page("folders"),
    "journal": Page("journal"),
    "sessions": Page("journal", is_live=False),
    "session": Page("journal", is_live=False),
    "checkpoints": Page("journal", is_live=False),
    "checkpoint": Page("journal", is_live=False),
    "agents": Page("agents"),
    "terminal": Page("agents", has_own_styles=True),
    "work": Page("work"),
    "order": Page("work"),
    "line": Page("work", is_live=False),
    "monitors": Page("monitors"),
    "comms": Page("comms"),
    "week": Page("week", is_live=False),
    "report": Page("week", is_live=False, has_own_styles=True),
    "search": Page("", is_live=False),
}
MENU = [name for name, page in PAGES.items() if page.under == name]
PROBLEM = Page("", is_live=False)


def frame(visit: Visit, name: str) -> dict[str, object]:
    """What every page has."""
    return {
        "status": visit.status,
        "page": PAGES.get(name, PROBLEM),
        "menu": MENU,
        "is_owner": visit.access.is_owner,
        "others": switching.others(visit),
        "field": visit.field,
    }


def content(visit: Visit, name: str) -> dict[str, object]:
    if name not in PAGES:
        raise HubError("The board has no such page.")
    return dict(importlib.import_module(f"{__package__}.pages.{name}").values(visit))
