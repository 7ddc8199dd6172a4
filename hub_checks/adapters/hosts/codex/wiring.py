"""Connecting and starting Codex."""

import json
from typing import Any

from hub_checks.adapters.hosts import allowed, dialect, user_files
from hub_checks.adapters.hosts.hook_list import Hook
from hub_checks.adapters.hosts.launch import Launch, options
from hub_checks.adapters.hosts.user_files import Wanted
from hub_checks.adapters.hosts.wiring import Wiring
from hub_checks.base import environment
from hub_checks.base.hub import Hub

from . import HOST

RULES = "rules/agent-hub.rules"
SANDBOX = "sandbox_workspace_write"
# Codex allows these hooks no longer.
SHORT_HOOKS, SHORT_SECONDS = (dialect.END, dialect.INTERRUPT), 3
# A tool server gets only the variables that its entry names.
SERVER_VARIABLES = [
    environment.HUB, environment.FOLDER, environment.HOST, environment.DIRECTORY,
    "CODEX_HOME", "HF_HOME", "XDG_CACHE_HOME", "SSH_AUTH_SOCK",
]  # fmt: skip


class Codex(Wiring):
    how_to_install = "npm install -g @openai/codex"
    approval = 'trust the folder, and trust the hooks at "Hooks need review"'
    hook_advice = "start it and send a message; /hooks there shows any hook that waits for review"
    server_advice = "start it again; /mcp there shows whether the server hub is enabled"

    def files(self, place: str, roots: list[str]) -> dict[str, Wanted]:
        folder = self.folder(place)
        server = self.server_entry(
            "mcp_servers",
            env_vars=SERVER_VARIABLES,
            tools={tool: {"approval_mode": "approve"} for tool in allowed.TOOLS},
        )
        return {
            f"{folder}/hooks.json": self.hook_entries(),
            f"{folder}/config.toml": [server],
            f"{folder}/{RULES}": _rules(roots),
            # At user level, a relative rule would let any repo's bin/journal out of the sandbox.
            **{f"{root}/.codex/{RULES}": _rules([""]) for root in roots},
        }

    def browser_files(self, place: str) -> dict[str, Wanted]:
        variables = [*SERVER_VARIABLES, "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"]
        # The first start downloads the server.
        server = self.browser_entry("mcp_servers", env_vars=variables, startup_timeout_sec=60)
        return {f"{self.folder(place)}/config.toml": [server]}

    def arguments(self, hub: Hub, launch: Launch) -> list[str]:
        effort = launch.effort and f'model_reasoning_effort="{launch.effort}"'
        # The shared server would run the hooks with another terminal's variables, and never end the session.
        words = ["--no-daemon", *options({"--model": launch.model, "-c": effort})]
        # The sandbox keeps .git read-only even in a writable folder, and fails on a root that walls shut.
        walled = [hub.path(launch.folder) if launch.folder else "", launch.door]
        ours = filter(None, walled) if launch.is_walled else [hub.root, hub.records()]
        roots = [*self._table(self.place(hub), SANDBOX).get("writable_roots", []), *ours]
        # With --add-dir instead, Codex exits in a folder that is not trusted yet.
        words += ["-c", f"{SANDBOX}.writable_roots={json.dumps(roots, ensure_ascii=False)}"]
        return [*words, *launch.client_args, *options({"--": launch.prompt})]

    def hook_blocker(self, place: str) -> str:
        trusted = self._table(place, "hooks").get("state", {})
        return "" if any("hooks.json:" in key for key in trusted) else "its hooks have not been reviewed"

    def hook_fields(self, hook: Hook) -> dict[str, object]:
        return {"timeout": SHORT_SECONDS if hook.kind in SHORT_HOOKS else hook.seconds}

    def _table(self, place: str, name: str) -> dict[str, Any]:
        path = f"{self.folder(place)}/config.toml"
        table = user_files.editor(path).parse(user_files.read(path) or "").unwrap().get(name)
        return table if isinstance(table, dict) else {}


def _rules(roots: list[str]) -> str:
    """What a rule allows runs outside the sandbox, where it can write the hub and see other sessions."""
    patterns = (json.dumps(words, ensure_ascii=False) for root in roots for words in allowed.commands(root))
    return "".join(f'prefix_rule(pattern={pattern}, decision="allow")\n' for pattern in patterns)


WIRING = Codex(HOST)
