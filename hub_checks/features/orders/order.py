"""One order: its terms, and the state that its events have brought it to."""

from collections.abc import Iterable

from hub_checks.base.errors import HubError
from hub_checks.base.text import clip
from hub_checks.model.chain import Record

from . import events, listing
from .events import FAIL, PASS, UNKNOWN, Edit, Event, Issue, Receipt, RecordedFinding, Terms, Verdict
from .listing import BLOCKED, CLOSED, DROPPED, LANDED, OPEN, PROPOSED, SUBMITTED, TAKEN, VERIFIED

AFTER_RECEIPT = {PASS: SUBMITTED, FAIL: OPEN, BLOCKED: BLOCKED}
AFTER_RESULT = {PASS: VERIFIED, FAIL: OPEN, UNKNOWN: SUBMITTED}
SEND_BACK = "send_back"
AFTER_ENDING = {"release": OPEN, "drop": DROPPED, "land": LANDED, "pull_request": PROPOSED, SEND_BACK: OPEN}
# Marks a drop that only 253e8f7 obeys, since it cannot read the edit that follows.
FOR_OLD_CLONES = "for_old_clones"


class Order:
    def __init__(self, issue: Issue) -> None:
        self.id, self.folder = issue["order"], issue["folder"]
        self.repo, self.base, self.branch = issue["repo"], issue["base"], issue["branch"]
        self.issue = issue
        self.ticket, self.labelled = str(issue.get("ticket", "")), str(issue.get("labelled", ""))
        self.history: list[Event] = [issue]
        self.state, self.holder, self.takes = OPEN, "", 0
        # Who last took it or said that it passes, and the `at` of that record.
        self.worker, self.worked = "", 0
        self.is_assigned = self.is_abandoned = False
        # Both are empty until there is one.
        self.receipt: Receipt = {}
        self.verdict: Verdict = {}
        self.waived: set[str] = set()
        self.needs_review = issue.get("needs_review", False)
        # The last push to its pull request. Empty until there is one.
        self.pull_request: Event = {}
        # What the landing queue made of its commit, if that had to be rebased.
        self.rebased = ""
        # The time of the last edit. A verdict counts only under the terms that it names.
        self.revision = 0
        self.fingerprint = issue.get("text", "")
        self._set_terms(events.terms_of(issue))

    @property
    def commit(self) -> str:
        return self.receipt.get("commit", "")

    @property
    def landed_commit(self) -> str:
        """Its commit as the branch has it, or will."""
        return self.rebased or self.commit

    @property
    def start(self) -> str:
        """The commit that work on it must go on from. Empty where the tip of its branch will do."""
        # Others may have added commits to its pull request before it was sent back.
        heads = [
            event.get("commit") for event in self.history if event["kind"] in ("pull_request", SEND_BACK)
        ]
        return next(filter(None, reversed(heads)), self.base if self.labelled else "")

    @property
    def sent_back(self) -> list[Event]:
        """Each time that it went back from its pull request to be mended."""
        return [event for event in self.history if event["kind"] == SEND_BACK]

    @property
    def file(self) -> str:
        return f"{self.folder}/orders/{self.id}.md"

    @property
    def about(self) -> str:
        """What it is for: its title, and the title and reason as issued, which no edit takes back."""
        return f"{self.title}\n{self.issue['title']}\n{self.issue.get('reason', '')}"

    def is_outside(self, title: str) -> bool:
        """Whether a title is the one that its ticket gave it."""
        return bool(self.issue.get("is_title_outside")) and title == self.issue["title"]

    def marked_title(self, most: int = 0) -> str:
        """Its title for any text that an agent may read, in at most so many characters."""
        return listing.marked(clip(self.title, most) if most else self.title, self.is_outside(self.title))

    def open_findings(self) -> list[RecordedFinding]:
        return [finding for finding in self.verdict.get("findings", []) if finding["id"] not in self.waived]

    def result(self) -> str:
        """The result of the verdict that stands, given what has been waived since."""
        results = {UNKNOWN if finding["is_doubt"] else FAIL for finding in self.open_findings()}
        results.add(self.verdict["checks"])
        return next((result for result in (FAIL, UNKNOWN) if result in results), PASS)

    def trouble(self) -> str:
        """What keeps it from being verified, if anything has gone wrong."""
        if self.state == SUBMITTED and self.verdict:
            return listing.UNKNOWN
        if self.state == OPEN and self.worker:
            return listing.ABANDONED if self.is_abandoned else listing.REFUSED
        return ""

    def differs_only_in_title(self, terms: Terms) -> bool:
        return {**terms, "title": self.title} == self.terms

    def apply(self, event: Event) -> None:
        kind = event["kind"]
        if kind == "issue" or event.get(FOR_OLD_CLONES):
            return
        self.history.append(event)
        if kind == "take":
            self.takes += 1
        elif kind == "pull_request":
            self.pull_request = event
        # A clone that had not heard of the end may have gone on.
        if self.state in CLOSED and kind != "land":
            return
        if kind == "take":
            self.state, self.holder = TAKEN, event["by"]
            self.is_assigned = "assigned_by" in event
            self.needs_review |= self.is_assigned
            self._note_worker(event["by"], event)
        elif kind == "review" and event["status"] == "rejected" and event["commit"] == self.commit:
            self.state, self.holder = OPEN, ""
        elif events.is_edit(event):
            self._edit(event)
        elif events.is_receipt(event):
            self.state, self.receipt, self.verdict = AFTER_RECEIPT[event["status"]], event, {}
            self.holder = event["by"] if self.state == SUBMITTED else ""
            self._note_worker(self.holder, event)
        elif kind == "release" and "abandoned" in event:
            if event["abandoned"] == self.worked and self.state in (OPEN, TAKEN):
                self.state, self.holder, self.is_abandoned = OPEN, "", True
        elif events.is_verdict(event):
            self._take_verdict(event)
        elif kind == "waive":
            self.waived.add(event["finding"])
            if self.verdict and self.result() == PASS:
                self._judge()
        elif kind in AFTER_ENDING:
            self.state, self.holder = AFTER_ENDING[kind], ""
            self.rebased = str(event.get("rebased", self.rebased))
            self._note_worker("", event)

    def _note_worker(self, address: str, event: Event) -> None:
        self.worker, self.worked, self.is_abandoned = address, event["at"], False

    def _set_terms(self, terms: Terms) -> None:
        self.terms, self.title = terms, terms["title"]
        self.checks, self.prepare, self.has_tests = terms["checks"], terms["prepare"], terms["has_tests"]
        self.paths, self.after = terms["paths"], terms["after"]
        self.proof, self.changes = terms["proof"], terms["changes"]
        self.added_checks, self.bring = terms["added_checks"], terms["bring"]

    def _edit(self, edit: Edit) -> None:
        is_retitled_only = self.differs_only_in_title(edit["terms"])
        self._set_terms(edit["terms"])
        self.fingerprint = edit["text"]
        if is_retitled_only:
            return
        self.revision, self.verdict = edit["at"], {}
        if self.state in (VERIFIED, PROPOSED):
            self.state, self.holder = SUBMITTED, self.receipt.get("by", "")

    def _take_verdict(self, verdict: Verdict) -> None:
        if (verdict["receipt"], verdict.get("revision", 0)) != (self.receipt.get("at"), self.revision):
            return
        # A run that found nothing out leaves an earlier verdict standing.
        if verdict["checks"] != UNKNOWN or not self.verdict:
            self.verdict = verdict
            self._judge()

    def _judge(self) -> None:
        if self.state == PROPOSED and self.result() == PASS:
            return
        self.state = AFTER_RESULT[self.result()]
        self.holder = "" if self.state == OPEN else self.receipt["by"]


def replay(records: Iterable[Record]) -> Order | None:
    """The order that these records are about, if one of them issues it. Give them in their chains' order."""
    order = None
    for event in filter(events.is_event, sorted(records, key=lambda record: record["at"])):
        if order:
            order.apply(event)
        elif events.is_issue(event):
            order = Order(event)
    return order


def require_state(order: Order, doing: str, *states: str) -> None:
    if order.state not in states:
        holder = f" by {order.holder}" if order.state == TAKEN else ""
        raise HubError(
            f"{order.id} is {order.state}{holder}; only one that is {' or '.join(states)} can be {doing}"
        )
