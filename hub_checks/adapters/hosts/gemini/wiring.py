"""Connecting and starting Gemini CLI. An extension of our own holds the hooks and the server."""

import json
import os
import shlex

from hub_checks.adapters.hosts import allowed, browser, router, user_files
from hub_checks.adapters.hosts.hook_list import Hook
from hub_checks.adapters.hosts.launch import Launch
from hub_checks.adapters.hosts.user_files import Wanted
from hub_checks.adapters.hosts.wiring import Wiring, as_json
from hub_checks.base.hub import Hub

from . import HOST

EXTENSION = "agent-hub"
RULE = '[[rule]]\n{}\ndecision = "allow"\npriority = 100\n'


class Gemini(Wiring):
    how_to_install = "npm install -g @google/gemini-cli"
    approval = "trust the folder when it asks"
    hook_advice = f"start it and send a message; /extensions there must list {EXTENSION}"
    server_advice = "trust the folder with /permissions, since an untrusted one gets no tool server"

    def folder(self, place: str) -> str:
        return f"{place or os.path.expanduser('~')}/.gemini"

    def files(self, place: str, roots: list[str]) -> dict[str, Wanted]:
        folder = self.folder(place)
        # A server in the settings would take the extension's place, and be allowed in its stead.
        user_files.require_free_name(f"{folder}/settings.json", "mcpServers", allowed.SERVER)
        servers = {allowed.SERVER: router.server(self.name)}
        manifest = {"name": EXTENSION, "version": "1.0.0", "mcpServers": servers}
        prefixes = [shlex.join(words) for root in roots for words in allowed.commands(root)]
        # Beside an mcpName, it warns of each short name that looks like one of its own tools.
        tools = [f"mcp_{allowed.SERVER}_{tool}" for tool in allowed.TOOLS]
        rules = [
            f"toolName = {json.dumps(tools)}",
            f'toolName = "run_shell_command"\ncommandPrefix = {json.dumps(prefixes, ensure_ascii=False)}',
        ]
        return {
            f"{folder}/extensions/{EXTENSION}/gemini-extension.json": as_json(manifest),
            f"{folder}/extensions/{EXTENSION}/hooks/hooks.json": self.hook_file(),
            f"{folder}/policies/{EXTENSION}.toml": "\n".join(map(RULE.format, rules)),
        }

    def browser_files(self, place: str) -> dict[str, Wanted]:
        name, servers = f"{EXTENSION}-browser", {browser.SERVER: router.server(self.name, browser.COMMAND)}
        manifest = {"name": name, "version": "1.0.0", "mcpServers": servers}
        return {f"{self.folder(place)}/extensions/{name}/gemini-extension.json": as_json(manifest)}

    def arguments(self, hub: Hub, launch: Launch) -> list[str]:
        # It splits this option at commas.
        included = "" if "," in hub.root or launch.directory == hub.root else hub.root
        values = {"include-directories": included, "model": launch.model, "prompt-interactive": launch.prompt}
        return [*(f"--{name}={value}" for name, value in values.items() if value), *launch.client_args]

    def hook_fields(self, hook: Hook) -> dict[str, object]:
        return {"name": "hub", "timeout": hook.seconds * 1000}


WIRING = Gemini(HOST)
