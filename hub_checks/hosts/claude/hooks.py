"""What Claude Code sends to a hook, and what it accepts in reply."""

from __future__ import annotations

import json
import os
import shlex

from ...core import files

# Counted in UTF-16 units. One more, and the model gets a 2 KB preview instead.
CONTEXT_CAP = 10_000
EVENTS = {
    "SessionStart": "start",
    "SubagentStart": "subagent",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
    "PreCompact": "compact",
    "SessionEnd": "end",
}


class Event:
    def __init__(self, name: str, stdin: bytes) -> None:
        try:
            payload = json.loads(stdin)
        except (ValueError, RecursionError):
            payload = {}
        fields = payload if isinstance(payload, dict) else {}
        texts = {key: value for key, value in fields.items() if isinstance(value, str) and "\0" not in value}
        self.name = name
        self.kind = EVENTS.get(name, "")
        self.session_id = texts.get("session_id") or session_id() or "unknown"
        self.transcript = texts.get("transcript_path", "")
        self.agent_type = texts.get("agent_type", "")
        self.after_compaction = texts.get("source") == "compact"
        self.already_stopped = fields.get("stop_hook_active") is True
        self.project_dir = os.environ.get("CLAUDE_PROJECT_DIR", "")
        pid = os.environ.get("CLAUDE_PID", "")
        self.pid = int(pid) if pid.isdecimal() else 0


def session_id() -> str | None:
    """The session whose shell runs this process."""
    return os.environ.get("CLAUDE_CODE_SESSION_ID")


def context(event: Event, text: str) -> str:
    if not text or event.kind != "subagent":
        return text
    return json.dumps({"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}})


def keep_working(reason: str) -> str:
    return json.dumps({"decision": "block", "reason": reason})


def notice(text: str) -> str:
    return json.dumps({"systemMessage": text})


def export(variables: dict[str, str]) -> None:
    """Set variables, or unset the empty ones, for every shell command of the session."""
    if path := os.environ.get("CLAUDE_ENV_FILE"):
        lines = (
            f"export {key}={shlex.quote(value)}" if value else f"unset {key}"
            for key, value in variables.items()
        )
        files.append(path, "".join(f"{line}\n" for line in lines))
