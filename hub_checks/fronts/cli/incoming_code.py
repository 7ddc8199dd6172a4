"""Showing the owner the code that waits to be installed, and asking."""

from hub_checks.adapters.system import owner
from hub_checks.base import git, objects
from hub_checks.base.hub import Hub
from hub_checks.base.objects import Changes, Entry
from hub_checks.scanner.display import safe

from .output import write


def confirm(hub: Hub, action: str, waiting: Changes) -> dict[str, Entry]:
    """Show the code and ask. Returns what was shown: what arrives meanwhile waits for its own turn."""
    old, new = ({path: pair[side] for path, pair in waiting.items()} for side in (0, 1))
    show_diff(hub, objects.edit_tree(hub.root, None, old), objects.edit_tree(hub.root, None, new))
    owner.confirm(action, f"Install these {len(new)} file(s)? They can run as you, and instruct your agents.")
    return new


def show_diff(hub: Hub, old: str, new: str) -> None:
    """Print the changes. A file that is too big to hold in memory is only named."""
    changes = objects.diff(hub.root, old, new)
    unshown: dict[str, Entry] = {}
    for side in (0, 1):
        sizes = objects.sizes_by_path(hub.root, {path: pair[side] for path, pair in changes.items()})
        unshown |= {path: changes[path][0] for path, size in sizes.items() if size > objects.BATCH_BYTES}
    options = ("-c", "core.quotePath=false", "diff-tree", "-p", "--stat", "--text")
    write(safe(git.run(hub.root, *options, old, objects.edit_tree(hub.root, new, unshown))))
    for path in unshown:
        write(safe(f"{path} is {'changed' if changes[path][1] else 'deleted'}, and too big to show."))
