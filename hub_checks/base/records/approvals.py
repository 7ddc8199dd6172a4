"""The actions that wait for the owner, those that are approved and not yet done, and the settled ones."""

from ..schema import Struct, Timestamp
from ..store import REPORTED, Record

# How an approval ended. After FAILED and UNKNOWN it can be tried again.
DONE, REJECTED, VOID, WITHDRAWN, FAILED, UNKNOWN = (
    "done",
    "rejected",
    "void",
    "withdrawn",
    "failed",
    "unknown",
)


class Request(Struct):
    kind: str
    # Everything that decides what is done, and where.
    action: dict[str, object]
    summary: str
    folder: str | None
    by: str
    asked: Timestamp = 0
    # Those who asked for the same action while it waited.
    also_by: list[str] = []
    # For one that was approved and is not done: FAILED or UNKNOWN, and why.
    outcome: str = ""
    problem: str = ""


class Settled(Struct):
    """What became of an approval. One that was tried again has a record for each try."""

    id: str
    kind: str
    summary: str
    folder: str | None
    by: str
    asked: Timestamp
    settled: Timestamp
    outcome: str
    # What was done, the reason for a rejection, or what went wrong.
    detail: str = ""
    # "owner", an agent's address, or empty where nobody decided it.
    decided_by: str = ""


APPROVALS = Record(
    "approvals/*",
    Request,
    REPORTED,
    "the terms of an action that waits for the owner",
    lock="approvals",
    durable=True,
)
APPROVED = Record(
    "approved/*", Request, REPORTED, "the terms of an approved action", lock="approvals", durable=True
)
# Named by the time in nanoseconds and the id.
SETTLED = Record("settled/*", Settled, lock="approvals")
