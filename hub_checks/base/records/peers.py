"""What this clone has heard from the other clones, and what it has told them."""

from ..schema import Struct, Timestamp
from ..store import Record
from .wire import Claim, Peer


class LastExchange(Struct):
    # When the last exchange that worked was.
    reached: Timestamp = 0
    # Why the last one failed, when, and for how many seconds the remote is then left alone.
    error: str = ""
    failed: Timestamp = 0
    pause: float = 0


class Clone(Struct):
    """Another clone's last report, with its times on this clone's clock."""

    at: Timestamp
    machine: str
    sessions: list[Peer]
    tip: str = ""
    # It writes to the remote, and is not known to be this hub's.
    is_stranger: bool = False
    is_unreadable: bool = False


class SharedClaims(Struct):
    """This clone's copy of refs/hub/claims, and when it first saw each claim."""

    tip: str | None = None
    claims: list[Claim] = []
    seen: dict[str, int] = {}


class LastReport(Struct):
    """The report that this clone last pushed."""

    at: Timestamp = 0
    tip: str | None = None
    digest: str = ""


class Spent(Struct):
    """When an allowance was last used, and how many seconds' worth of it were then gone."""

    pushed: Timestamp = 0
    owed: Timestamp = 0


LAST_EXCHANGE = Record("peers/status.json", LastExchange)
CLONES = Record("peers/clones.json", dict[str, Clone])
SHARED_CLAIMS = Record("peers/claims.json", SharedClaims)
LAST_REPORT = Record("peers/told.json", LastReport)
SPENT = Record("peers/pace-*.json", Spent)
