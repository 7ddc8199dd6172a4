"""Connecting and starting opencode. Our plugins hold everything, so its config files stay as they are."""

import os

from hub_checks.adapters.hosts import allowed, browser, hook_list, router, user_files
from hub_checks.adapters.hosts.launch import Launch
from hub_checks.adapters.hosts.user_files import Wanted
from hub_checks.adapters.hosts.wiring import Wiring, as_json
from hub_checks.base import files
from hub_checks.base.hub import Hub

from . import HOST

CONFIG_FILES = ("config.json", "opencode.json", "opencode.jsonc")
SERVER_PLUGIN = """\
// Made by `bin/hub connect`. It adds a tool server.
export const AgentHubServer = async () => ({{
  config: async (config) => {{
    config.mcp = {{ ...config.mcp, ...{servers} }}
  }},
}})
"""


class Opencode(Wiring):
    how_to_install = "npm install -g opencode-ai"
    approval = "nothing needs approving; restart it if it is open"
    hook_advice = "start it with no subcommand and without --pure, and send a message"
    server_advice = "start it again; opencode mcp list shows whether the server hub is connected"

    def folder(self, place: str) -> str:
        return f"{place or os.path.expanduser('~/.config')}/opencode"

    def files(self, place: str, roots: list[str]) -> dict[str, Wanted]:
        folder = self.folder(place)
        for name in CONFIG_FILES:
            user_files.require_free_name(f"{folder}/{name}", "mcp", allowed.SERVER)
        return {
            f"{folder}/plugins/agent-hub.js": self._hook_plugin(),
            f"{folder}/plugins/agent-hub-tools.js": self._server_plugin(allowed.SERVER, "mcp"),
        }

    def browser_files(self, place: str) -> dict[str, Wanted]:
        plugin = self._server_plugin(browser.SERVER, browser.COMMAND)
        return {f"{self.folder(place)}/plugins/agent-hub-browser.js": plugin}

    def arguments(self, hub: Hub, launch: Launch) -> list[str]:
        values = {"model": launch.model, "prompt": launch.prompt}
        return [*(f"--{name}={value}" for name, value in values.items() if value), *launch.client_args]

    def _hook_plugin(self) -> str:
        hooks = {
            hook.event: {
                "command": router.hook_command(self.name, hook.event),
                "seconds": hook.seconds,
                **hook.matcher,
            }
            for hook in hook_list.of(HOST.dialect())
        }
        source = files.read_text(os.path.join(os.path.dirname(__file__), "plugin.js"))
        return source.replace("HOOKS = {}", f"HOOKS = {as_json(hooks).strip()}")

    def _server_plugin(self, name: str, command: str) -> str:
        server = router.server(self.name, command)
        servers = {name: {"type": "local", "command": [server["command"], *server["args"]]}}
        return SERVER_PLUGIN.format(servers=as_json(servers).strip())


WIRING = Opencode(HOST)
