"""The agent clients' state: a walled client keeps its own, without the transcripts of other work."""

import fnmatch
import os
from collections.abc import Callable

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import Host, command_line
from hub_checks.base import config, environment, files
from hub_checks.base.hub import Hub


def pinned_for(hub: Hub, host: Host) -> dict[str, str]:
    """The variables that hub.yml, or the wrapper that it names, gives a client."""
    values = config.load(hub).values
    command = values.hosts.get(host.name) if values else None
    return environment.pins(hub) | (command_line.wrapper_variables(hub, command) if command else {})


def state_of(hub: Hub, host: Host) -> list[str]:
    return host.state({**os.environ, **pinned_for(hub, host)})


def every_state(hub: Hub) -> list[str]:
    """Where any client keeps its state, for this hub's sessions or by default."""
    return [path for host in hosts.every() for path in (*state_of(hub, host), *host.state({}))]


def named_in(argv: list[str]) -> Host | None:
    """The client that a command starts, even behind `env`, `npx` or `sh -c`."""
    words = (os.path.basename(word) for argument in argv for word in argument.split())
    return next(iter(hosts.started_by(word for word in words if word != "agent" or word == argv[0])), None)


def own_store(hub: Hub, folder: str | None, host: Host | None) -> dict[str, str]:
    """The variables that keep a folder's walled sessions out of a file with other work's."""
    return host.own_store(f"{config.unique_name(hub)}-{(folder or 'hub').replace('/', '.')}") if host else {}


def closed_transcripts(
    host: Host, state: list[str], is_closed: Callable[[str], bool], own: tuple[str, ...]
) -> list[str]:
    """The fewest paths that cover the sessions which started in a closed directory, but for `own` files."""
    history, found = host.history(), set()
    if history is None:
        return []
    for folder in map(os.path.realpath, filter(os.path.isdir, state)):
        closed: list[str] = []
        kept = host.next_transcripts(folder)
        for session in history.find(folder, bool):
            (closed if is_closed(session.directory) else kept).extend(session.files)
        needed = {place for path in kept for place in _from_the_top(folder, path)}
        for path in closed:
            found.update([place for place in _from_the_top(folder, path) if place not in needed][:1])
        if closed:
            names = [name for name in files.list_names(folder) if not name.startswith(own)]
            shared = (name for pattern in host.shared_transcripts for name in fnmatch.filter(names, pattern))
            found.update(f"{folder}/{name}" for name in shared)
    return sorted(found)


def _from_the_top(folder: str, path: str) -> list[str]:
    """The path and the folders above it, from the second level down: new sessions go into the first."""
    parts = os.path.relpath(path, folder).split("/")
    return [os.path.join(folder, *parts[:depth]) for depth in range(2, len(parts) + 1)]
