"""What every operation takes and returns."""

from __future__ import annotations

import os

from hub_checks.base.hub import Hub
from hub_checks.model.notes.folder_lookup import resolve_folder
from hub_checks.model.sessions.caller import Caller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from hub_checks.features.peers.messages.delivery import Delivery
    from hub_checks.features.search.search import Warm


class Call:
    """Who calls, and what the names that they typed mean. A front that allows less overrides the methods."""

    # Some models give every parameter a value, so an empty one may only mean that it was left out.
    fills_in_blanks = False

    def __init__(self, hub: Hub, caller: Caller, warm: Warm | None = None) -> None:
        self.hub, self.caller = hub, caller
        self.session, self.viewer = caller.session, caller.viewer
        # The search model, where a front keeps it from one call to the next.
        self.warm = warm
        # The messages in the result. The front settles them once it has written that.
        self.delivery: Delivery | None = None

    def find_folder(self, name: str) -> str | None:
        """The folder that a name means, or None for the root. It may be one that the caller is not shown."""
        return resolve_folder(self.hub, name, self.viewer)

    def folder(self, name: str) -> str | None:
        """The same, but refuses a folder that the caller may not see."""
        folder = self.find_folder(name)
        self.viewer.require(folder)
        return folder

    def paths(self, typed: Sequence[str]) -> list[str]:
        """Make paths absolute. A last slash stays: it may be all that says that a new path is a directory."""
        return [os.path.join(os.getcwd(), os.path.expanduser(path)) for path in typed]


class Result:
    """The words for what an operation did. One with data too is a subclass, which types `data`."""

    # What --json prints.
    data: object = None
    # Why the result may be incomplete. A command says it on standard error, and a tool after the text.
    caveat = ""
    exit_code = 0

    def __init__(self, text: str) -> None:
        self.text = text


class About:
    """In `Annotated`, what a tool's caller is told of a parameter, and the limits on its length or value."""

    def __init__(self, description: str = "", least: int | None = None, most: int | None = None) -> None:
        self.description, self.least, self.most = description, least, most
