"""What is left to do once another clone's changes are in the files."""

from ..core import objects
from ..core.hub import Hub
from . import moved_folders, removals


def settle(hub: Hub, before: str, after: str) -> None:
    """Inside `branch.exclusive`. Safe to repeat."""
    changes = objects.diff(hub.root, before, after)
    moved_folders.remember(hub, before, changes)
    # What a purge has taken out of the history is not offered back.
    if not objects.is_ancestor(hub.root, before, after):
        return
    removals.withdraw_offers(hub, [path for path, (old, new) in changes.items() if new and not old])
    if lost := removals.accidental(hub.root, before, changes):
        removals.offer(hub, {path: changes[path] for path in lost}, "another clone deleted or emptied notes")
