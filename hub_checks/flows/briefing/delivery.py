"""Writing the briefing into the journal, by the model or else plainly."""

import time
from dataclasses import dataclass

from hub_checks.adapters.notify import notifier
from hub_checks.base import config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.flows.sessions import attention
from hub_checks.model.notes import folders, journal
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.display import safe

from . import facts, layout, model
from .title import is_briefing, of_today

RECENT_SECONDS = 6 * 3600


@dataclass
class Briefing:
    text: str
    # Empty when the model wrote it.
    why_plain: str


def compose(hub: Hub, use_model: bool) -> Briefing:
    # Every session reads the root's journal, so it must hold nothing of a private folder.
    viewer = Viewer(hub, folders.ROOT)
    parts, why_plain = facts.parts(hub, viewer), "no model was asked"
    if use_model and config.require(hub).briefing.max_cost:
        try:
            parts, why_plain = layout.from_reply(safe(model.write(hub, viewer, parts)), parts), ""
        except HubError as error:
            why_plain = " ".join(safe(f"the model could not be used ({error})").split())
    title = of_today()
    # Counted here, since a model may leave them out.
    if alerts := len(attention.hub_problems(viewer)[0]):
        title += f", {alerts} open alert{'s' if alerts > 1 else ''}"
    if doubt := viewer.private.doubt:
        title += f", without any folder, since {doubt}"
    elif hidden := len(viewer.hidden_folders()):
        title += f", without {hidden} private folder{'s' if hidden > 1 else ''}"
    if why_plain:
        title += f". Plain, from state, alerts and the journal: {why_plain}"
    return Briefing(safe(layout.fit(title, parts)), why_plain)


def deliver(hub: Hub, briefing: Briefing) -> None:
    journal.write(hub, None, briefing.text)
    plain = ", written without the model" if briefing.why_plain else ""
    notifier.notify(hub, config.require(hub).name, f"Morning briefing is in the journal{plain}.")


def is_recent(hub: Hub) -> bool:
    """Whether any clone has written one in the last hours, as when the jobs moved to another machine."""
    entries = journal.entries_since(
        journal.newest_first(Viewer(hub, folders.ROOT), []), time.time() - RECENT_SECONDS
    )
    return any(map(is_briefing, entries))
