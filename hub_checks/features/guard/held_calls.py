"""A tool call that only an agent's client can make. Approving it permits that exact call, once."""

import json
import os
from hashlib import sha256
from typing import TypedDict

from hub_checks.adapters.hosts.dialect import Event
from hub_checks.base import files
from hub_checks.base.clock import is_within
from hub_checks.base.hub import Hub

from . import grant

KIND = "call"


class Action(TypedDict):
    tool: str
    arguments: object
    directory: str


def plan(cwd: str, event: Event) -> Action:
    return {"tool": event.tool, "arguments": event.arguments, "directory": cwd}


def describe(hub: Hub, action: Action) -> str:
    arguments = json.dumps(action["arguments"], indent=2, ensure_ascii=False)
    return (
        f"Let an agent in {action['directory']} call {action['tool']} once, with:\n{arguments}\n"
        "Nothing happens until you tell the agent to repeat the call."
    )


def check(hub: Hub, action: Action) -> None:
    """Do nothing, since a held call depends on nothing that could have changed."""


def carry_out(hub: Hub, action: Action) -> dict[str, str]:
    files.touch(_path(hub, action))
    return {}


def use_permission(hub: Hub, action: object) -> bool:
    try:
        given = os.path.getmtime(_path(hub, action))
        os.unlink(_path(hub, action))
    except FileNotFoundError:
        return False
    return is_within(given, grant.MOST_SECONDS)


def _path(hub: Hub, action: object) -> str:
    return hub.records("permitted", sha256(json.dumps(action, sort_keys=True).encode()).hexdigest())
