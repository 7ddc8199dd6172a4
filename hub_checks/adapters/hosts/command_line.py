"""The command that starts a client, which may be the user's own wrapper around it."""

import os
import re
import shlex

from hub_checks.adapters import hosts
from hub_checks.base import files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

ASSIGNMENT = r"""(?:^|\s)([A-Z][A-Z0-9_]*)=("[^"]*"|'[^']*'|\S*)"""
# A wrapper may extend these, but no shell works without them.
NEVER_DROPPED = ("PATH", "HOME", "TMPDIR", "LANG", "TERM", "SHELL", "USER", "IFS")


def words(hub: Hub, command: str) -> list[str]:
    """Split a command into words.

    It is a program, whose path may hold spaces, or has arguments. No shell reads it.
    """
    if os.path.isfile(hub.path(os.path.expanduser(command))):
        words = [command]
    else:
        try:
            words = shlex.split(command) or [hosts.named(hosts.DEFAULT).program]
        except ValueError:
            raise HubError("the agent command has an unclosed quote") from None
    program = os.path.expanduser(words[0])
    return [hub.path(program) if "/" in program else program, *words[1:]]


def wrapper_variables(hub: Hub, command: str) -> dict[str, str]:
    """What a wrapper script sets, read from its text. It belongs to this hub's sessions, like a pin."""
    if command == hosts.named(hosts.DEFAULT).program:
        return {}
    program = words(hub, command)[0]
    places = (os.path.join(directory, program) for directory in os.get_exec_path())
    try:
        text = files.read_text(next(filter(os.path.isfile, places), ""))
    except (FileNotFoundError, files.Unreadable):
        text = ""  # Not installed, or a binary.
    code = "\n".join([command, *(line for line in text.split("\n") if not line.lstrip().startswith("#"))])
    found = {name: value.replace('"', "").strip("'") for name, value in re.findall(ASSIGNMENT, code)}
    return {name: os.path.expandvars(value) for name, value in found.items() if name not in NEVER_DROPPED}
