"""The hooks that plugin.js runs. It sends the shared form, with the tools' arguments as opencode has them."""

from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Dialect, Event

from . import HOST

SHARED_NAMES = {"filePath": "file_path", "oldString": "old_string", "newString": "new_string"}


class Opencode(Dialect):
    events = {
        "SessionStart": dialect.START,
        "SubagentStart": dialect.SUBAGENT,
        "UserPromptSubmit": dialect.PROMPT,
        "PreToolUse": dialect.BEFORE_TOOL,
        "PermissionRequest": dialect.DIALOG,
        "PostToolUse": dialect.AFTER_TOOL,
        "Interrupt": dialect.INTERRUPT,
        "Stop": dialect.STOP,
        "SessionEnd": dialect.END,
    }
    edit_tools, shell_tools = ("write", "edit", "apply_patch"), ("bash",)
    read_tools, search_tools = ("read",), ("grep",)
    served_prefix, served_tools = "{}_", "(?!plan_(?:enter|exit)$).+_.+"
    # It counts an answer only after all of its tools have run.
    tools_before_counts = 30
    reads_rules, prompts_after_block = ("root", "folders"), True
    takes_context = (dialect.START, dialect.SUBAGENT, dialect.PROMPT, dialect.AFTER_TOOL)

    def adjust(self, event: Event) -> None:
        if isinstance(event.arguments, dict) and event.tool in (*self.edit_tools, "read"):
            event.arguments = {SHARED_NAMES.get(key, key): value for key, value in event.arguments.items()}

    def edited_paths(self, event: Event) -> list[str]:
        if event.tool != "apply_patch":
            return super().edited_paths(event)
        return dialect.patched_paths(event.argument("patchText"))

    def outcome(self, event: Event) -> tuple[str, bool | None]:
        code = event.fields.get("exit_code")
        return event.text("tool_response"), None if code is None else code != 0


DIALECT = Opencode(HOST)
