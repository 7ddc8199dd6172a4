"""Connecting and starting Copilot CLI."""

from hub_checks.adapters.hosts import allowed, router
from hub_checks.adapters.hosts.hook_list import Hook
from hub_checks.adapters.hosts.launch import Launch, options
from hub_checks.adapters.hosts.user_files import Wanted
from hub_checks.adapters.hosts.wiring import Wiring
from hub_checks.base.hub import Hub

from . import HOST


class Copilot(Wiring):
    how_to_install = "npm install -g @github/copilot"
    approval = "trust the folder and, unless bin/work started it, allow the tools of the server hub"
    hook_advice = "start it and send a message; a project's disableAllHooks turns them off"
    server_advice = "start it again; /mcp there shows whether the server hub is enabled"

    def files(self, place: str, roots: list[str]) -> dict[str, Wanted]:
        return {
            f"{self.folder(place)}/hooks/agent-hub.json": self.hook_file(version=1),
            f"{self.folder(place)}/mcp-config.json": [self.server_entry()],
        }

    def browser_files(self, place: str) -> dict[str, Wanted]:
        return {f"{self.folder(place)}/mcp-config.json": [self.browser_entry()]}

    def arguments(self, hub: Hub, launch: Launch) -> list[str]:
        # Its rules cannot name a subcommand, and bin/hub as a whole is not harmless.
        launchers = [hub.command(name, launch.directory == hub.root) for name in allowed.LAUNCHERS]
        tools = [
            *(f"{allowed.SERVER}({tool})" for tool in allowed.TOOLS),
            *(f"shell({launcher}:*)" for launcher in launchers),
        ]
        words = [f"--allow-tool={tool}" for tool in tools]
        words += options(
            {"--add-dir": hub.root, "--model": launch.model, "--reasoning-effort": launch.effort}
        )
        if launch.prompt:
            words.append(f"--interactive={launch.prompt}")
        return [*words, *launch.client_args]

    def hook_item(self, hook: Hook) -> dict[str, object]:
        command = router.hook_command(self.name, hook.event)
        return {"type": "command", **hook.matcher, "bash": command, "timeoutSec": hook.seconds}


WIRING = Copilot(HOST)
