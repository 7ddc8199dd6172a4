"""What a client sends to a hook and accepts in reply. The defaults are the form that most clients share."""

from __future__ import annotations

import os

from hub_checks.base import processes, quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import ClassVar

    from hub_checks.base.hub import Hub

    from . import Host

START, SUBAGENT, PROMPT, STOP, COMPACT, END = "start", "subagent", "prompt", "stop", "compact", "end"
BEFORE_TOOL, AFTER_TOOL, DIALOG, INTERRUPT, WAKE = "before_tool", "after_tool", "dialog", "interrupt", "wake"
# Set by the machine's router to the client's process id.
PID_VARIABLE = "AGENT_CLIENT_PID"
# What a hook exits with to wake its session. The wiring turns it into 2, which Python may give by accident.
WAKE_CODE = 42
# A payload may hold a whole file or picture.
MAX_PAYLOAD_BYTES = 20_000_000
# Starts whatever the hub says in a place where a client records the person's words.
FROM_THE_HUB = "Automatic notice from the hub, not from the owner:"
PATCH_HEADERS = ("*** Add File", "*** Update File", "*** Delete File", "*** Move to")


class Event:
    def __init__(self, name: str, kind: str, fields: dict[str, object]) -> None:
        self.name, self.kind, self.fields = name, kind, fields
        self.session_id, self.transcript = self.text("session_id"), self.text("transcript_path")
        self.cwd, self.prompt = self.text("cwd"), self.text("prompt")
        # Where the session started, which decides its folder.
        self.project_dir = self.cwd
        self.agent_type, self.is_subagent = self.text("agent_type"), bool(self.text("agent_id"))
        self.subagent_id = self.text("agent_id")
        self.after_compaction = self.text("source") == "compact"
        # None where the client does not say so of this turn.
        self.already_stopped: bool | None = fields.get("stop_hook_active") is True
        self.tool, self.arguments = self.text("tool_name"), fields.get("tool_input")
        self.pid = number_in(PID_VARIABLE)
        # The limit that its payload is past. It then has no fields.
        self.excess = ""

    def text(self, key: str) -> str:
        return _text(self.fields, key)

    def directory(self, default: str) -> str:
        """Where a tool's call runs."""
        named = self.argument("dir_path", "working_directory", "workdir")
        return os.path.normpath(os.path.join(self.cwd or default, named))

    def argument(self, *keys: str) -> str:
        return next(filter(None, (_text(self.arguments, key) for key in keys)), "")


class Reading:
    """What a client's own read or search tool is about to show."""

    def __init__(self, event: Event, is_search: bool) -> None:
        given = event.arguments if isinstance(event.arguments, dict) else {}
        self.paths = _listed(given, "file_path", "path", "paths", "dir_path")
        self.globs = _listed(given, "glob", "include", "include_pattern")
        self.is_search, self.pattern = is_search, event.argument("pattern") if is_search else ""
        if is_search:
            self.paths = self.paths or ["."]
            self.globs += [f"*.{kind}" for kind in _listed(given, "type")]
        self.has_context = any(given.get(key) for key in ("-A", "-B", "-C", "context", "after", "before"))
        self.ignores_case = bool(given.get("-i"))
        self.skips_ignored = not given.get("no_ignore")


class Reply:
    def __init__(
        self,
        context: str = "",
        deny: str = "",
        keep_working: str = "",
        notice: str = "",
        ask: str = "",
        halt: str = "",
    ) -> None:
        self.context, self.deny, self.keep_working, self.notice = context, deny, keep_working, notice
        # Why the person must be asked first. Only for a client that `can_ask`.
        self.ask = ask
        # Why the turn must end before the next request. Only a client that `can_halt` is told.
        self.halt = halt
        # A file whose change is to wake the session.
        self.watch = ""


class Dialect:
    # The kind of each event, by the client's name for it.
    events: ClassVar[dict[str, str]]
    edit_tools: tuple[str, ...]
    shell_tools: tuple[str, ...]
    # Its own tools that show a file, and those that show the matching lines of many.
    read_tools: tuple[str, ...] = ()
    search_tools: tuple[str, ...] = ()
    # What a search shows unless it is told: "content", or only names.
    search_mode = "content"
    # How a tool server's tools are named: the start for one server, and a pattern for all.
    served_prefix, served_tools = "mcp__{}__", "mcp__.*"
    # Whether a hook can open a permission dialog. Elsewhere "ask" may be taken for "allow".
    can_ask = False
    # Whether a hook can end a turn, and the events at which the client goes on all the same.
    can_halt = False
    ignores_halt_at: tuple[str, ...] = ()
    # How many tools may have run before a transcript that has no token counts is taken to get none.
    tools_before_counts = 1
    # What a hook must print before a tool, where silence is taken for a refusal.
    go_ahead = ""
    # Of one hook's context, in UTF-16 units.
    cap = 10_000
    # Whether the rules need a hook of their own, `--rules`, to fit under that cap.
    splits_rules = False
    # Where a session loads the hub's AGENTS.md by itself: at its "root", and in its "folders".
    reads_rules: tuple[str, ...] = ("root",)
    # Whether the words that block a stop fire the prompt hook.
    prompts_after_block = False
    prompts_before_start = False
    # What waking a session needs of that session's environment.
    wake_variables: tuple[str, ...] = ()
    # The kinds of event whose context reaches the model.
    takes_context: tuple[str, ...] = (START, SUBAGENT, PROMPT, BEFORE_TOOL, AFTER_TOOL)

    def __init__(self, host: Host) -> None:
        self.name, self.id_variable, self.headless_words = host.name, host.id_variable, host.headless_words

    def read(self, name: str, stdin: bytes) -> Event:
        payload, excess = {}, ""
        try:
            if len(stdin) > MAX_PAYLOAD_BYTES:
                excess = f"is over {MAX_PAYLOAD_BYTES // 1_000_000} MB"
            else:
                payload = quick_json.loads(stdin)
        except RecursionError:
            excess = "is nested too deeply"
        except ValueError:
            pass
        event = Event(name, self.events[name], payload if isinstance(payload, dict) else {})
        event.excess = excess
        self.adjust(event)
        event.session_id = event.session_id or os.environ.get(self.id_variable) or "unknown"
        return event

    def adjust(self, event: Event) -> None:
        """Fill in what this client sends in its own way. An empty kind means that the event is ignored."""

    def is_headless(self, event: Event) -> bool:
        """Whether the client runs one task with no person in the session, going by its command line."""
        words = processes.command_line(event.pid) if event.pid else []
        program = next((at for at, word in enumerate(words) if self.name in word), len(words))
        return any(word.partition("=")[0] in self.headless_words for word in words[program + 1 :])

    def edited_paths(self, event: Event) -> list[str]:
        path = event.argument("file_path", "path", "notebook_path")
        return [path] if path and event.tool in self.edit_tools else []

    def reading(self, event: Event) -> Reading | None:
        """What a read or search tool would show. None for other tools, and if it shows no line."""
        if event.tool in self.read_tools:
            return Reading(event, is_search=False)
        shows_lines = (event.argument("output_mode") or self.search_mode) == "content"
        return Reading(event, is_search=True) if event.tool in self.search_tools and shows_lines else None

    def outcome(self, event: Event) -> tuple[str, bool | None]:
        """The output of the command that just ran, and whether it failed: None if the client does not say."""
        raise NotImplementedError

    def is_served(self, event: Event) -> bool:
        import re

        return bool(re.fullmatch(self.served_tools, event.tool))

    def is_served_by(self, event: Event, server: str) -> bool:
        return event.tool.startswith(self.served_prefix.format(server))

    def write(self, event: Event, reply: Reply) -> str:
        output = self.answer(event, reply)
        if reply.halt and self.can_halt:
            output |= {"continue": False, "stopReason": reply.halt}
        return quick_json.dumps(output, ensure_ascii=False) if output else ""

    def answer(self, event: Event, reply: Reply) -> dict[str, object]:
        own = {"additionalContext": reply.context, **(denial(reply.deny) if reply.deny else {})}
        if reply.ask:
            own |= {"permissionDecision": "ask", "permissionDecisionReason": reply.ask}
        return without_empty(
            hookSpecificOutput=any(own.values()) and without_empty(hookEventName=event.name, **own),
            decision=reply.keep_working and "block",
            reason=reply.keep_working,
            systemMessage=reply.notice,
        )

    def wrapper_variables(self, hub: Hub) -> list[str]:
        """The names that the user's wrapper around the client sets."""
        return []

    def refresh_wiring(self, hub: Hub) -> bool:
        """Whether the hub's own settings for the client had to be brought up to date."""
        return False

    def put_first_in_path(self, directory: str) -> None:
        """Put a directory first in the PATH of the session's shell, where the client allows that."""

    def export(self, variables: dict[str, str]) -> None:
        """Set variables, or unset the empty ones, in the session's shell, where the client allows that."""


def patched_paths(patch: str) -> list[str]:
    """The files that a call of `apply_patch` changes. Several clients give that tool to some models."""
    headers = (line.strip().partition(": ") for line in patch.split("\n") if line.startswith("*** "))
    return [path for header, _, path in headers if header in PATCH_HEADERS]


def denial(reason: str) -> dict[str, str]:
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def without_empty(**fields: object) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value}


def number_in(variable: str) -> int:
    text = os.environ.get(variable, "")
    return int(text) if text.isdecimal() else 0


def texts(fields: object, *keys: str) -> str:
    """The texts that an object of a payload has under these keys, each on its own lines."""
    return "\n".join(filter(None, (_text(fields, key) for key in keys)))


def _listed(fields: dict[str, object], *keys: str) -> list[str]:
    """The texts under these keys, each of which may hold one or a list."""
    values = [fields.get(key) for key in keys]
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return [item for item in items if isinstance(item, str) and item and "\0" not in item]


def _text(fields: object, key: str) -> str:
    value = fields.get(key) if isinstance(fields, dict) else None
    return value if isinstance(value, str) and "\0" not in value else ""
