"""What the hub asks of a chat service. A `draft` is Markdown, as an agent or the owner wrote it."""

from collections.abc import Iterator
from typing import Protocol

from hub_checks.base.hub import Hub

from .values import Link, Message, Search, ToolCall


class Settings(Protocol):
    user: str
    watch: list[str]
    github_logins: dict[str, str]
    connector: bool


class Connection(Protocol):
    """Reads and posts as the owner, who is `me`. Anything short of a whole answer raises UnknownError."""

    me: str

    def now(self) -> float:
        """The time by the service's clock."""

    def is_reachable(self) -> bool: ...

    def missing_permissions(self) -> list[str]:
        """What the token lacks of all that the hub needs."""

    def history(self, channel: str, before: str = "") -> Iterator[list[Message]]:
        """A channel's top-level messages in pages, newest first. An empty page need not be the last."""

    def newest(self, channel: str) -> Message | None:
        """A channel's newest top-level message."""

    def since(self, channel: str, time: float) -> list[Message]:
        """A channel's top-level messages after a time, oldest first."""

    def thread(self, channel: str, message_id: str) -> list[Message]:
        """The thread that a message is in, oldest first."""

    def workspaces(self) -> list[str]:
        """The parts of the service that must each be searched."""

    def search(self, kind: Search, workspace: str, after: float) -> list[Message]:
        """The matches after a time, newest first. One may stand for its neighbours, and may lack its text."""

    def post(self, channel: str, thread: str, draft: str, patience: float) -> str:
        """Post once, waiting at most `patience` seconds on a rate limit. Returns the message's id, if told.

        Only after `Refused` is it certain that nothing was posted.
        """

    def react(self, channel: str, message_id: str) -> None:
        """Add the service's `reaction`. It is safe to repeat."""

    def link(self, channel: str, message_id: str, thread: str) -> str: ...


class Chat(Protocol):
    name: str
    title: str
    # The emoji that says "done".
    reaction: str
    example_channel: str
    example_message_id: str

    def is_channel(self, text: str) -> bool: ...

    def is_direct(self, channel: str) -> bool:
        """Whether it is a conversation with one person."""

    def is_message_id(self, text: str) -> bool: ...

    def time_of(self, message_id: str) -> float: ...

    def as_shown(self, draft: str) -> str:
        """The text that it would hand back once the draft is posted."""

    def links(self, draft: str) -> list[Link]: ...

    def without_links(self, draft: str) -> str: ...

    def prose(self, draft: str) -> str:
        """A draft without its code and links."""

    def problems(self, draft: str) -> Iterator[str]:
        """Why a draft may not be posted there, each with its next step."""

    def fingerprint(self, draft: str) -> str:
        """What stays the same between a draft and the message that is read back."""

    def tool_call(self, arguments: dict[str, object]) -> ToolCall | None:
        """Read a connector's arguments. None if any of them asks for more than a draft can."""

    def connect(self, hub: Hub, token: str, may_wait: bool = True) -> Connection:
        """A connection with the owner's token. `may_wait` lets it wait out short rate limits."""
