"""Cursor's hooks."""

import os

from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Dialect, Event, Reply
from hub_checks.base import quick_json

from . import HOST

# Before a tool, Cursor takes silence for a refusal.
ALLOW = '{"permission": "allow"}'


class Cursor(Dialect):
    events = {
        "sessionStart": dialect.START,
        "beforeSubmitPrompt": dialect.PROMPT,
        "preToolUse": dialect.BEFORE_TOOL,
        "postToolUse": dialect.AFTER_TOOL,
        "stop": dialect.STOP,
        "preCompact": dialect.COMPACT,
        "sessionEnd": dialect.END,
    }
    edit_tools, shell_tools = ("Write", "Delete"), ("Shell",)
    read_tools, search_tools = ("Read",), ("Grep",)
    # Its hooks are not told which server a tool belongs to.
    served_tools = "MCP:.*"
    prompts_after_block = True
    go_ahead = ALLOW
    takes_context = (dialect.START, dialect.AFTER_TOOL)

    def adjust(self, event: Event) -> None:
        event.session_id = event.text("conversation_id") or event.session_id
        event.project_dir = os.environ.get(HOST.project_variable, "")
        event.cwd = event.cwd or event.project_dir
        # Its loop_count is of the whole conversation, so it says nothing of this turn.
        event.already_stopped = None
        if event.kind == dialect.STOP and event.text("status") != "completed":
            event.kind = dialect.INTERRUPT

    def outcome(self, event: Event) -> tuple[str, bool | None]:
        try:
            result = quick_json.loads(event.text("tool_output") or "{}")
        except (ValueError, RecursionError):
            return event.text("tool_output"), None
        code = result.get("exitCode") if isinstance(result, dict) else None
        return dialect.texts(result, "output", "stdout", "stderr"), None if code is None else code != 0

    def write(self, event: Event, reply: Reply) -> str:
        return super().write(event, reply) or (ALLOW if event.kind == dialect.BEFORE_TOOL else "{}")

    def answer(self, event: Event, reply: Reply) -> dict[str, object]:
        if reply.deny:
            return {"permission": "deny", "user_message": reply.deny, "agent_message": reply.deny}
        if event.kind == dialect.PROMPT:
            return {"continue": True}
        return dialect.without_empty(additional_context=reply.context, followup_message=reply.keep_working)


DIALECT = Cursor(HOST)
