"""What comms keeps on this clone: drafts, how far it has read, and what waits for the owner."""

import enum
from hashlib import sha256

from .. import quick_json
from ..schema import Struct, Timestamp
from ..store import REPORTED, SET_ASIDE, Record


class State(enum.StrEnum):
    NEW = "new"
    HELD = "held"
    WAITING = "waiting"
    READY = "ready"
    # It may have been posted, so it is never posted again.
    UNCONFIRMED = "unconfirmed"
    SENT = "sent"
    RETURNED = "returned"
    DROPPED = "dropped"


class DraftKind(enum.StrEnum):
    REPLY = "reply"
    REACT = "react"


class Draft(Struct):
    """A message or a reaction on its way out."""

    channel: str
    # Empty for a top-level message.
    thread: str
    text: str
    kind: DraftKind = DraftKind.REPLY
    claims: list[str] = []
    answers: list[str] = []
    asks: list[str] = []
    expects_more: bool = False
    # The header's `from`, which nothing vouches for.
    signed: str = ""
    session: str = ""
    folder: str = ""
    written: Timestamp = 0
    state: State = State.NEW
    reason: str = ""
    # Whether it could not be checked or sent. None in a record from before this field.
    is_blocked: bool | None = None
    changed: Timestamp = 0
    approval: str = ""
    # Once it has passed: when, and the whole message that it is a part of, which is empty for a reaction.
    checked: Timestamp = 0
    message: str = ""
    # What the check could not tell, which only the owner's own approval makes up for.
    unchecked: str = ""
    # Once it is being posted: the id of the newest message before it, and then its own.
    after: str = ""
    ts: str = ""

    @property
    def id(self) -> str:
        content = quick_json.dumps([self.channel, self.thread, self.kind, self.text])
        return f"d-{sha256(content.encode()).hexdigest()[:10]}"

    @property
    def to(self) -> str:
        return f"{self.channel} reply {self.thread}" if self.thread else f"{self.channel} top-level"

    @property
    def answered(self) -> str:
        """The newest message that it answers, which is the one that its reaction goes on."""
        return max(self.answers, default=self.thread)

    @property
    def is_open(self) -> bool:
        return self.state in (State.NEW, State.HELD, State.WAITING, State.READY)

    @property
    def is_settled(self) -> bool:
        return self.state in (State.SENT, State.RETURNED, State.DROPPED)

    @property
    def is_unknown(self) -> bool:
        """Whether it could not be checked or sent, or may have been posted."""
        is_blocked = self.reason.startswith("unknown: ") if self.is_blocked is None else self.is_blocked
        return is_blocked or self.state == State.UNCONFIRMED

    def line(self) -> str:
        return f"{self.id} to {self.to}: {self.state}" + (f" ({self.reason})" if self.reason else "")


class Event(Struct):
    """Something new on a forge or in a chat. `source` names the service, and `text` is outside text."""

    key: str
    source: str
    # In the hub's own words, so that the brief can show it.
    what: str
    url: str
    text: str
    channel: str = ""
    thread: str = ""
    # The message's id.
    ts: str = ""
    # When it was handed over, and to which folder. With none, it went to the owner.
    at: Timestamp = 0
    folder: str = ""


class OwnedThread(Struct):
    """Replies after the message `since` go to `session`, or with it gone to `folder`, or to the owner."""

    folder: str
    session: str
    since: str
    until: Timestamp


class Cursor(Struct):
    """How far one source has been read. Nothing from before `start` is routed."""

    start: Timestamp
    # When its last whole reading began.
    cursor: Timestamp
    # Of a channel's reading that was cut off: when it began, and the oldest message that it came to.
    began: Timestamp = 0
    reached: str = ""


class Progress(Struct):
    sources: dict[str, Cursor] = {}
    # By CHANNEL/ID: the thread of each message, and the newest reply read in each thread.
    seen: dict[str, str] = {}
    newest: dict[str, str] = {}


class Problem(Struct):
    """Something that could not be read, and the forge or chat service that it is on, if any."""

    service: str
    text: str


class Missed(Struct):
    at: Timestamp
    ticks: int


class Tick(Struct):
    at: Timestamp | None = None
    gaps: list[Missed] = []
    # Before `Problem`, each was its text alone, which began with the service's title.
    problems: list[Problem | str] = []

    def unread(self) -> list[Problem]:
        return [
            Problem(problem.partition(":")[0].lower(), problem) if isinstance(problem, str) else problem
            for problem in self.problems
        ]

    def missed_ticks(self) -> int:
        return sum(gap.ticks for gap in self.gaps)


DRAFTS = Record("comms/drafts/*", Draft, REPORTED, "a draft's text and whether it was sent", durable=True)
NEEDS_YOU = Record(
    "comms/needs-you.json", dict[str, Event], SET_ASIDE, "the messages that need you", durable=True
)
# What was routed to a folder, until it is answered.
HANDED = Record("comms/handed.json", dict[str, Event], SET_ASIDE, "the items that agents have", durable=True)
THREADS = Record(
    "comms/threads.json", dict[str, OwnedThread], SET_ASIDE, "the threads that await a reply", durable=True
)
PROGRESS = Record("comms/slack.json", Progress, SET_ASIDE, "the messages already read", durable=True)
TICK = Record("comms/tick.json", Tick, REPORTED, "the desk's last tick and its problems", durable=True)
# The channels and repos where the owner need not be asked.
LIFTED = Record("comms/lifted.json", dict[str, bool], durable=True)
# When each method of the chat service may be called again.
RATE_LIMITS = Record("comms/limits.json", dict[str, float], durable=True)
