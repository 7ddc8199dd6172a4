"""How a client is connected and started. The defaults are the form that most clients share."""

import json
import os
import shlex
from typing import Protocol

from hub_checks.adapters import hosts
from hub_checks.base import config, environment, schema
from hub_checks.base.hub import Hub

from . import Host, allowed, browser, command_line, dialect, hook_list, router
from .entries import VALUE, Entry
from .hook_list import Hook
from .launch import Launch
from .user_files import Wanted


class CloneChecks(Protocol):
    """The doctor's checks of the settings that a client reads in the hub. Each raises HubError."""

    def check_settings(self, hub: Hub) -> None: ...
    def check_hooks(self, hub: Hub) -> None: ...
    def check_memory(self, hub: Hub) -> None: ...


class Wiring:
    how_to_install: str
    # What the person must do in the client, and what to check when its hooks or its tools stay silent.
    approval: str
    hook_advice: str
    server_advice: str
    clone_checks: CloneChecks | None = None

    def __init__(self, host: Host) -> None:
        self.host, self.name = host, host.name

    def command(self, hub: Hub) -> str:
        return config.require(hub).hosts.get(self.name) or self.host.program

    def wrapper_variables(self, hub: Hub, command: str) -> dict[str, str]:
        is_wrapper = command_line.words(hub, command)[0] != self.host.program
        return command_line.wrapper_variables(hub, command) if is_wrapper else {}

    def place(self, hub: Hub) -> str:
        """Where this hub's sessions keep the client's config. Empty means the client's default."""
        variables = {**os.environ, **environment.pins(hub), **self.wrapper_variables(hub, self.command(hub))}
        value = variables.get(self.host.place_variable)
        return os.path.abspath(os.path.expanduser(value)) if value else ""

    def folder(self, place: str) -> str:
        return place or os.path.expanduser(f"~/.{self.name}")

    def files(self, place: str, roots: list[str]) -> dict[str, Wanted]:
        """What the config at `place` must hold for the hubs at `roots`."""
        raise NotImplementedError

    def browser_files(self, place: str) -> dict[str, Wanted]:
        """What it must hold besides, for browser tools. None of them is allowed in advance."""
        raise NotImplementedError

    def arguments(self, hub: Hub, launch: Launch) -> list[str]:
        """All that follows the program."""
        raise NotImplementedError

    def wire_clone(self, hub: Hub) -> bool:
        """Write the settings that it reads from the hub's own folder. False if it has none."""
        return False

    def memory_folders(self, hub: Hub, repo: str) -> list[str]:
        """Where it has kept what it learned by itself in the hub, or in a checkout."""
        return []

    def hook_blocker(self, place: str) -> str:
        """What the client's config shows to be in the way of the hooks."""
        return ""

    def hook_fields(self, hook: Hook) -> dict[str, object]:
        return {"timeout": hook.seconds}

    def hook_item(self, hook: Hook) -> dict[str, object]:
        commands = (router.hook_command(self.name, hook.event, option) for option in hook.options)
        hooks = [{"type": "command", "command": line, **self.hook_fields(hook)} for line in commands]
        return {**hook.matcher, "hooks": hooks}

    def hook_entries(self) -> list[Entry]:
        return [
            Entry(["hooks", hook.event], self.hook_item(hook)) for hook in hook_list.of(self.host.dialect())
        ]

    def hook_file(self, **header: object) -> str:
        return as_json({**header, "hooks": {entry.keys[1]: [entry.value] for entry in self.hook_entries()}})

    def server_entry(self, table: str = "mcpServers", **fields: object) -> Entry:
        return Entry([table, allowed.SERVER], {**router.server(self.name), **fields}, VALUE)

    def browser_entry(self, table: str = "mcpServers", **fields: object) -> Entry:
        return Entry([table, browser.SERVER], {**router.server(self.name, browser.COMMAND), **fields}, VALUE)


def command(hub: Hub, host: str) -> str:
    """The command that starts a host. One that the hub does not know is a plain preset."""
    if host in hosts.NAMES:
        return hosts.named(host).wiring().command(hub)
    return config.require(hub).hosts.get(host) or shlex.quote(host)


def session_variables() -> list[str]:
    names = [dialect.PID_VARIABLE]
    for host in hosts.every():
        names += [*host.marker_variables, *host.inherited_variables]
    return names


def without_sessions() -> dict[str, str]:
    """This environment, for a client that must not take itself for part of a session."""
    dropped = session_variables()
    return {name: value for name, value in os.environ.items() if name not in dropped}


def as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, default=schema.encode) + "\n"
