"""Connecting and starting Cursor."""

from hub_checks.adapters.hosts import dialect, router
from hub_checks.adapters.hosts.entries import DEFAULT, Entry
from hub_checks.adapters.hosts.hook_list import Hook
from hub_checks.adapters.hosts.launch import Launch, options
from hub_checks.adapters.hosts.user_files import Wanted
from hub_checks.adapters.hosts.wiring import Wiring
from hub_checks.base.hub import Hub

from . import HOST
from .hooks import ALLOW

# The editor does not start a user-level server in the project.
SERVER_VARIABLES = {HOST.project_variable: "${workspaceFolder}"}


class Cursor(Wiring):
    how_to_install = "the installer on cursor.com/cli"
    approval = "trust the workspace, and approve the server hub and its tools"
    hook_advice = "open the hub or a tied checkout in it, trust the workspace and send a message"
    server_advice = "approve the server hub in its MCP settings"

    def files(self, place: str, roots: list[str]) -> dict[str, Wanted]:
        server = self.server_entry(env=SERVER_VARIABLES)
        return {
            f"{self.folder(place)}/hooks.json": [Entry(["version"], 1, DEFAULT), *self.hook_entries()],
            f"{self.folder(place)}/mcp.json": [server],
        }

    def browser_files(self, place: str) -> dict[str, Wanted]:
        return {f"{self.folder(place)}/mcp.json": [self.browser_entry(env=SERVER_VARIABLES)]}

    def arguments(self, hub: Hub, launch: Launch) -> list[str]:
        return [*options({"--model": launch.model}), *launch.client_args, *options({"--": launch.prompt})]

    def hook_item(self, hook: Hook) -> dict[str, object]:
        otherwise = f"echo {router.quote(ALLOW)}" if hook.kind == dialect.BEFORE_TOOL else "exit 0"
        command = router.hook_command(self.name, hook.event, otherwise=otherwise)
        item = {"command": command, **hook.matcher, "timeout": hook.seconds}
        if hook.kind == dialect.STOP:
            # Cursor would drop a conversation's sixth follow-up, and its mail. The hub limits them by turn.
            item["loop_limit"] = None
        return item


WIRING = Cursor(HOST)
