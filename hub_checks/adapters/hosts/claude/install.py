"""The Claude Code install that a hub uses, which may be a wrapper with a config folder of its own."""

import os
import re
import shlex

from hub_checks.base import config, files
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

ASSIGNMENT = r"""(?:^|\s)([A-Z][A-Z0-9_]*)=("[^"]*"|'[^']*'|\S*)"""
# A wrapper may extend these, but no shell works without them.
NEVER_DROPPED = ("PATH", "HOME", "TMPDIR", "LANG", "TERM", "SHELL", "USER", "IFS")
LONGEST_PROJECT_NAME = 200


def command_words(hub: Hub, command: str) -> list[str]:
    """A program, whose path may hold spaces, or a program and its arguments. No shell reads it."""
    if os.path.isfile(hub.path(os.path.expanduser(command))):
        words = [command]
    else:
        try:
            words = shlex.split(command) or ["claude"]
        except ValueError:
            raise HubError("the agent command has an unclosed quote") from None
    program = os.path.expanduser(words[0])
    return [hub.path(program) if "/" in program else program, *words[1:]]


def config_dir(hub: Hub) -> str:
    agent = config.require(hub).agent
    directory = agent.config_dir or wrapper_variables(hub, agent.command).get("CLAUDE_CONFIG_DIR")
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
        names = [each for each in files.list_names(projects) if each.startswith(name[:LONGEST_PROJECT_NAME])]
    return [os.path.join(projects, each, "memory") for each in names if len(names) == 1]


def wrapper_variables(hub: Hub, command: str) -> dict[str, str]:
    """What a wrapper script sets, read from its text. It belongs to this hub's sessions, like a pin."""
    if command == "claude":
        return {}
    program = command_words(hub, command)[0]
    places = (os.path.join(directory, program) for directory in os.get_exec_path())
    try:
        text = files.read_text(next(filter(os.path.isfile, places), ""))
    except (FileNotFoundError, files.Unreadable):
        text = ""  # Not installed, or a binary.
    code = "\n".join([command, *(line for line in text.split("\n") if not line.lstrip().startswith("#"))])
    found = {name: value.replace('"', "").strip("'") for name, value in re.findall(ASSIGNMENT, code)}
    return {name: os.path.expandvars(value) for name, value in found.items() if name not in NEVER_DROPPED}
