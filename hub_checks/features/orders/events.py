"""What the ledger records about an order, and whether a record has that shape."""

from typing import NotRequired, TypedDict, TypeGuard

from hub_checks.model.chain import has_fields

from .listing import BLOCKED

PASS, FAIL, UNKNOWN = "pass", "fail", "unknown"
STATUSES = (PASS, FAIL, BLOCKED)
# What is uncertain, in a receipt that does not say.
NOTHING_SAID = "Not stated."
# What must be proved: that something fails at the base and passes at the commit, or that behaviour stays.
CHANGE, REFACTOR = "change", "refactor"


class Terms(TypedDict):
    """What done means."""

    title: str
    checks: list[str]
    prepare: str
    # Ignored files of the checkout that the clean copy gets.
    bring: list[str]
    paths: list[str]
    after: list[str]
    has_tests: bool
    # CHANGE, REFACTOR, or nothing for an order of 253e8f7.
    proof: str
    # The tests whose expectations may change.
    changes: list[str]
    # Checks that were added without the owner's word. They must pass, but prove nothing.
    added_checks: list[str]


class Event(TypedDict, total=False):
    """Any record about an order. Each kind has the fields that `FIELDS` lists for it."""

    n: int
    at: int
    kind: str
    by: str
    order: str
    commit: str
    branch: str
    status: str
    change: str
    finding: str
    url: str
    why: str
    # In a release: the `at` of the take or receipt whose session has ended.
    abandoned: int
    # In a landing: the commit that the branch got in place of `commit`.
    rebased: str
    # In a send_back: a key for each failure or comment that it is about, and their words, quoted.
    items: list[str]
    said: str


class Issue(Event, total=False):
    """The terms are in `terms`. The fields of the same names are what 253e8f7 writes and reads."""

    folder: str
    repo: str
    base: str
    branch: str
    text: str
    needs_review: bool
    reason: str
    # The ticket's link, and when its label was set if that is what issued the order.
    ticket: str
    labelled: str
    # Whether the title is the ticket's.
    is_title_outside: bool
    terms: Terms
    title: str
    checks: list[str]
    prepare: str
    paths: list[str]
    after: list[str]
    has_tests: bool


class Edit(Event, total=False):
    """New terms, whole, and the fingerprint of the order's file."""

    terms: Terms
    text: str


class Receipt(Event, total=False):
    uncertain: str
    passed: int
    failed: int
    skipped: int


class RecordedFinding(TypedDict):
    id: str
    text: str
    is_doubt: bool
    next: NotRequired[str]
    shows: NotRequired[list[str]]


class Verdict(Event, total=False):
    # The `at` of the receipt that was judged, and of the edit whose terms it was judged by.
    receipt: int
    revision: int
    checks: str
    detail: str
    findings: list[RecordedFinding]
    evidence: list[str]
    log: str
    passed: int
    failed: int
    skipped: int


# What replaying a record relies on. Another version of the hub, or a hand, may have written it.
FIELDS: dict[str, dict[str, type]] = {
    "issue": {
        **dict.fromkeys(("folder", "title", "repo", "base", "branch", "prepare", "text"), str),
        **dict.fromkeys(("checks", "paths", "after"), list),
        "has_tests": bool,
    },
    "terms": {"terms": dict, "text": str},
    "receipt": {
        **dict.fromkeys(("status", "commit", "branch", "uncertain"), str),
        **dict.fromkeys(("passed", "failed", "skipped"), int),
    },
    "verify": {"receipt": int, "commit": str, "checks": str, "detail": str, "findings": list},
    "review": dict.fromkeys(("status", "commit", "change"), str),
    "waive": {"finding": str},
    "land": {"commit": str},
    "pull_request": {"url": str},
    "send_back": {"why": str, "items": list, "said": str},
}
TERM_LISTS = ("checks", "bring", "paths", "after", "changes", "added_checks")
TERM_FIELDS: dict[str, type] = {
    **dict.fromkeys(("title", "prepare", "proof"), str),
    **dict.fromkeys(TERM_LISTS, list),
    "has_tests": bool,
}
FINDING_FIELDS: dict[str, type] = {"id": str, "text": str, "is_doubt": bool}


def is_event(record: object) -> TypeGuard[Event]:
    """Whether a record is about an order, and has all that its kind needs."""
    if not isinstance(record, dict):
        return False
    kind = record["kind"]
    if not has_fields(record, {"order": str, "by": str, **FIELDS.get(kind, {})}):
        return False
    if kind in ("issue", "terms"):
        terms = record.get("terms", record)
        is_whole = terms is record or has_fields(terms, TERM_FIELDS)
        return is_whole and all(isinstance(item, str) for key in TERM_LISTS for item in _list(terms, key))
    if kind == "verify":
        is_result = record["checks"] in (PASS, FAIL, UNKNOWN)
        return is_result and all(has_fields(finding, FINDING_FIELDS) for finding in record["findings"])
    return kind != "receipt" or record["status"] in STATUSES


def is_issue(event: Event) -> TypeGuard[Issue]:
    return event["kind"] == "issue"


def is_edit(event: Event) -> TypeGuard[Edit]:
    return event["kind"] == "terms"


def is_receipt(event: Event) -> TypeGuard[Receipt]:
    return event["kind"] == "receipt"


def is_verdict(event: Event) -> TypeGuard[Verdict]:
    return event["kind"] == "verify"


def terms_of(issue: Issue) -> Terms:
    """The terms as issued. An order of 253e8f7 asks for no proof."""
    return issue.get("terms") or Terms(
        title=issue["title"],
        checks=issue["checks"],
        prepare=issue["prepare"],
        paths=issue["paths"],
        after=issue["after"],
        has_tests=issue["has_tests"],
        proof="",
        changes=[],
        bring=[],
        added_checks=[],
    )


def _list(fields: dict[str, object], key: str) -> list[object]:
    value = fields.get(key)
    return value if isinstance(value, list) else []
