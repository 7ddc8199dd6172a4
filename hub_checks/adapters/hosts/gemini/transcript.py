"""The steps in Gemini CLI's chat files. A message is written again, whole, each time it changes."""

import re
from collections.abc import Iterator

from hub_checks.adapters.hosts import json_lines, prompts
from hub_checks.adapters.hosts.records import Fields
from hub_checks.adapters.hosts.steps import Kind, Skipped, Step
from hub_checks.adapters.hosts.tool_calls import Calls
from hub_checks.adapters.hosts.tools import Tools

TOOLS = Tools(
    shells=("run_shell_command",),
    editors=("write_file", "replace"),
    readers=("read_file",),
    path=("file_path", "absolute_path"),
    added=("new_string", "content"),
    removed="old_string",
    directory=("dir_path", "directory"),
)
NOTICES = (
    "I ran the following shell command",
    "System: ",
    "Please continue.",
    "Here is the user's editor context",
)
ATTACHED = "--- Content from referenced files ---"
EXIT_CODE = re.compile(r"^Exit Code: (-?\d+)$", re.MULTILINE)
FRAME = re.compile(r"^(?:</?untrusted_context>\n?|Output: |Process Group PGID: .*\n?)", re.MULTILINE)


class Transcript:
    def __init__(self, directory: str, skipped: Skipped) -> None:
        self.calls, self.skipped = Calls(directory), skipped
        self.done: set[str] = set()
        # A prompt waits for the next message, which shows whether it is new.
        self.prompt: list[Step] = []

    def read(self, path: str) -> Iterator[Step]:
        is_one_object = path.endswith(".json")
        read = json_lines.whole_file if is_one_object else json_lines.records
        for record in map(Fields, read(path, json_lines.OBJECT, self.skipped)):
            if record.text("sessionId"):
                self.calls.by_subagent = record.text("kind") == "subagent"
            for message in record.items("messages") or record.items("$set.messages") or [record]:
                if key := message.text("id"):
                    yield from self._message(key, message)
        yield from self._take_prompt()
        yield from self.calls.unfinished()

    def _take_prompt(self) -> list[Step]:
        taken, self.prompt = self.prompt, []
        return taken

    def _message(self, key: str, message: Fields) -> Iterator[Step]:
        self.calls.set_time(message.text("timestamp"))
        kind, texts = message.text("type"), _texts(message, "displayContent") or _texts(message, "content")
        # Compression writes its summary and the messages that it keeps as new ones, which name no model.
        if kind == "gemini" and message.items("content") and not message.text("model"):
            self.prompt = []
            return
        yield from self._take_prompt()
        if texts and key not in self.done:
            self.done.add(key)
            text = "".join(texts)
            if kind == "user":
                own = "\n".join(texts).partition(ATTACHED)[0].partition("\n<hook_context>")[0]
                self.prompt = list(self.calls.said(Kind.PROMPT, key, prompts.typed([own], NOTICES)))
            elif kind == "error":
                yield self.calls.error(key, text)
            elif kind == "gemini":
                yield from self.calls.said(Kind.ANSWER, key, text)
        for index, call in enumerate(message.items("toolCalls")):
            yield from self._call(f"{key}.{call.text('id') or index}", call)

    def _call(self, key: str, call: Fields) -> Iterator[Step]:
        if key in self.done:
            return
        name, status = call.text("name"), call.text("status")
        self.calls.cancel(key)
        if status != "cancelled":
            yield from self.calls.begin(key, key, TOOLS.steps(name, Fields(call.get("args"))))
        if status in ("success", "error"):
            self.done.add(key)
            responses = (Fields(part.get("functionResponse.response")) for part in call.items("result"))
            output = "".join(response.text("error", "output") for response in responses)
            output, failed = output.partition("\n\n<hook_context>")[0], status == "error"
            if name in TOOLS.shells:
                failed = failed or EXIT_CODE.findall(output)[-1:] not in ([], ["0"])
                output = FRAME.sub("", output)
            yield from self.calls.end(key, key, failed, output)


def _texts(message: Fields, field: str) -> list[str]:
    parts = (part.text("text") for part in message.items(field) if not part.get("thought"))
    return list(filter(None, (message.text(field), *parts)))
