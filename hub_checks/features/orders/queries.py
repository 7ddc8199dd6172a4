"""The orders that are not closed, as a hook can afford them: a summary, cached until the ledger changes."""

from __future__ import annotations

from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub

from .listing import CACHE, Lane, signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hub_checks.model.notes.privacy import Viewer


def lanes(hub: Hub, viewer: Viewer, folder: str | None = None) -> tuple[list[Lane], list[str]]:
    """The lanes that the viewer may see, and what is wrong with the ledger."""
    if not (current := signature(hub)):
        return [], []
    summary: tuple[list[Lane], list[str]] | None = open_cache(hub, CACHE).get("lanes", current)
    if summary is None:
        from .ledger import Ledger

        summary = Ledger.read(hub).summarise()
    found, problems = summary
    shown = [lane for lane in found if folder in (None, lane["folder"]) and viewer.sees(lane["folder"])]
    return shown, list(problems)
