"""The Claude Code install that a hub uses, which may be a wrapper with a config folder of its own."""

import os

from hub_checks.adapters.hosts import command_line
from hub_checks.base import config
from hub_checks.base.hub import Hub


def config_dir(hub: Hub) -> str:
    agent = config.require(hub).agent
    directory = agent.config_dir or command_line.wrapper_variables(hub, agent.command).get(
        "CLAUDE_CONFIG_DIR"
    )
    return os.path.expanduser(directory or os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude")
