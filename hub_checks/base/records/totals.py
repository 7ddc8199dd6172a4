"""How far this clone has written down its totals of hours and tokens."""

from ..schema import Struct, Timestamp
from ..store import Record


class Written(Struct):
    """A month as it was last worked out."""

    at: Timestamp
    # Signatures of all that it was worked out from, and of the rows that came of it.
    sources: int
    rows: int
    # Minutes that were left to another hub's other machine, which may be leaving them to this hub in turn.
    given_up: list[int] = []


class Published(Struct):
    """When the totals were last brought up to date, and the signature that their sources had then."""

    at: Timestamp = 0.0
    sources: int = 0


PUBLISHED = Record("totals.json", Published, lock="totals")
WRITTEN = Record("hours.json", dict[str, Written], lock="hours")
