"""One question to Codex, in a run that can change nothing."""

import json

from hub_checks.adapters.hosts import command_line, wiring
from hub_checks.base import processes
from hub_checks.base.config_schema import Briefing
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

# Without the last, it waits for an unreachable model until the time is up.
FEATURES_OFF = ("hooks", "plugins", "apps", "multi_agent", "unbounded_connection_retries")
LIMITS = (
    # A command that one of the user's rules allows would run outside the sandbox.
    "--sandbox", "read-only", "--ignore-rules", "--ephemeral", "--skip-git-repo-check",
    "-c", 'web_search="disabled"', "-c", 'approval_policy="never"',
    *(word for feature in FEATURES_OFF for word in ("--disable", feature)),
)  # fmt: skip


def ask(hub: Hub, request: str, directory: str, limits: Briefing) -> str:
    program = command_line.words(hub, wiring.command(hub, "codex"))
    env = wiring.without_sessions()
    # Leaving out the user's whole config would lose their model and provider too.
    listing = processes.run(
        [*program, "mcp", "list", "--json", "--disable", "plugins"], cwd=directory, env=env
    )
    try:
        servers = [json.dumps(server["name"]) for server in json.loads(listing.stdout)]
    except (ValueError, TypeError, KeyError):
        raise HubError(processes.complaint(listing)) from None
    switched_off = ", ".join(f"{name}={{enabled=false}}" for name in servers)
    argv = [*program, "exec", *LIMITS, "-c", f"mcp_servers={{{switched_off}}}", "-"]
    stdin = request.encode(errors="replace")
    result = processes.run(argv, cwd=directory, env=env, stdin=stdin, timeout=limits.timeout)
    if result.returncode:
        # It echoes the request first, where any line may look like an error.
        result.stderr = result.stderr.strip().rpartition(b"\n")[2]
        raise HubError(processes.complaint(result))
    if not (text := result.stdout.decode(errors="replace").strip()):
        raise HubError("it wrote nothing")
    return text
