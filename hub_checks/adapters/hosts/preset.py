"""Any other agent CLI. It has no hooks, and is given the brief as a file."""

import os
import re

from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub

from . import command_line
from .launch import Launch

BRIEF, PROMPT = "{brief}", "{prompt}"
# For a program whose command line has no place for the brief.
BRIEF_VARIABLE = "AGENT_BRIEF"


def argv(hub: Hub, launch: Launch) -> list[str]:
    if launch.prompt and PROMPT not in launch.command:
        raise UsageError(
            f"{launch.host} has no place for a prompt",
            next_step=f"put {PROMPT} in its line of `hosts` in hub.yml",
        )
    values = {BRIEF: brief_path(hub, launch), PROMPT: launch.prompt}
    words = [word for word in command_line.words(hub, launch.command) if word != PROMPT or launch.prompt]
    pattern = "|".join(map(re.escape, values))
    return [*(re.sub(pattern, lambda found: values[found[0]], word) for word in words), *launch.client_args]


def brief_path(hub: Hub, launch: Launch) -> str:
    return os.path.join(hub.records("launch", launch.folder or ""), "brief.md")
