"""What this machine knows of its hubs. These are kept outside any of them, and every version reads them."""

from ..schema import NotRequired, Struct, TypedDict
from ..store import Record, Unusable
from . import clone


class Tie(TypedDict):
    folder: str
    path: str
    # The repo whose checkout was remembered for it.
    repo: NotRequired[str]


class Clone(Struct):
    """One connected hub."""

    root: str
    # The file that holds its clone id.
    record: str
    # Each host's config folders, where an empty one is the client's default, and when it was last wired.
    hosts: dict[str, list[str]] = {}
    wired: dict[str, float] = {}
    # By the checkout's common git directory.
    ties: dict[str, Tie] = {}
    # The hosts whose sessions get browser tools.
    browsers: list[str] = []


class Trace(Struct):
    """What was done to one of a client's files."""

    is_own: bool = False
    is_new: bool = False
    # The keys, the value and the kind of each entry.
    added: list[tuple[list[str], object, str]] = []
    # The tables and lists that were made to hold the entries.
    containers: list[list[str]] = []
    digest: str = ""
    # The text before, kept only when taking our entries out would not give it back.
    original: str | None = None


class Connections(Struct):
    clones: dict[str, Clone] = {}
    # By host, then by file.
    traces: dict[str, dict[str, Trace]] = {}
    # The folders that we made.
    made: list[str] = []


class KnownHub(Struct):
    name: str
    root: str
    # The file that holds its clone id.
    record: str = ""


def holds_id(record: str, clone_id: str) -> bool:
    """Whether the file that held a clone's id still does, so that the hub is where it was."""
    try:
        identity = clone.IDENTITY.at_path(record).load()
    except Unusable:
        return False
    return identity is not None and identity.id == clone_id


# It holds `Connections`. That is checked apart, since another shape is a newer hub's, and must stay.
CONNECTIONS = Record("", dict[str, object])
KNOWN_HUB = Record("", KnownHub)
