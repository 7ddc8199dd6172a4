"""What the report and the handover have in common."""

from hub_checks.base import config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.orders.ledger import Ledger
from hub_checks.model.notes import folders, privacy
from hub_checks.model.notes.privacy import Viewer

from .screen import Screen


class Document:
    """`text` is its Markdown. `screen` knows what was kept out of it, and what could not be read."""

    text = ""

    def __init__(self, viewer: Viewer, name: str) -> None:
        self.hub = viewer.hub
        self.settings, answers = config.require(self.hub), config.load(self.hub).answers
        self.client = str(answers.get("client", self.settings.name))
        self.owner = str(answers.get("owner", "the owner"))
        self.screen, self.ledger = Screen(viewer, name), Ledger.read(self.hub)
        self.viewer = self.screen.viewer
        self.screen.problems += self.ledger.problems
        # For the owner's terminal.
        self.notices: list[str] = []


def client_viewer(hub: Hub) -> Viewer:
    """One who is shown no private folder. Raises while it is in doubt which those are."""
    config.require(hub)
    if unknown := privacy.unknown_names(hub):
        problem = f"no folder is called {unknown[0]}, so it cannot be left out"
        raise HubError(problem, next_step="correct `private` in hub.yml")
    viewer = Viewer(hub, folders.ROOT)
    if viewer.private.doubt:
        raise HubError(f"any folder may be private, since {viewer.private.doubt}")
    return viewer
