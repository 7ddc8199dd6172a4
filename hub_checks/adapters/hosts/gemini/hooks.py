"""Gemini CLI's hooks."""

from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Dialect, Event, Reading, Reply

from . import HOST

CONTEXT_END = "</hook_context>"


class Gemini(Dialect):
    # No PreCompress: it fires before every request to the model.
    events = {
        "SessionStart": dialect.START,
        "BeforeAgent": dialect.PROMPT,
        "BeforeTool": dialect.BEFORE_TOOL,
        "Notification": dialect.DIALOG,
        "AfterTool": dialect.AFTER_TOOL,
        "AfterAgent": dialect.STOP,
        "SessionEnd": dialect.END,
    }
    edit_tools, shell_tools = ("write_file", "replace"), ("run_shell_command",)
    read_tools, search_tools = ("read_file",), ("grep_search", "read_many_files")
    served_tools = "mcp_.*"
    can_halt = True
    reads_rules, prompts_after_block = (), True
    takes_context = (dialect.START, dialect.PROMPT, dialect.AFTER_TOOL)

    def adjust(self, event: Event) -> None:
        # In a headless run, the brief is put in front of the prompt.
        event.prompt = event.prompt.rpartition(CONTEXT_END)[2].strip()
        if event.kind == dialect.DIALOG and event.text("notification_type") != "ToolPermission":
            event.kind = ""

    def reading(self, event: Event) -> Reading | None:
        given = event.arguments if isinstance(event.arguments, dict) else {}
        if given.get("names_only") or not (reading := super().reading(event)):
            return None
        reading.ignores_case = not given.get("case_sensitive")
        if event.tool == "read_many_files":
            # It takes files, folders and globs alike.
            reading.paths += reading.globs
            reading.globs = [glob for glob in reading.globs if "*" in glob] or reading.globs
        return reading

    def outcome(self, event: Event) -> tuple[str, bool | None]:
        # The model is told the exit code last, and only if it is not 0.
        told = dialect.texts(event.fields.get("tool_response"), "llmContent")
        output, found, code = told.partition("Output: ")[2].rpartition("\nExit Code: ")
        has_failed = bool(found) and code.count("\n") < 5 and code[:1] != "0"
        return output if has_failed else told, has_failed

    def is_served_by(self, event: Event, server: str) -> bool:
        context = event.fields.get("mcp_context")
        return isinstance(context, dict) and context.get("server_name") == server

    def answer(self, event: Event, reply: Reply) -> dict[str, object]:
        return {"decision": "deny", "reason": reply.deny} if reply.deny else super().answer(event, reply)


DIALECT = Gemini(HOST)
