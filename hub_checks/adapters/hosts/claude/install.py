"""The Claude Code install that a hub uses, which may be a wrapper with a config folder of its own."""

import os
import re

from hub_checks.adapters.hosts import command_line
from hub_checks.base import config, files
from hub_checks.base.hub import Hub

LONGEST_PROJECT_NAME = 200


def config_dir(hub: Hub) -> str:
    agent = config.require(hub).agent
    directory = agent.config_dir or command_line.wrapper_variables(hub, agent.command).get(
        "CLAUDE_CONFIG_DIR"
    )
    return os.path.expanduser(directory or os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")


def default_memory_dirs(hub: Hub, repo: str) -> list[str]:
    """Where Claude Code has kept a repo's auto-memory while no setting said otherwise."""
    units = os.path.realpath(repo).encode("utf-16-le", "surrogatepass")
    characters = (chr(int.from_bytes(units[at : at + 2], "little")) for at in range(0, len(units), 2))
    name = re.sub(r"[^A-Za-z0-9]", "-", "".join(characters))
    projects = os.path.join(config_dir(hub), "projects")
    names = [name]
    if len(name) > LONGEST_PROJECT_NAME:
        # The rest is replaced by a hash of the client's own. Two matches could be two clients' repos.
        names = [
            other for other in files.list_names(projects) if other.startswith(name[:LONGEST_PROJECT_NAME])
        ]
    return [os.path.join(projects, project, "memory") for project in names if len(names) == 1]
