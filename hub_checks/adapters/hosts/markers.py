"""The variables of an agent's shell. They outlive the process tree, as when it starts a tmux server."""

import os

from hub_checks.adapters import hosts
from hub_checks.base import environment


def first_set() -> str | None:
    """The name of one that this process has."""
    names = [environment.HUB, "AI_AGENT", *(name for host in hosts.every() for name in host.marker_variables)]
    return next(filter(os.environ.get, names), None)


def is_agent_session() -> bool:
    return first_set() is not None
