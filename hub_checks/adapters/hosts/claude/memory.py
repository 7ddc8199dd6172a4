"""Where Claude Code has kept its auto-memory."""

import os
import re

from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from . import install, settings

LONGEST_PROJECT_NAME = 200


def folders(hub: Hub, repo: str) -> list[str]:
    """The places for a repo: the client's own in each config folder, and one that its local settings name."""
    configs = dict.fromkeys([install.config_dir(hub), os.path.expanduser("~/.claude")])
    found = [folder for config in configs for folder in _default(os.path.join(config, "projects"), repo)]
    try:
        chosen = settings.read(os.path.join(repo, settings.LOCAL)).get(settings.MEMORY_KEY)
    except HubError:
        chosen = None  # The client ignores such a file too.
    if isinstance(chosen, str) and os.path.isabs(os.path.expanduser(chosen)):
        found.append(os.path.expanduser(chosen))
    return found


def _default(projects: str, repo: str) -> list[str]:
    """The place while no setting says otherwise."""
    units = os.path.realpath(repo).encode("utf-16-le", "surrogatepass")
    characters = (chr(int.from_bytes(units[at : at + 2], "little")) for at in range(0, len(units), 2))
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(characters))
    names = [name]
    if len(name) > LONGEST_PROJECT_NAME:
        # The rest is replaced by a hash of the client's own. Two matches could be two clients' repos.
        names = [
            other for other in files.list_names(projects) if other.startswith(name[:LONGEST_PROJECT_NAME])
        ]
    return [os.path.join(projects, project, "memory") for project in names if len(names) == 1]
