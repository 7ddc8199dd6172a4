"""Connecting and starting Claude Code."""

import os

from hub_checks.adapters.hosts import command_line
from hub_checks.adapters.hosts.entries import Entry
from hub_checks.adapters.hosts.hook_list import Hook
from hub_checks.adapters.hosts.launch import Launch
from hub_checks.adapters.hosts.user_files import Wanted
from hub_checks.adapters.hosts.wiring import Wiring
from hub_checks.base import config
from hub_checks.base.hub import Hub

from . import HOST, clone_checks, memory, settings
from . import launch as claude


class Claude(Wiring):
    how_to_install = "npm install -g @anthropic-ai/claude-code"
    approval = "trust the folder when it asks"
    hook_advice = "start it with bin/work, trust the folder and send a message"
    server_advice = "start it with bin/work, or run bin/hub connect claude; /mcp there shows the server"
    clone_checks = clone_checks

    def command(self, hub: Hub) -> str:
        values = config.require(hub)
        is_set = values.agent.command != HOST.program
        return values.agent.command if is_set else super().command(hub)

    def wrapper_variables(self, hub: Hub, command: str) -> dict[str, str]:
        return command_line.wrapper_variables(hub, command)

    def files(self, place: str, roots: list[str]) -> dict[str, Wanted]:
        rules = [rule for root in roots for rule in claude.allow_rules(root)]
        allow = [Entry(["permissions", "allow"], rule) for rule in rules]
        return {
            f"{self.folder(place)}/settings.json": self.hook_entries() + allow,
            f"{place or os.path.expanduser('~')}/.claude.json": [self.server_entry()],
        }

    def browser_files(self, place: str) -> dict[str, Wanted]:
        return {f"{place or os.path.expanduser('~')}/.claude.json": [self.browser_entry()]}

    def arguments(self, hub: Hub, launch: Launch) -> list[str]:
        return claude.arguments(hub, launch)

    def wire_clone(self, hub: Hub) -> bool:
        settings.wire_clone(hub)
        return True

    def memory_folders(self, hub: Hub, repo: str) -> list[str]:
        return memory.folders(hub, repo)

    def hook_fields(self, hook: Hook) -> dict[str, object]:
        return settings.hook_fields(hook)


WIRING = Claude(HOST)
