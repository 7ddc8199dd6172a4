"""What a client's own transcript says: how full the context is, a failed turn, and the tokens used."""

import json
import os
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from hub_checks.adapters import hosts

# The short tail nearly always has the answer. One tool result can fill it.
TAILS = (128 * 1024, 8 * 1024 * 1024)
MOST_TOKENS = 10**12
# Why a turn was cut short. REFUSED is about the conversation itself, as when it is too long.
ERROR, LIMIT, REFUSED, SIGNED_OUT, INTERRUPTED = "error", "limit", "refused", "signed out", "interrupted"
CAUSE_BY_STATUS = {400: REFUSED, 401: SIGNED_OUT, 402: LIMIT, 413: REFUSED, 429: LIMIT}


class Fields:
    """A part of a transcript. The formats are not promised, so a missing or odd field reads as empty."""

    def __init__(self, fields: object) -> None:
        self.fields = fields

    def get(self, path: str) -> object:
        value = self.fields
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def text(self, *paths: str) -> str:
        """The first of those fields that holds text."""
        return next((value for value in map(self.get, paths) if value and isinstance(value, str)), "")

    def items(self, path: str) -> list["Fields"]:
        value = self.get(path)
        return list(map(Fields, value)) if isinstance(value, list) else []

    def count(self, *paths: str) -> int:
        return sum(count for count in map(self.get, paths) if type(count) is int and 0 <= count < MOST_TOKENS)

    def time(self) -> float:
        try:
            return datetime.fromisoformat(self.text("timestamp")).timestamp()
        except (ValueError, OverflowError):
            return 0


class Line(Fields):
    def __init__(self, raw: bytes) -> None:
        try:
            super().__init__(json.loads(raw))
        except (ValueError, RecursionError):
            super().__init__(None)


class Answer(NamedTuple):
    """One answer of the model. `input` leaves out `cached`, and includes what was `written` to the cache.

    `key` is its id, and after a space the request that it came with, where the client tells that. A later
    line with the same key corrects it. One with the same id and another request is a replay.
    """

    key: str
    input: int
    cached: int
    output: int
    model: str = ""
    written: int = 0
    # The part of `written` that stays for an hour, which costs more.
    written_long: int = 0
    searches: int = 0
    is_fast: bool = False

    @property
    def tokens(self) -> int:
        return self.input + self.cached + self.output


class Failure(NamedTuple):
    """What cut a turn short. A cause that is not known is ERROR."""

    cause: str
    text: str
    moment: float


class Reader:
    """`latest` gives the lines from the last one backwards."""

    # In every line that has an answer, so that the others need no parsing.
    marker: bytes

    def answer(self, line: Fields) -> Answer | None:
        raise NotImplementedError

    def context(self, latest: Iterator[Line]) -> tuple[int, int]:
        """The tokens in the context and the size of the window; 0 for what is not known."""
        raise NotImplementedError

    def failure(self, latest: Iterator[Line]) -> Failure | None:
        """What ended the last turn, if that was cut short and no other has begun."""
        raise NotImplementedError

    def is_subagents(self, line: Line) -> bool:
        """Whether a line of the session's own file is a subagent's."""
        return False

    def has_subagent_at_work(self, transcript: str, session_id: str, since: float) -> bool:
        """Whether a subagent works on after the session's turn has ended, on a host that allows that."""
        return False

    def interrupted_at(self, transcript: str, since: float) -> float:
        """When the person first stopped a turn after that time. 0 if never, or if a hook tells of it."""
        return 0

    def subagent_files(self, transcript: str, session_id: str, since: float) -> list[str]:
        return []


def context_share(host: str, transcript: str) -> float | None:
    """How full the session's context window is now, from 0 to 1. None where that cannot be told."""
    found = hosts.named(host).reader()
    used, window = found.context(latest_lines(transcript)) if found else (0, 0)
    return min(used / window, 1.0) if used and window else None


def failure(host: str, transcript: str) -> Failure | None:
    found = hosts.named(host).reader()
    return found.failure(latest_lines(transcript)) if found else None


def is_rate_limited(host: str, transcript: str) -> bool:
    """Whether the last turn ended on a rate or usage limit, and no other has begun."""
    found = failure(host, transcript)
    return found is not None and found.cause == LIMIT


def cause_of(status: int) -> str:
    """The cause that an HTTP status stands for."""
    return CAUSE_BY_STATUS.get(status, ERROR)


def has_changed_since(path: str, moment: float) -> bool:
    try:
        return os.path.getmtime(path) >= moment
    except OSError:
        return False


def latest_lines(transcript: str) -> Iterator[Line]:
    if not os.path.isfile(transcript):
        return
    try:
        with open(transcript, "rb") as file:
            size = end = file.seek(0, os.SEEK_END)
            for tail in TAILS:
                start = file.seek(max(size - tail, 0))
                lines = file.read(end - start).split(b"\n")
                end = start + len(lines.pop(0)) if start else 0
                yield from map(Line, filter(None, reversed(lines)))
    except OSError:
        return
