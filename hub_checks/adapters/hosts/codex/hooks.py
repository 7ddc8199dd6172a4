"""Codex's hooks."""

from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Dialect, Event

from . import HOST

PATCH_HEADERS = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")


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
        return patched_paths(event.argument("command")) if event.tool in self.edit_tools else []


def patched_paths(patch: str) -> list[str]:
    headers = (line.strip().partition(": ") for line in patch.split("\n") if line.startswith("*** "))
    return [path for header, _, path in headers if header in PATCH_HEADERS]


DIALECT = Codex(HOST)
