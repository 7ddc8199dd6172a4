"""The steps in one of Claude Code's files. Most of a file is tool output, which is not decoded."""

import re
from collections.abc import Iterator

import msgspec

from hub_checks.adapters.hosts import json_lines, prompts
from hub_checks.adapters.hosts.steps import Kind, Skipped, Step
from hub_checks.adapters.hosts.tool_calls import Calls
from hub_checks.adapters.hosts.tools import Tools

TOOLS = Tools(
    shells=("Bash", "PowerShell"),
    editors=("Write", "Edit", "MultiEdit", "NotebookEdit"),
    readers=("Read",),
    path=("file_path", "notebook_path"),
    added=("new_string", "content", "new_source"),
    removed="old_string",
)
# Records that repeat a message as it was sent to the model.
ASIDES = ("api-request-blob",)
PLAN = "ExitPlanMode"
INTERRUPTED = "[Request interrupted by user"
NOTICES = (
    INTERRUPTED,
    "Caveat: The messages below",
    "This session is being continued from a previous conversation",
    "Stop hook feedback:",
)
NOTHING = msgspec.Raw(b'""')
# The person's words when they refuse a tool call.
REFUSAL = re.compile(
    r"The user doesn't want to (?:proceed|take this action)(?:.*?the user said:\n(.*))?", re.DOTALL
)
NEVER_RAN = ("<tool_use_error>Sibling tool call", "<tool_use_error>Cancelled", "[Request interrupted")


class Block(msgspec.Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    input: msgspec.Raw = NOTHING
    tool_use_id: str = ""
    is_error: bool | None = None
    content: msgspec.Raw = NOTHING


class Message(msgspec.Struct, gc=False):
    content: str | list[Block] = ""
    model: str | None = None


class Origin(msgspec.Struct, gc=False):
    kind: str = ""


class Attachment(msgspec.Struct, rename="camel", gc=False):
    type: str = ""
    prompt: msgspec.Raw = NOTHING
    command_mode: str = "prompt"
    origin: Origin | str | None = None
    is_meta: bool = False


class Fork(msgspec.Struct, rename="camel", gc=False):
    message_uuid: str = ""


class Record(msgspec.Struct, rename="camel", gc=False):
    type: str
    uuid: str = ""
    timestamp: str = ""
    cwd: str = ""
    git_branch: str | None = None
    message: Message | str | None = None
    attachment: Attachment | None = None
    forked_from: Fork | None = None
    is_sidechain: bool = False
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False
    entrypoint: str | None = None
    origin: Origin | str | None = None
    operation: str = ""
    content: msgspec.Raw = NOTHING


RECORD = msgspec.json.Decoder(Record)
CONTENT = msgspec.json.Decoder(str | list[Block] | None)


class Transcript:
    def __init__(self, directory: str, by_subagent: bool, skipped: Skipped) -> None:
        self.calls, self.by_subagent, self.skipped = Calls(directory), by_subagent, skipped
        # Prompts typed during a turn. Older versions record them only as entering and leaving the queue.
        self.queued: list[Step] = []
        self.taken: list[Step] = []
        # The call whose plan was last put to the person.
        self.plan = ""

    def read(self, path: str) -> Iterator[Step]:
        calls = self.calls
        for record in json_lines.records(path, RECORD, self.skipped):
            if record.type not in ("user", "assistant", "attachment", "queue-operation"):
                if record.type not in ASIDES and isinstance(record.message, Message):
                    self.skipped.unknown += 1
                continue
            calls.set_time(record.timestamp)
            calls.directory, calls.branch = record.cwd or calls.directory, record.git_branch or calls.branch
            calls.by_subagent = self.by_subagent or record.is_sidechain
            calls.is_task = _is_task(record)
            key = (record.forked_from and record.forked_from.message_uuid) or record.uuid or record.timestamp
            if record.type == "queue-operation":
                self._queue(record)
            elif record.attachment:
                yield from self._attachment(record.attachment, key)
            elif not isinstance(record.message, Message):
                self.skipped.unknown += 1
            elif record.type == "assistant":
                yield from self.taken
                self.taken.clear()
                yield from self._assistant(record, record.message, key)
            elif not record.is_compact_summary:
                yield from self._user(record, record.message, key)
        yield from calls.unfinished()

    def _assistant(self, record: Record, message: Message, key: str) -> Iterator[Step]:
        for index, block in enumerate(_blocks(message.content)):
            if block.type == "tool_use":
                given = json_lines.fields(block.input, self.skipped)
                if block.name != PLAN:
                    yield from self.calls.begin(block.id, f"{key}.{index}", TOOLS.steps(block.name, given))
                else:
                    self.plan = block.id
                    yield from self.calls.said(Kind.ANSWER, f"{key}.{index}", given.text("plan"))
            elif block.type == "text" and (text := block.text.strip()):
                if record.is_api_error_message:
                    yield self.calls.error(f"{key}.{index}", text)
                elif message.model != "<synthetic>":
                    yield from self.calls.said(Kind.ANSWER, f"{key}.{index}", text)

    def _user(self, record: Record, message: Message, key: str) -> Iterator[Step]:
        blocks = _blocks(message.content)
        for index, block in enumerate(blocks):
            if block.type == "tool_result":
                yield from self._result(block, f"{key}.{index}")
        if not record.is_meta:
            yield from self._prompt([block.text for block in blocks if block.type == "text"], key)

    def _result(self, block: Block, key: str) -> Iterator[Step]:
        call, failed = block.tool_use_id, bool(block.is_error)
        output = "\n".join(self._texts(block.content)) if failed or self.calls.needs_output(call) else ""
        refusal = REFUSAL.match(output) if failed else None
        if refusal or (call and call == self.plan):
            self.calls.decide()
        if refusal or (failed and output.startswith(NEVER_RAN)):
            self.calls.cancel(call)
            yield from self._prompt([refusal[1]] if refusal and refusal[1] else [], key)
        else:
            output = output.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
            yield from self.calls.end(call, key, failed, output)

    def _attachment(self, attachment: Attachment, key: str) -> Iterator[Step]:
        if attachment.type == "queued_command":
            self.taken.clear()
            if attachment.command_mode == "prompt" and not attachment.is_meta:
                yield from self._prompt(self._texts(attachment.prompt), key)

    def _queue(self, record: Record) -> None:
        if record.operation == "enqueue":
            text = _typed(self._texts(record.content))
            step = self.calls.stamp(Step(Kind.PROMPT, text=text), f"queued {record.timestamp}")
            self.queued = [*self.queued[-20:], step]
        elif record.operation == "popAll":
            self.queued.clear()
        elif self.queued:
            step = self.queued.pop(0)
            if record.operation == "remove" and step.text and not step.text.startswith("/"):
                self.taken = [*self.taken[-20:], step]

    def _prompt(self, texts: list[str], key: str) -> Iterator[Step]:
        if texts and texts[0].startswith((INTERRUPTED, "<command-name>")) and not self.calls.by_subagent:
            self.calls.decide()
        if texts and texts[0].startswith("<bash-input>"):
            return self.calls.said(Kind.REPLY, key, prompts.between(texts[0], "bash-input"))
        return self.calls.said(Kind.PROMPT, key, _typed(texts))

    def _texts(self, content: msgspec.Raw) -> list[str]:
        blocks = _blocks(json_lines.decode(content, CONTENT, self.skipped) or "")
        return [block.text for block in blocks if block.type == "text"]


def _is_task(record: Record) -> bool:
    """Whether a program wrote it: `claude -p`, the SDK, a peer or a timer. Old versions do not say."""
    origin = record.origin or (record.attachment and record.attachment.origin)
    if isinstance(origin, Origin) and origin.kind:
        return origin.kind != "human"
    return (record.entrypoint or "").startswith("sdk-")


def _blocks(content: str | list[Block]) -> list[Block]:
    return [Block("text", content)] if isinstance(content, str) else content


def _typed(texts: list[str]) -> str:
    # A skill or a custom command. Built-in ones, which ask nothing of the agent, start with their name.
    if texts and texts[0].startswith("<command-message>"):
        return " ".join(prompts.between(texts[0], tag) for tag in ("command-name", "command-args")).strip()
    return prompts.typed(texts, NOTICES)
