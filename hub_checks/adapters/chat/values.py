"""What a chat service tells of messages, and how it fails, in the same terms for every service."""

import enum
from typing import NamedTuple

from hub_checks.base.errors import UnknownError


class Message(NamedTuple):
    """Its `id` is unique in its channel, and ids sort by time. Its `text` is outside text, not yet masked."""

    channel: str
    id: str
    time: float
    # The id of the thread's first message, which is its own if it is no reply.
    thread: str
    # Empty for an app that gives no name.
    author: str
    text: str
    # False if `text` only says that it has none.
    has_text: bool
    names_me: bool
    # Such as "has joined".
    is_automatic: bool
    # The time of its newest reply, or 0.
    last_reply: float
    # What `Chat.fingerprint` gives for the draft that it was posted from.
    fingerprint: str


class Search(enum.StrEnum):
    """Each finds replies that the others miss. The values name their cursors in the record."""

    MENTIONS = "mentions"
    DIRECT = "direct messages"
    THREADS = "your threads"


class Link(NamedTuple):
    address: str
    label: str = ""


class ToolCall(NamedTuple):
    """What a connector is asked to send. `target` is the message that it replies or reacts to."""

    channel: str
    target: str = ""
    text: str = ""
    emoji: str = ""


class Cause(enum.Enum):
    RATE_LIMIT = enum.auto()
    NO_THREAD = enum.auto()
    # The channel or message is gone, or closed to the owner.
    NO_PLACE = enum.auto()
    # That text cannot go to that place.
    UNSENDABLE = enum.auto()
    OTHER = enum.auto()


class Refused(UnknownError):
    """The service has certainly not done it. `code` is its own word for the `cause`."""

    def __init__(self, problem: str, next_step: str, cause: Cause, code: str) -> None:
        super().__init__(problem, next_step=next_step)
        self.cause, self.code = cause, code

    @property
    def is_gone(self) -> bool:
        return self.cause in (Cause.NO_THREAD, Cause.NO_PLACE)

    @property
    def is_final(self) -> bool:
        """Whether trying again would not help."""
        return self.is_gone or self.cause == Cause.UNSENDABLE


class NoAnswer(UnknownError):
    """The service could not be reached, or its answer was lost."""
