"""A past session and its steps, in the same form for every host. Nothing is masked or cut yet."""

from enum import StrEnum

import msgspec


class Kind(StrEnum):
    PROMPT = "prompt"
    # What else the person typed: the answer to an agent's question, or a command of their own.
    REPLY = "reply"
    ANSWER = "answer"
    COMMAND = "command"
    EDIT = "edit"
    READ = "read"
    ERROR = "error"
    # What the agent wrote to any other tool: a task list, a subagent's brief, a ticket.
    CALL = "call"


class Step(msgspec.Struct, gc=False, omit_defaults=True):
    """One thing that was said or done."""

    kind: Kind
    # The same in every copy of the step, so that a resumed or forked session counts once.
    id: str = ""
    time: float = 0
    # The words, the command line or the error.
    text: str = ""
    # The file that was edited or read. It is absolute wherever the directory is known.
    path: str = ""
    # An edit's new and old text. Both may hold lines that it left as they were.
    added: str = ""
    removed: str = ""
    # Whether a command failed. Its error is the next step. An edit that failed is only an error.
    failed: bool = False
    # The commits that git reported while a command ran, each as "HASH SUBJECT".
    commits: tuple[str, ...] = ()
    directory: str = ""
    branch: str = ""
    by_subagent: bool = False
    # Whether a prompt came from a program, as in a headless run.
    is_task: bool = False
    # When the person last approved, refused or interrupted before this step, or answered its question.
    decided: float = 0


class PastSession(msgspec.Struct, frozen=True):
    """A session as its host keeps it."""

    host: str
    id: str
    # Where it started.
    directory: str
    # Its own file, then its subagents'.
    files: tuple[str, ...]
    # Changes whenever the session does.
    signature: str


class Skipped(msgspec.Struct):
    """The records that could not be read, by cause."""

    torn: int = 0
    huge: int = 0
    unknown: int = 0

    @property
    def total(self) -> int:
        return self.torn + self.huge + self.unknown
