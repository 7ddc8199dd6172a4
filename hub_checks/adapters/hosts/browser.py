"""Browser tools for agents: Playwright's MCP server, with a profile that only this hub's sessions use."""

import os
import shutil

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

SERVER = "hub-browser"
# What the router is asked for, and the command that it hands over to.
COMMAND = "browser"
PACKAGE = "@playwright/mcp@0.0.88"


def require_npx() -> str:
    if not (npx := shutil.which("npx")):
        raise HubError("browser tools need npx", next_step="install Node.js 18 or later")
    return npx


def become_server(hub: Hub) -> None:
    npx, directory = require_npx(), hub.local("browser")
    os.makedirs(directory, mode=0o700, exist_ok=True)
    # In a client's checkout, its .npmrc and node_modules would decide what is run.
    os.chdir(directory)
    places = [f"--user-data-dir={directory}/profile", f"--output-dir={directory}/output"]
    os.execv(npx, [npx, "--yes", PACKAGE, *places])
