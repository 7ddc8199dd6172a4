"""Copilot CLI's sessions: session-state/ID/events.jsonl, which holds its subagents' events too."""

import itertools
import os
import re
from collections.abc import Iterator

import msgspec

from hub_checks.adapters.hosts import json_lines, prompts
from hub_checks.adapters.hosts.history import History, Wanted, files_in
from hub_checks.adapters.hosts.records import Fields
from hub_checks.adapters.hosts.steps import Kind, PastSession, Skipped, Step
from hub_checks.adapters.hosts.tool_calls import Calls
from hub_checks.adapters.hosts.tools import Tools

TOOLS = Tools(
    shells=("bash", "powershell"),
    editors=("create", "edit", "str_replace", "str_replace_editor"),
    readers=("view",),
    path=("path",),
    added=("new_str", "file_text"),
    removed="old_str",
    patchers=("apply_patch",),
)
PLACES = ("session.start", "session.resume", "session.context_changed")
TOLD = (
    "user.message",
    "assistant.message",
    "tool.execution_start",
    "tool.execution_complete",
    "session.error",
)
# Older versions give the code only in the output's last line.
EXIT_CODE = re.compile(r"with exit code (-?\d+)>\s*\Z")
MOST_BEFORE_START = 50


class Event(msgspec.Struct, rename="camel", gc=False):
    type: str
    data: msgspec.Raw
    id: str = ""
    timestamp: str = ""
    agent_id: str | None = None


EVENT = msgspec.json.Decoder(Event)


class Copilot(History):
    host = "copilot"
    tells_tasks = False

    def find(self, folder: str, is_wanted: Wanted) -> Iterator[PastSession]:
        # Older versions have one file for a session, and no folder.
        for path in files_in(folder, "session-state/*/events.jsonl") + files_in(
            folder, "session-state/*.jsonl"
        ):
            if (session := self.at(path)) and is_wanted(session.directory):
                yield session

    def at(self, transcript: str) -> PastSession | None:
        session_id = os.path.basename(transcript.removesuffix("/events.jsonl").removesuffix(".jsonl"))
        for event in itertools.islice(json_lines.records(transcript, EVENT, Skipped()), MOST_BEFORE_START):
            if event.type in PLACES and (directory := _place(json_lines.fields(event.data, Skipped()))[0]):
                return self.in_files(session_id, directory, [transcript])
        return None

    def steps(self, session: PastSession, skipped: Skipped) -> Iterator[Step]:
        calls = Calls(session.directory)
        for event in json_lines.records(session.files[0], EVENT, skipped):
            if event.type in PLACES and not event.agent_id:
                directory, branch = _place(json_lines.fields(event.data, skipped))
                calls.directory, calls.branch = directory or calls.directory, branch
            elif event.type in TOLD:
                data = json_lines.fields(event.data, skipped)
                calls.set_time(event.timestamp)
                calls.by_subagent = bool(event.agent_id or data.text("parentToolCallId"))
                yield from _steps(calls, event, data)
        yield from calls.unfinished()


def _place(data: Fields) -> tuple[str, str]:
    return data.text("context.cwd", "cwd"), data.text("context.branch", "branch")


def _steps(calls: Calls, event: Event, data: Fields) -> Iterator[Step]:
    call = data.text("toolCallId")
    if event.type == "user.message":
        if data.text("source") in ("", "user") and not data.get("isAutopilotContinuation"):
            yield from calls.said(Kind.PROMPT, event.id, prompts.typed([data.text("content")]))
    elif event.type == "assistant.message":
        yield from calls.said(Kind.ANSWER, event.id, data.text("content"))
    elif event.type == "session.error":
        yield calls.error(event.id, data.text("message"))
    elif event.type == "tool.execution_start":
        yield from calls.begin(
            call, event.id, TOOLS.steps(data.text("toolName"), Fields(data.get("arguments")))
        )
    elif data.text("error.code") in ("rejected", "denied"):
        calls.cancel(call)
    else:
        # The detailed text is without what hooks added.
        output = data.text("error.message", "result.detailedContent", "result.content")
        stated = EXIT_CODE.search(output[-100:]) if calls.needs_output(call) else None
        code = data.get("shellExecution.exitCode") or (stated and int(stated[1]))
        yield from calls.end(call, event.id, bool(code) or data.get("success") is False, output)


HISTORY = Copilot()
