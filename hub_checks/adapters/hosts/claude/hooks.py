"""Claude Code's hooks."""

import os

from hub_checks.adapters import hosts
from hub_checks.adapters.hosts import dialect
from hub_checks.adapters.hosts.dialect import Dialect, Event, Reply
from hub_checks.base import config, files
from hub_checks.base.cache import open_cache
from hub_checks.base.hub import Hub
from hub_checks.base.text import shell_word

from . import HOST, LOCAL_SETTINGS


class Claude(Dialect):
    events = {
        "SessionStart": dialect.START,
        "SubagentStart": dialect.SUBAGENT,
        "UserPromptSubmit": dialect.PROMPT,
        "PreToolUse": dialect.BEFORE_TOOL,
        "PermissionRequest": dialect.DIALOG,
        "PostToolUse": dialect.AFTER_TOOL,
        "PostToolUseFailure": dialect.AFTER_TOOL,
        "FileChanged": dialect.WAKE,
        "Stop": dialect.STOP,
        "PreCompact": dialect.COMPACT,
        "SessionEnd": dialect.END,
    }
    edit_tools, shell_tools = ("Edit", "Write", "NotebookEdit"), ("Bash",)
    read_tools, search_tools, search_mode = ("Read",), ("Grep",), "files_with_matches"
    # One unit over the cap, and the model gets a 2 KB preview instead.
    splits_rules = True
    can_ask = can_halt = True
    ignores_halt_at = ("PostToolUseFailure",)
    takes_context = (*Dialect.takes_context, dialect.COMPACT)
    wake_variables = (HOST.place_variable,)

    def adjust(self, event: Event) -> None:
        # Its cwd follows the agent's cd.
        event.project_dir = os.environ.get(HOST.project_variable, "")
        event.pid = dialect.number_in("CLAUDE_PID") or event.pid
        # Copilot and Cursor run Claude Code's hook files too, and have hooks of their own.
        if "cursor_version" in event.fields or ("timestamp" in event.fields and "COPILOT_CLI" in os.environ):
            event.kind = ""

    def is_headless(self, event: Event) -> bool:
        if attended := os.environ.get("CLAUDE_CODE_SESSION_ATTENDED"):
            return attended == "0"
        return os.environ.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk-")

    def outcome(self, event: Event) -> tuple[str, bool | None]:
        if event.name == "PostToolUseFailure":
            first, _, rest = (error := event.text("error")).partition("\n")
            return rest if first.startswith("Exit code ") else error, event.fields.get(
                "is_interrupt"
            ) is not True
        return dialect.texts(event.fields.get("tool_response"), "stdout", "stderr"), False

    def write(self, event: Event, reply: Reply) -> str:
        if "cursor_version" in event.fields:
            is_before_tool = self.events[event.name] == dialect.BEFORE_TOOL
            return hosts.named("cursor").dialect().go_ahead if is_before_tool else ""
        # What a compaction hook prints joins the request for the summary.
        return (
            reply.context if event.kind == dialect.COMPACT and reply.context else super().write(event, reply)
        )

    def answer(self, event: Event, reply: Reply) -> dict[str, object]:
        output = super().answer(event, reply)
        if reply.watch and reply.context and isinstance(specific := output["hookSpecificOutput"], dict):
            specific["watchPaths"] = [reply.watch]
        return output

    def wrapper_variables(self, hub: Hub) -> list[str]:
        values = config.load(hub).values
        if values is None or values.agent.command == "claude":
            return []
        from hub_checks.adapters.hosts import command_line

        return list(command_line.wrapper_variables(hub, values.agent.command))

    def refresh_wiring(self, hub: Hub) -> bool:
        # An update empties the cache, and a move changes the key.
        cache, path = open_cache(hub, "claude-wiring"), hub.path(LOCAL_SETTINGS)
        if cache.get(path, files.signature(path)) or not os.path.exists(hub.records("setup.json")):
            return False
        from . import settings

        has_changed = settings.wire_clone(hub)
        cache.put(path, files.signature(path), True)
        return has_changed

    def put_first_in_path(self, directory: str) -> None:
        if (path := os.environ.get("CLAUDE_ENV_FILE")) and os.pathsep not in directory:
            files.append(path, f'export PATH={shell_word(directory)}:"$PATH"\n')

    def export(self, variables: dict[str, str]) -> None:
        if path := os.environ.get("CLAUDE_ENV_FILE"):
            lines = (
                f"export {key}={shell_word(value)}" if value else f"unset {key}"
                for key, value in variables.items()
            )
            files.append(path, "".join(f"{line}\n" for line in lines))


DIALECT = Claude(HOST)
