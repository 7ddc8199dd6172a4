"""The files that each session has claimed or is editing."""

import time

from ..schema import Struct, Timestamp
from ..store import Record

# Since when, until when, why, and whether it is exclusive.
Terms = tuple[Timestamp, Timestamp, str, bool]


class Holder(Struct):
    """A session or a terminal, here or on another clone, with its terms for each subject."""

    address: str = ""
    clone: str = ""
    folder: str | None = None
    # On this clone: the session's id and start, since a resumed session keeps its id. Else: its machine.
    session: list[str | float] = []
    machine: str = ""
    claims: dict[str, Terms] = {}

    def unexpired(self) -> dict[str, Terms]:
        now = time.time()
        return {subject: terms for subject, terms in self.claims.items() if terms[1] > now}


HOLDER = Record("claims/*", Holder, lock="claims")
# The claims that a session has been warned of, in a file beside its own.
WARNED = Record("sessions/*.told", dict[str, int])
# The order that each address has taken.
HELD_ORDERS = Record("peers/orders.json", dict[str, str])
