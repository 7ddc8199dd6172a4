"""What this clone remembers of pull requests. Most records are tables by OWNER/REPO#NUMBER."""

import enum

from ..schema import Struct, Timestamp
from ..store import REFUSED, REPORTED, SET_ASIDE, Record


class ItemKind(enum.StrEnum):
    """In the order in which they are listed."""

    REQUESTED = "requested"
    MOVED = "moved"
    ASK = "ask"
    MINE = "mine"
    WAITING = "waiting"
    WATCHED = "watched"


class Item(Struct):
    """One thing that waits on a pull request. `title` and `quote` are outside text, masked, on one line."""

    # KIND:OWNER/REPO#NUMBER:DIGEST, which changes whenever there is news.
    key: str
    kind: ItemKind
    repo: str
    number: int
    url: str
    title: str
    needs_me: bool
    head: str
    detail: str
    quote: str = ""


class Queue(Struct):
    at: Timestamp
    items: list[Item]


class Parked(Struct):
    since: str
    why: str


class Relook(Struct):
    """A second look at `head` that found nothing to say."""

    head: str
    on: str
    why: str


class Advice(enum.StrEnum):
    APPROVABLE = "approvable"
    NEEDS_READ = "needs your read"


class Verdict(Struct):
    """What a posted review means for the owner. It holds only for `head`."""

    head: str
    url: str
    verdict: Advice
    why: str
    is_current: bool = True


QUEUE = Record("comms/queue.json", Queue, REPORTED, "the pull requests that wait", durable=True)
# The keys of the items that have been handed over.
ROUTED = Record("comms/routed.json", dict[str, bool], durable=True)
PARKED = Record("github/parked.json", dict[str, Parked], SET_ASIDE, "the parked pull requests", durable=True)
# The head of each transcript.
READ = Record("github/read.json", dict[str, str], durable=True)
RELOOKED = Record("github/relooked.json", dict[str, Relook], durable=True)
VERDICTS = Record("github/verdicts.json", dict[str, Verdict], SET_ASIDE, "your open verdicts", durable=True)
# When each post began that has had no answer.
POSTING = Record(
    "github/posting.json", dict[str, float], REFUSED, "the reviews that may have been posted", durable=True
)
# The pull request of each thread that the last dry run would resolve.
DRY_RUN = Record("github/dry-run.json", dict[str, str], durable=True)
