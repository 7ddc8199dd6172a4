"""The steps in one of Codex's rollout files.

A call's outcome may come twice: as an event, and as the text that the model saw. The first one counts.
Older versions have only the text, and calls made from a script have only the event.
"""

import re
import shlex
from collections.abc import Iterator
from urllib.parse import unquote

import msgspec

from hub_checks.adapters.hosts import json_lines, prompts, tools
from hub_checks.adapters.hosts.records import Fields, Line
from hub_checks.adapters.hosts.steps import Kind, Skipped, Step
from hub_checks.adapters.hosts.tool_calls import Calls, digest

SHELLS = ("exec_command", "shell", "shell_command", "container.exec")
NOTICES = (
    "# AGENTS.md instructions",
    "<image",
    "</image>",
    "Warning: apply_patch was requested",
    "Another language model started",
)
# The editor's extension puts the open files before this.
REQUEST = "## My request for Codex:"
EXIT_CODE = re.compile(r"^(?:Exit code:|Process exited with code) (-?\d+)$", re.MULTILINE)
RUNNING = re.compile(r"^Process running with session ID (\d+)$", re.MULTILINE)
# Its reading goes through the shell.
READ = re.compile(
    r"(?:cat|nl -ba|sed -n '?[\d,]+p'?|head -n ?\d+) ([\w./@+][\w./@+-]*)(?: \| sed -n '?[\d,]+p'?)?"
)
EVENTS = ("item_completed", "patch_apply_end", "exec_command_end", "task_complete", "error")
MOST_REMEMBERED = 10_000


class Metadata(msgspec.Struct, gc=False):
    compaction_output: bool = False


class Record(msgspec.Struct, gc=False):
    type: str
    payload: msgspec.Raw
    timestamp: str = ""
    ordinal: int | None = None
    metadata: Metadata | None = None


class Typed(msgspec.Struct, gc=False):
    type: str = ""
    role: str = ""


RECORD, TYPED = msgspec.json.Decoder(Record), msgspec.json.Decoder(Typed)


class Transcript:
    def __init__(self, directory: str, by_subagent: bool, skipped: Skipped) -> None:
        self.calls, self.skipped = Calls(directory, by_subagent), skipped
        # Where a subagent's own records start, after its copy of the parent's.
        self.first_own = 0
        # A digest of the thread so far. In an older fork, the copies have no ids and new times.
        self.so_far = ""
        self.ended: set[str] = set()
        # The call that started each process, by the process and by the calls that poll it.
        self.started_by: dict[str, str] = {}

    def read(self, path: str) -> Iterator[Step]:
        for record in json_lines.records(path, RECORD, self.skipped):
            if record.type in ("session_meta", "turn_context"):
                self._settings(json_lines.fields(record.payload, self.skipped))
            elif self._is_own(record) and (typed := json_lines.decode(record.payload, TYPED, self.skipped)):
                self.calls.set_time(record.timestamp)
                if record.type == "event_msg" and typed.type in EVENTS:
                    yield from self._event(typed.type, json_lines.fields(record.payload, self.skipped))
                elif record.type == "response_item" and typed.type != "reasoning":
                    yield from self._item(typed, json_lines.fields(record.payload, self.skipped))
        yield from self.calls.unfinished()

    def _is_own(self, record: Record) -> bool:
        """Whether it may hold a step: not a parent's record, nor a summary."""
        return (
            record.type in ("response_item", "event_msg")
            and (record.ordinal is None or record.ordinal >= self.first_own)
            and not (record.metadata and record.metadata.compaction_output)
        )

    def _settings(self, payload: Fields) -> None:
        self.so_far = payload.text("id") or self.so_far
        self.first_own = self.first_own or payload.count("subagent_history_start_ordinal")
        self.calls.is_task |= payload.text("source") in ("exec", "mcp")
        self.calls.directory = payload.text("cwd") or self.calls.directory
        self.calls.branch = payload.text("git.branch") or self.calls.branch

    def _id(self, content: str) -> str:
        self.so_far = digest(self.so_far, content)
        return self.so_far

    def _item(self, typed: Typed, item: Fields) -> Iterator[Step]:
        call = item.text("call_id")
        if typed.role in ("user", "assistant"):
            texts = [part.text("text") for part in item.items("content")]
            key = self._id("\n".join(texts))
            if typed.role == "assistant":
                yield from self.calls.said(Kind.ANSWER, key, "\n".join(texts))
            else:
                yield from self.calls.said(Kind.PROMPT, key, _typed(item, texts))
                if texts and texts[0].startswith("<user_shell_command>"):
                    yield from self.calls.said(Kind.REPLY, key, prompts.between(texts[0], "command"))
        elif typed.type.endswith("_call"):
            self.ended.discard(call)
            if steps := self._call(call, item):
                yield from self.calls.begin(call, self._id(call), steps)
        elif typed.type.endswith("_call_output"):
            yield from self._output(self.started_by.pop(call, call), item)

    def _call(self, call: str, item: Fields) -> list[Step]:
        name = item.text("name")
        if item.text("type") == "local_shell_call":
            return _command(item.get("action.command"), item.text("action.working_directory"))
        if name not in (*SHELLS, "apply_patch", "write_stdin"):
            return tools.other_call(name, Line(item.text("arguments").encode()))
        given = json_lines.fields(item.text("arguments") or "{}", self.skipped)
        if name == "apply_patch":
            return tools.patch(item.text("input") or given.text("input"))
        if name == "write_stdin" and (started := self.started_by.pop(str(given.get("session_id")), "")):
            self.started_by[call] = started
        return _command(given.get("cmd") or given.get("command"), given.text("workdir"))

    def _output(self, call: str, item: Fields) -> Iterator[Step]:
        if call not in self.calls.waiting:
            return
        text = item.text("output", "output.content") or "\n".join(
            part.text("text") for part in item.items("output")
        )
        if text.startswith('{"output"'):
            old = Line(text.encode())
            yield from self._end(call, bool(old.get("metadata.exit_code")), old.text("output"))
            return
        head, is_framed, output = text.partition("Output:\n")
        if running := RUNNING.search(head):
            self.started_by[running[1]] = call
        elif code := EXIT_CODE.search(head):
            yield from self._end(call, code[1] != "0", output)
        elif "rejected by user" in head or head.startswith("aborted"):
            self.calls.cancel(call)
        else:
            # Only a command or a patch is known to have failed by the form of its output.
            may_fail = self.calls.awaits(call, Kind.COMMAND, Kind.EDIT) and not is_framed
            yield from self._end(call, may_fail and not text.startswith("Success"), text)

    def _event(self, kind: str, event: Fields) -> Iterator[Step]:
        if kind in ("task_complete", "error"):
            if message := event.text("error.message", "message"):
                yield self.calls.error(digest(self.so_far, message), message)
            return
        item = Fields(event.get("item")) if kind == "item_completed" else event
        call = item.text("call_id", "id")
        steps = _changes(item.get("changes")) or _command(item.get("command"), item.text("cwd"))
        if item.text("status") == "declined":
            self.calls.cancel(call)
        elif steps and call not in self.ended:
            if call not in self.calls.waiting:
                yield from self.calls.begin(call, self._id(call), steps)
            failed = (
                bool(item.get("exit_code")) or item.text("status") == "failed" or item.get("success") is False
            )
            yield from self._end(call, failed, item.text("aggregated_output", "stderr", "stdout"))

    def _end(self, call: str, failed: bool, output: str) -> Iterator[Step]:
        if len(self.ended) > MOST_REMEMBERED:
            self.ended.clear()
        self.ended.add(call)
        return self.calls.end(call, digest(self.so_far, call), failed, output)


def _typed(item: Fields, texts: list[str]) -> str:
    sources = item.items("internal_chat_message_metadata_passthrough.content_item_metadata")
    if len(sources) == len(texts):
        texts = [
            text
            for text, source in zip(texts, sources, strict=True)
            if source.text("provenance.type") in ("user", "")
        ]
    return prompts.typed([text.rpartition(REQUEST)[2] for text in texts], NOTICES)


def _command(given: object, directory: str) -> list[Step]:
    if isinstance(given, list):
        words = list(map(str, given))
        given = words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
    if not isinstance(given, str):
        return []
    if directory.startswith("file://"):
        directory = unquote(directory.removeprefix("file://"))
    steps = tools.command(given, directory)
    if read := READ.fullmatch(given):
        steps.append(Step(Kind.READ, path=read[1], directory=directory))
    return steps


def _changes(changes: object) -> list[Step]:
    steps = []
    for path, fields in changes.items() if isinstance(changes, dict) else ():
        change = Fields(fields)
        step = tools.from_diff(change.text("move_path") or path, change.text("unified_diff"))
        if change.text("type") == "add":
            step.added = change.text("content")
        elif change.text("type") == "delete":
            step.removed = change.text("content")
        steps.append(step)
    return steps
