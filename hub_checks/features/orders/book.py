"""Every order's state, replayed from the ledger. No edit of an order's own file can change it."""

from __future__ import annotations

from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.model import chain
from hub_checks.model.notes.privacy import Viewer

from . import listing
from .listing import BLOCKED, CLOSED, DROPPED, LANDED, OPEN, PROPOSED, SUBMITTED, TAKEN, VERIFIED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from hub_checks.model.chain import Record

PASS, FAIL, UNKNOWN = "pass", "fail", "unknown"
AFTER_RECEIPT = {PASS: SUBMITTED, FAIL: OPEN, BLOCKED: BLOCKED}

# What replaying a record relies on. Another version of the hub, or a hand, may have written it.
FIELDS: dict[str, dict[str, type]] = {
    "issue": {
        **dict.fromkeys(("folder", "title", "repo", "base", "branch", "prepare", "text"), str),
        **dict.fromkeys(("checks", "paths", "after"), list),
        "has_tests": bool,
    },
    "receipt": {
        **dict.fromkeys(("status", "commit", "branch", "uncertain"), str),
        **dict.fromkeys(("passed", "failed", "skipped"), int),
    },
    "verify": {"receipt": int, "commit": str, "checks": str, "detail": str, "findings": list},
    "review": dict.fromkeys(("status", "commit", "change"), str),
    "waive": {"finding": str},
    "land": {"commit": str},
    "pull_request": {"url": str},
}


class Order:
    def __init__(self, issue: Record) -> None:
        self.id: str = issue["order"]
        self.folder: str = issue["folder"]
        self.title: str = issue["title"]
        self.repo: str = issue["repo"]
        self.base: str = issue["base"]
        self.branch: str = issue["branch"]
        self.checks: list[str] = issue["checks"]
        self.prepare: str = issue["prepare"]
        self.paths: list[str] = issue["paths"]
        self.after: list[str] = issue["after"]
        self.has_tests: bool = issue["has_tests"]
        self.issue, self.history = issue, [issue]
        self.state, self.holder, self.takes = OPEN, "", 0
        self.receipt: Record = {}
        self.verdict: Record = {}
        self.waived: set[str] = set()
        self.needs_review: bool = issue.get("needs_review", False)

    @property
    def commit(self) -> str:
        return str(self.receipt.get("commit", ""))

    @property
    def file(self) -> str:
        return f"{self.folder}/orders/{self.id}.md"

    def open_findings(self) -> list[Record]:
        return [each for each in self.verdict.get("findings", []) if each["id"] not in self.waived]

    def apply(self, record: Record) -> None:
        kind = record["kind"]
        self.history.append(record)
        self.takes += kind == "take"
        # A clone that had not heard of the end may have gone on.
        if self.state in CLOSED and kind != "land":
            return
        if kind == "take":
            self.state, self.holder = TAKEN, record["by"]
            self.needs_review |= "assigned_by" in record
        elif kind == "review" and record["status"] == "rejected" and record["commit"] == self.commit:
            self.state, self.holder = OPEN, ""
        elif kind == "receipt":
            self.state, self.receipt, self.verdict = AFTER_RECEIPT[record["status"]], record, {}
            self.holder = record["by"] if self.state == SUBMITTED else ""
        elif kind == "verify" and record["receipt"] == self.receipt.get("at"):
            # A run that found nothing out leaves an earlier verdict standing.
            if record["checks"] != UNKNOWN or not self.verdict:
                self.verdict = record
                self._judge()
        elif kind == "waive":
            self.waived.add(record["finding"])
            if self.verdict and self.result() == PASS:
                self._judge()
        elif kind in ("release", "drop", "land", "pull_request"):
            self.state = {"release": OPEN, "drop": DROPPED, "land": LANDED, "pull_request": PROPOSED}[kind]
            self.holder = ""

    def result(self) -> str:
        """Of the last verification, given what has been waived since."""
        results = {
            self.verdict["checks"],
            *(UNKNOWN if each["is_doubt"] else FAIL for each in self.open_findings()),
        }
        return FAIL if FAIL in results else UNKNOWN if UNKNOWN in results else PASS

    def _judge(self) -> None:
        if self.state == PROPOSED and self.result() == PASS:
            return
        self.state = {PASS: VERIFIED, FAIL: OPEN, UNKNOWN: SUBMITTED}[self.result()]
        self.holder = "" if self.state == OPEN else self.receipt["by"]


class Book:
    def __init__(self, hub: Hub) -> None:
        self.hub, self.signature = hub, listing.signature(hub)
        self.log = chain.Log(hub, chain.LEDGER)
        self.orders: dict[str, Order] = {}
        for record in self.log.records:
            self._apply(record)

    def get(self, typed: str, viewer: Viewer | None = None) -> Order:
        """The order with this id, or with an id that starts so."""
        matches = [self.orders[typed]] if typed in self.orders else self._starting(typed)
        if len(found := [each for each in matches if viewer is None or viewer.sees(each.folder)]) == 1:
            return found[0]
        self.log.require_intact()
        problem = "several orders start with" if found else "there is no order"
        raise UsageError(f"{problem} {typed[:40]}; bin/hub order list shows them")

    def add(self, kind: str, by: str, **fields: Any) -> Record:
        record = self.log.append(kind, by=by, **fields)
        self._apply(record)
        self.signature = listing.signature(self.hub)
        return record

    def _starting(self, typed: str) -> list[Order]:
        start = f"o-{typed.removeprefix('o-')}"
        return [each for each in self.orders.values() if len(start) > 4 and each.id.startswith(start)]

    def _apply(self, record: Record) -> None:
        if not _is_about_an_order(record):
            return
        if record["kind"] == "issue":
            self.orders.setdefault(record["order"], Order(record))
        elif order := self.orders.get(record["order"]):
            order.apply(record)


class Editing:
    """`with Editing(hub) as book`. Keep slow work outside, since every change waits for it."""

    def __init__(self, hub: Hub) -> None:
        self.hub, self.lock = hub, chain.lock(hub, chain.LEDGER)

    def __enter__(self) -> Book:
        self.lock.__enter__()
        try:
            self.book = Book(self.hub)
            self.book.log.require_intact()
        except BaseException:
            self.lock.__exit__()
            raise
        return self.book

    def __exit__(self, *_: object) -> None:
        self.lock.__exit__()
        listing.remember(self.hub, self.book)


def read(hub: Hub) -> Book:
    """Under the lock, or a record that is being added could look like damage."""
    with chain.lock(hub, chain.LEDGER, to_read=True):
        return Book(hub)


def _is_about_an_order(record: Record) -> bool:
    kind = record["kind"]
    if not chain.has_fields(record, {"order": str, "by": str, **FIELDS.get(kind, {})}):
        return False
    if kind == "issue":
        return all(isinstance(each, str) for key in ("checks", "paths", "after") for each in record[key])
    if kind == "verify":
        wanted = {"id": str, "text": str, "is_doubt": bool}
        is_result = record["checks"] in (PASS, FAIL, UNKNOWN)
        return is_result and all(chain.has_fields(each, wanted) for each in record["findings"])
    return kind != "receipt" or record["status"] in AFTER_RECEIPT


def require_state(order: Order, doing: str, *states: str) -> None:
    if order.state not in states:
        holder = f" by {order.holder}" if order.state == TAKEN else ""
        raise HubError(
            f"{order.id} is {order.state}{holder}; only one that is {' or '.join(states)} can be {doing}"
        )
