"""A request to start an agent."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass
class Launch:
    host: str
    command: str
    folder: str | None
    directory: str
    model: str = ""
    effort: str = ""
    prompt: str = ""
    client_args: list[str] = field(default_factory=list)
    # The address that it takes, in a team.
    member: str = ""
    # The name of what another session hands to it.
    handoff: str = ""
    is_walled: bool = False
    # The folder through which it reaches the hub from inside them.
    door: str = ""
    # Whether the owner, or a team, named the directory, which the walls then open.
    is_directory_named: bool = False
    # Only Claude Code takes these.
    remote_name: str = ""
    specialists: Mapping[str, object] = field(default_factory=dict)
    hidden_agents: list[str] = field(default_factory=list)


def options(values: dict[str, str]) -> list[str]:
    return [word for option, value in values.items() if value for word in (option, value)]
