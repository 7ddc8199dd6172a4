"""How far this clone has written down its totals of hours and tokens."""

from ..schema import Struct, Timestamp
from ..store import Record


class LeftOut(Struct):
    """Minutes that another hub has counted on another machine, which may be leaving them to this hub in turn.

    So of two hubs, one only lends them, and takes back those that the other gives up.
    """

    given_up: list[int] = []
    lent: list[int] = []
    # A checksum of the machine's hubs. One that has gone may still count what it was lent.
    hubs: int = 0


class Written(Struct):
    """A month as it was last worked out."""

    at: Timestamp
    # Signatures of all that it was worked out from, and of the files that came of it.
    sources: int
    rows: int
    left_out: LeftOut | None = None


class Published(Struct):
    """When the totals were last brought up to date, and the signature that their sources had then."""

    at: Timestamp = 0.0
    sources: int = 0


PUBLISHED = Record("totals.json", Published, lock="totals")
# For each month, the signature of what its files of tokens were last written from.
TOKEN_MONTHS = Record("token-months.json", dict[str, int], lock="token-months")
WRITTEN = Record("hours.json", dict[str, Written], lock="hours")
