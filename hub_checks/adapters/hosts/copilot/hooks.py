"""Copilot CLI's hooks."""

import os

from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Dialect, Event, Reply

from . import HOST


class Copilot(Dialect):
    events = {
        "sessionStart": dialect.START,
        "subagentStart": dialect.SUBAGENT,
        "userPromptSubmitted": dialect.PROMPT,
        "preToolUse": dialect.BEFORE_TOOL,
        "notification": dialect.DIALOG,
        "postToolUse": dialect.AFTER_TOOL,
        "agentStop": dialect.STOP,
        "preCompact": dialect.COMPACT,
        "sessionEnd": dialect.END,
    }
    edit_tools, shell_tools = ("create", "edit", "apply_patch"), ("bash",)
    read_tools, search_tools, search_mode = ("view",), ("grep", "rg"), "files_with_matches"
    served_prefix, served_tools = "{}-", ".+-.+"
    reads_rules, prompts_after_block = ("root", "folders"), True
    prompts_before_start = True

    def adjust(self, event: Event) -> None:
        event.session_id = event.text("parentAgentId") or event.text("sessionId")
        event.is_subagent, event.agent_type = bool(event.text("parentAgentId")), event.text("agentName")
        event.subagent_id = event.text("sessionId") if event.is_subagent else ""
        event.transcript = event.text("transcriptPath") or _transcript(event.session_id)
        event.tool, event.arguments = event.text("toolName"), event.fields.get("toolArgs")
        if event.kind == dialect.DIALOG and event.text("notification_type") != "permission_prompt":
            event.kind = ""

    def edited_paths(self, event: Event) -> list[str]:
        if event.tool != "apply_patch":
            return super().edited_paths(event)
        return dialect.patched_paths(event.text("toolArgs") or event.argument("input", "patch"))

    def outcome(self, event: Event) -> tuple[str, bool | None]:
        output, _, status = dialect.texts(event.fields.get("toolResult"), "textResultForLlm").rpartition("<")
        return output, "exit code " in status and "exit code 0" not in status

    def answer(self, event: Event, reply: Reply) -> dict[str, object]:
        return dialect.without_empty(
            additionalContext=reply.context,
            decision=reply.keep_working and "block",
            reason=reply.keep_working,
            **(dialect.denial(reply.deny) if reply.deny else {}),
        )


def _transcript(session_id: str) -> str:
    """Where a session's transcript is, which the start and prompt hooks are not told."""
    home = os.environ.get(HOST.place_variable) or os.path.expanduser("~/.copilot")
    return os.path.join(home, "session-state", session_id, "events.jsonl")


DIALECT = Copilot(HOST)
