"""What is left to do once another clone's changes are in the files."""

from hub_checks.base import objects
from hub_checks.base.hub import Hub

from . import moved_folders, removals


def settle(hub: Hub, before: str, after: str) -> None:
    """Follow moved folders and offer back lost notes, inside `branch.exclusive`. Safe to repeat."""
    moved_folders.remember(hub, before, objects.diff(hub.root, before, after))
    removals.look_over(hub, before, after, "another clone deleted or emptied notes")
