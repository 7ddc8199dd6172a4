"""Who runs a command or calls a tool, and what they may see."""

from __future__ import annotations

from hub_checks.base.hub import Hub
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer

from .registry import Session


class Caller:
    """Who calls.

    With no session, it is a person at a terminal, or an agent whose hooks the hub has not seen.
    """

    def __init__(self, hub: Hub, session: Session | None, unknown_folder: str | None = folders.ROOT) -> None:
        """By default, a caller with no session is shown no private folder."""
        self.session = session
        self.folder = session.folder if session else unknown_folder
        self.address = session.address if session else terminal_address(hub)
        self.viewer = Viewer(hub, self.folder)


def terminal_address(hub: Hub) -> str:
    return f"terminal-{hub.clone_id()[:6]}"
