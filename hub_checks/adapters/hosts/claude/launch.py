"""The command line and settings that start Claude Code for one folder."""

import json
import os
import re
import shlex

from hub_checks.adapters.hosts import allowed, router
from hub_checks.adapters.hosts.launch import Launch, options
from hub_checks.base import environment
from hub_checks.base.hub import Hub

from . import settings


def arguments(hub: Hub, launch: Launch) -> list[str]:
    server = {"command": "/bin/sh", "args": ["-c", f"exec {router.quote(hub.path('bin', 'hub'))} mcp"]}
    values = {
        "--add-dir": hub.root if launch.folder else "",
        "--settings": _settings_path(hub, launch) if launch.folder else "",
        "--agents": json.dumps(launch.specialists, ensure_ascii=False) if launch.specialists else "",
        "--model": launch.model,
        "--effort": launch.effort,
        "--remote-control": launch.remote_name,
    }
    # This and --add-dir take lists, so each must be followed by another option or joined to its value.
    servers = "--mcp-config=" + json.dumps({"mcpServers": {allowed.SERVER: server}}, ensure_ascii=False)
    return [servers, *options(values), *launch.client_args, *options({"--": launch.prompt})]


def allow_rules(root: str = "") -> list[str]:
    commands = (f"Bash({shlex.join(words)}:*)" for words in allowed.commands(root))
    return [*commands, *(f"mcp__{allowed.SERVER}__{tool}" for tool in allowed.TOOLS)]


def write_settings(hub: Hub, launch: Launch) -> None:
    """Write a folder's settings into the hub. They are passed by flag, so the checkout is left alone."""
    if launch.folder is None:
        return
    notes = re.sub(r"([\[\]*?\\])", r"\\\1", hub.path(launch.folder))
    # Inside the hub its own hooks apply as well, and only an identical command is run once.
    hooks = (
        settings.hook_table()
        if _is_in_hub(hub, launch)
        else settings.hook_table(hub.command("hub"), shlex.quote(launch.folder))
    )
    content = {
        settings.MEMORY_KEY: hub.path(launch.folder, "memory"),
        "disableAllHooks": False,
        "attribution": {"commit": "", "pr": ""},
        "permissions": {
            "allow": [*allow_rules(hub.root), f"Edit(/{notes}/STATE.md)"],
            "deny": [f"Agent({name})" for name in launch.hidden_agents],
        },
        "hooks": hooks,
    }
    if environment.BYPASS in os.environ:
        # The owner has said so in the grant, and nobody is there to say it again.
        content["skipDangerousModePermissionPrompt"] = True
    settings.write(_settings_path(hub, launch), content)


def _is_in_hub(hub: Hub, launch: Launch) -> bool:
    return launch.directory == hub.path(launch.folder or "")


def _settings_path(hub: Hub, launch: Launch) -> str:
    if _is_in_hub(hub, launch):
        name = "in-hub.json"
    else:
        name = "in-checkout-bypass.json" if environment.BYPASS in os.environ else "in-checkout.json"
    return os.path.join(hub.records("launch", launch.folder or ""), name)
