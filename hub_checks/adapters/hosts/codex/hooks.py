"""Codex's hooks."""

from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Dialect, Event

from . import HOST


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


DIALECT = Codex(HOST)
