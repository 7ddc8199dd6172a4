"""The actions that wait for the owner."""

from ..schema import Struct, Timestamp
from ..store import REPORTED, Record


class Request(Struct):
    kind: str
    # Everything that decides what is done, and where.
    action: dict[str, object]
    summary: str
    folder: str | None
    by: str
    asked: Timestamp = 0


APPROVALS = Record(
    "approvals/*",
    Request,
    REPORTED,
    "the terms of an action that waits for the owner",
    lock="approvals",
    durable=True,
)
