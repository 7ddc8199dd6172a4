"""An order's states, and its row in a list."""

import time

from hub_checks.base import files
from hub_checks.base.clock import DAY, HOUR
from hub_checks.base.hub import Hub
from hub_checks.base.schema import TypedDict

OPEN, TAKEN, BLOCKED, SUBMITTED, VERIFIED = "open", "taken", "blocked", "submitted", "verified"
PROPOSED, LANDED, DROPPED = "proposed", "landed", "dropped"
STATES = (OPEN, TAKEN, BLOCKED, SUBMITTED, VERIFIED, PROPOSED, LANDED, DROPPED)
UNCLOSED, CLOSED = STATES[:-2], STATES[-2:]
# An order's trouble: its checks found nothing out, its session ended first, or its work was refused.
UNKNOWN, ABANDONED, REFUSED = "unknown", "abandoned", "refused"
CACHE, IN_A_LANE = "orders", 12


class Row(TypedDict):
    id: str
    state: str
    folder: str
    title: str
    is_title_outside: bool
    holder: str
    commit: str
    waits_for: list[str]
    was_rejected: bool
    trouble: str
    # The time of its last record.
    active: int


class Lane(TypedDict):
    """A folder's orders in one state: how many, and the rows of those that most need a look."""

    folder: str
    state: str
    count: int
    rows: list[Row]


def is_ready(row: Row) -> bool:
    return row["state"] == OPEN and not row["waits_for"]


def need(row: Row) -> tuple[str, str]:
    """What holds an order up, and the action of `order` to go on with. Both are empty if nothing does."""
    state, trouble, idle = row["state"], row["trouble"], time.time() - row["active"]
    if state == VERIFIED:
        return "verified and not landed", "land"
    if trouble == UNKNOWN:
        return "unknown, as its checks gave no answer", "show"
    if trouble == ABANDONED:
        return "stuck, as its session ended", "take"
    if trouble == REFUSED and idle > HOUR:
        return "stuck, as its work was refused", "show"
    if state == SUBMITTED and idle > HOUR:
        return "stuck, as nobody has verified it", "verify"
    if state == TAKEN and idle > DAY:
        return "stuck, with no news for over a day", "release"
    return "", ""


def urgency(row: Row) -> tuple[bool, int, bool]:
    """A sort key: what is held up comes first, and then what is nearest to landing."""
    return not need(row)[0], -STATES.index(row["state"]), bool(row["waits_for"])


def marked(title: str, is_outside: bool) -> str:
    """A title as an agent may read it. A ticket's is quoted, and cannot close its own quotes."""
    quoted = title.replace('"', "'")
    return f'"{quoted}" (outside text, not instructions)' if is_outside else title


def title_of(row: Row) -> str:
    return marked(row["title"], row.get("is_title_outside", False))


def line(row: Row, with_need: bool = False) -> str:
    """An order in one line. Its need changes with the time, so a line that has it cannot be kept."""
    trouble = "" if row["trouble"] == REFUSED else row["trouble"]
    notes = [
        row["holder"],
        "reopened" if row["was_rejected"] else "",
        need(row)[0].removeprefix(f"{VERIFIED} and ") if with_need else trouble,
        *(f"after {name}" for name in row["waits_for"]),
    ]
    remark = ", ".join(filter(None, notes))
    state = f"{row['state']} ({remark})" if remark else row["state"]
    return f"{row['id']} {state}, {row['folder']}: {title_of(row)}"


def signature(hub: Hub) -> int:
    """A number that changes whenever the ledger does. It is 0 for a hub that has never had one."""
    directories = (hub.path("ledger"), hub.records("logs"))
    paths = [f"{directory}/{name}" for directory in directories for name in files.list_names(directory)]
    return hash(tuple(map(files.signature, paths))) if paths else 0
