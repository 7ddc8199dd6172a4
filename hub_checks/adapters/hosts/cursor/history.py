"""Cursor's sessions: projects/PROJECT/agent-transcripts/ID.jsonl, or ID/ID.jsonl beside ID/subagents/.

Its records have no ids and no tool's outcome, so every call counts as having succeeded.
"""

import contextlib
import glob
import os
import re
from collections.abc import Iterator
from datetime import datetime

from hub_checks.adapters.hosts import json_lines, prompts
from hub_checks.adapters.hosts.history import History, Wanted, directory_among_paths, files_in
from hub_checks.adapters.hosts.records import Fields
from hub_checks.adapters.hosts.steps import Kind, PastSession, Skipped, Step
from hub_checks.adapters.hosts.tool_calls import Calls, digest
from hub_checks.adapters.hosts.tools import Tools

TOOLS = Tools(
    shells=("Shell",),
    editors=("Write", "StrReplace", "Delete", "EditNotebook"),
    readers=("Read", "ReadFile"),
    path=("path", "file_path", "target_notebook"),
    added=("new_string", "contents", "content"),
    removed="old_string",
    directory=("working_directory",),
    patchers=("ApplyPatch",),
)
# Monday, Aug 24, 2026, 3:01 PM (UTC-5)
STAMP = re.compile(r"<timestamp>\w+, ([^()<]+) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)</timestamp>")
# Stands where the model's reasoning was.
HIDDEN = "[REDACTED]"


class Cursor(History):
    host = "cursor"

    def find(self, folder: str, is_wanted: Wanted) -> Iterator[PastSession]:
        for project in sorted(glob.glob(f"{glob.escape(folder)}/projects/*")):
            paths = files_in(project, "agent-transcripts/*/*.jsonl") + files_in(
                project, "agent-transcripts/*.jsonl"
            )
            if paths and (directory := _directory(project, paths)) and is_wanted(directory):
                for path in paths:
                    session_id = os.path.basename(path).removesuffix(".jsonl")
                    subagents = files_in(f"{project}/agent-transcripts/{session_id}", "subagents/*.jsonl")
                    yield self.in_files(session_id, directory, [path, *subagents])

    def steps(self, session: PastSession, skipped: Skipped) -> Iterator[Step]:
        for index, path in enumerate(session.files):
            calls, so_far = Calls(session.directory, by_subagent=index > 0), ""
            with contextlib.suppress(OSError):
                calls.time = os.path.getmtime(path)
            for record in map(Fields, json_lines.records(path, json_lines.OBJECT, skipped)):
                for block in record.items("message.content"):
                    time = _time(block.text("text")) if record.text("role") == "user" else 0
                    calls.time = time or calls.time
                    # Without a time, two sessions that start with the same words would pass for a fork.
                    so_far = digest(so_far or ("" if time else os.path.basename(path)), str(block.fields))
                    yield from _steps(calls, so_far, record.text("role"), block)


def _steps(calls: Calls, key: str, role: str, block: Fields) -> Iterator[Step]:
    text = block.text("text")
    if block.text("type") == "tool_use":
        return calls.whole(key, TOOLS.steps(block.text("name"), Fields(block.get("input"))))
    if role == "user":
        return calls.said(Kind.PROMPT, key, prompts.typed([prompts.between(text, "user_query")]))
    return calls.said(Kind.ANSWER, key, text.removesuffix(HIDDEN))


def _time(text: str) -> float:
    if found := STAMP.search(text):
        zone = f"{found[2] or '+'}{found[3] or 0:0>2}{found[4] or '00'}"
        with contextlib.suppress(ValueError):
            return datetime.strptime(f"{found[1]} {zone}", "%b %d, %Y, %I:%M %p %z").timestamp()
    return 0


def _directory(project: str, paths: list[str]) -> str:
    trust = Fields(
        next(json_lines.whole_file(f"{project}/.workspace-trusted", json_lines.OBJECT, Skipped()), None)
    )
    name = _words(os.path.basename(project))
    return trust.text("workspacePath") or directory_among_paths(paths, lambda path: _words(path) == name)


def _words(path: str) -> list[str]:
    return re.findall("[A-Za-z0-9]+", path)


HISTORY = Cursor()
