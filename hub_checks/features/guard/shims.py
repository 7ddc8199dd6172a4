"""`rm`, `find` and `rsync` first in PATH, which see the arguments that only exist at run time."""

import os

from hub_checks.base.hub import Hub

DIRECTORY = os.path.join(".hub", "shims")


def first_in(hub: Hub, path: str) -> str:
    """PATH with this hub's shims, and no other's. A folder with a colon in its name cannot be in PATH."""
    others = [entry for entry in path.split(os.pathsep) if not entry.endswith(DIRECTORY)]
    return os.pathsep.join(others if os.pathsep in hub.root else [hub.path(DIRECTORY), *others])
