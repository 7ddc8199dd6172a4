"""One question to Claude Code, in a run that can change nothing."""

import json

from hub_checks.adapters.hosts import command_line, wiring
from hub_checks.base import processes
from hub_checks.base.config_schema import Briefing
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

# An allow list is not enough: the user's own rules and auto-memory would still write. --tools is.
LIMITS = (
    "--tools", "Read,Grep,Glob", "--permission-mode", "dontAsk", "--strict-mcp-config",
    "--disable-slash-commands", "--no-session-persistence", "--max-turns", "20",
    # The user's settings stay, since the login may be in them.
    "--settings", json.dumps({"disableAllHooks": True, "autoMemoryEnabled": False}),
)  # fmt: skip
STOPS = {"error_max_budget_usd": "it reached briefing.max_cost", "error_max_turns": "it took too many turns"}


def ask(hub: Hub, request: str, directory: str, limits: Briefing) -> str:
    argv = command_line.words(hub, wiring.command(hub, "claude"))
    argv += [*LIMITS, "--max-budget-usd", str(limits.max_cost), "--output-format", "json", "-p"]
    if limits.model:
        argv += ["--model", limits.model]
    env = wiring.without_sessions()
    # By default it goes on trying for minutes.
    env.setdefault("CLAUDE_CODE_MAX_RETRIES", "3")
    stdin = request.encode(errors="replace")
    result = processes.run(argv, cwd=directory, env=env, stdin=stdin, timeout=limits.timeout)
    try:
        # A wrapper may print lines of its own first. With `verbose` on, the result ends a list of messages.
        reply = json.loads(result.stdout.strip().rpartition(b"\n")[2])
        reply = reply[-1] if isinstance(reply, list) else reply
        text = str(reply.get("result") or "").strip()
    except (ValueError, AttributeError, IndexError):
        raise HubError(processes.complaint(result)) from None
    if reply.get("is_error") or not text:
        raise HubError(STOPS.get(reply.get("subtype")) or text[:200] or "it wrote nothing")
    return text
