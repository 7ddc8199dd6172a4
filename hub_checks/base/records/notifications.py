"""The notifications that a channel has not taken yet."""

import time

from ..schema import Struct, Timestamp
from ..store import SET_ASIDE, Record


class Backlog(Struct):
    """One channel's. A message is its time, title and text, and the oldest comes first."""

    cause: str = ""
    failed_at: Timestamp = 0
    dropped: int = 0
    waiting: list[tuple[Timestamp, str, str]] = []

    def note_failure(self, cause: str) -> None:
        self.cause, self.failed_at = cause, time.time()


OUTBOX = Record("outbox.json", dict[str, Backlog], SET_ASIDE, "the notifications that wait", lock="outbox")
