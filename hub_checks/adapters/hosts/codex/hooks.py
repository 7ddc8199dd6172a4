"""Codex's hooks."""

import os

from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Dialect, Event
from hub_checks.base import files

from . import HOST

TAIL_BYTES = 100_000


class Codex(Dialect):
    events = {
        "SessionStart": dialect.START,
        "SubagentStart": dialect.SUBAGENT,
        "UserPromptSubmit": dialect.PROMPT,
        "PreToolUse": dialect.BEFORE_TOOL,
        "PermissionRequest": dialect.DIALOG,
        "PostToolUse": dialect.AFTER_TOOL,
        "Interrupt": dialect.INTERRUPT,
        "Stop": dialect.STOP,
        "PreCompact": dialect.COMPACT,
        "SessionEnd": dialect.END,
    }
    edit_tools, shell_tools = ("apply_patch",), ("Bash",)
    # Past it, the middle is dropped.
    cap, splits_rules = 9000, True
    reads_rules, wake_variables = ("root", "folders"), ("PATH", HOST.place_variable)

    def edited_paths(self, event: Event) -> list[str]:
        return dialect.patched_paths(event.argument("command")) if event.tool in self.edit_tools else []

    def outcome(self, event: Event) -> tuple[str, bool | None]:
        """The payload has no exit code. The transcript mostly has it by now, in the command's record."""
        try:
            start = max(os.path.getsize(event.transcript) - TAIL_BYTES, 0)
            tail = files.read_bytes(event.transcript, start, start + TAIL_BYTES).decode(errors="replace")
        except (OSError, files.Unreadable):
            tail = ""
        record = tail.partition(f'"type":"CommandExecution","id":"{event.text("tool_use_id")}"')[2]
        code = record.partition("\n")[0].partition('"exit_code":')[2][:1]
        return event.text("tool_response"), code != "0" if code.isdecimal() else None


DIALECT = Codex(HOST)
