"""What a forge tells of repos and pull requests, in the same terms for every forge.

Logins are in lower case, and times are ISO 8601 in UTC. Text is as it was written: mask it before showing it.
"""

import enum
import re
from dataclasses import dataclass
from typing import Literal, NamedTuple

SEGMENT = r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,254}"
# On GitLab, a group may lie in another.
OWNER = rf"{SEGMENT}(?:/{SEGMENT}){{0,20}}"
REPO = rf"{OWNER}/(?!\.\.?(?:[#!/]|\Z))[A-Za-z0-9_.-]{{1,255}}"
NUMBER = r"[1-9][0-9]{0,8}"
HUNK = r"(?m)^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@"

Side = Literal["LEFT", "RIGHT"]


class Visibility(enum.Enum):
    PUBLIC = enum.auto()
    PRIVATE = enum.auto()
    UNKNOWN = enum.auto()


class PullState(enum.StrEnum):
    OPEN = "open"
    DRAFT = "draft"
    MERGED = "merged"
    CLOSED = "closed"


class ReviewState(enum.StrEnum):
    APPROVED = "approved"
    CHANGES_REQUESTED = "changes requested"
    COMMENTED = "commented"
    DISMISSED = "dismissed"


class Checks(enum.Enum):
    """The state of CI at a pull request's head."""

    NONE = enum.auto()
    RUNNING = enum.auto()
    PASSING = enum.auto()
    FAILING = enum.auto()


class Role(enum.Enum):
    """What the account is to a pull request."""

    AUTHOR = enum.auto()
    REQUESTED = enum.auto()
    REVIEWER = enum.auto()


class Ref(NamedTuple):
    """A pull request's or an issue's repo and number, in lower case, since forges ignore case."""

    repo: str
    number: int

    def __str__(self) -> str:
        return f"{self.repo}#{self.number}"

    @property
    def owner(self) -> str:
        return self.repo.rpartition("/")[0]

    def is_under(self, owner: str) -> bool:
        return self.repo.startswith(f"{owner}/")


def parse_ref(text: str) -> Ref | None:
    """Read OWNER/REPO#NUMBER, or GitLab's !NUMBER. None if no pull request can have that name."""
    found = re.fullmatch(f"({REPO})[#!]({NUMBER})", text)
    return Ref(found[1].lower(), int(found[2])) if found else None


@dataclass
class Comment:
    id: str
    url: str
    body: str
    author: str
    is_by_bot: bool
    time: str


@dataclass
class Review(Comment):
    state: ReviewState
    # The commit that it is of. Empty once the forge has lost that.
    head: str


@dataclass
class Thread:
    id: str
    path: str
    line: int | None
    is_resolved: bool
    is_outdated: bool
    comments: list[Comment]


@dataclass
class PullRequest:
    """It holds only what has been published, so no pending review or comment."""

    ref: Ref
    url: str
    title: str
    author: str
    state: PullState
    head: str
    base: str
    # What it became on its base, by a merge, a squash or a rebase. Empty until then.
    merge_commit: str
    # Logins, and teams as org/team. A team that the account may not see has no name, and is left out.
    requested: list[str]
    asks_a_team: bool
    # Oldest first.
    reviews: list[Review]
    # The rest is its talk, which is read only on request.
    body: str
    has_conflicts: bool
    # None if the repo requires no review.
    has_required_approvals: bool | None
    checks: Checks
    comments: list[Comment]
    threads: list[Thread]

    @property
    def is_open(self) -> bool:
        return self.state in (PullState.OPEN, PullState.DRAFT)

    def last_reviews(self) -> dict[str, Review]:
        return {review.author: review for review in self.reviews if review.author != self.author}

    def verdicts(self) -> dict[str, Review]:
        """Each reviewer's review that counts: a later comment leaves an approval or a request standing."""
        decisive = (review for review in self.reviews if review.state != ReviewState.COMMENTED)
        return self.last_reviews() | {review.author: review for review in decisive}


class Survey(NamedTuple):
    """The pull requests that concern an account. Only its own come with their talk."""

    mine: list[PullRequest]
    others: list[PullRequest]
    # Those that the forge lists as asking for the account's review, or its team's.
    requested: set[Ref]
    # Those that were asked for by name and could be read, with None for each that does not exist.
    named: dict[Ref, PullRequest | None]


class ChangedFile(NamedTuple):
    path: str
    status: str
    # Empty for a binary or very large file.
    patch: str

    def shows(self, side: Side, line: int) -> bool:
        """Whether the patch has that line, which can then take a comment."""
        spans = (hunk[:2] if side == "LEFT" else hunk[2:] for hunk in re.findall(HUNK, self.patch))
        return any(0 <= line - int(start) < int(count or 1) for start, count in spans)

    def lines_at(self, side: Side, line: int) -> tuple[int | None, int | None] | None:
        """That line's old and new numbers. One that was added has no old one, and one removed no new one."""
        old = new = 0
        for row in self.patch.split("\n"):
            if hunk := re.match(HUNK, row):
                old, new = int(hunk[1]), int(hunk[3])
            elif row[:1] in (" ", "+", "-") and (old or new):
                lines = (None if row[0] == "+" else old, None if row[0] == "-" else new)
                if lines[side == "RIGHT"] == line:
                    return lines
                old, new = old + (row[0] != "+"), new + (row[0] != "-")
        return None


class Diff(NamedTuple):
    files: list[ChangedFile]
    # Whether the forge may have left files out.
    is_cut_short: bool


class LineComment(NamedTuple):
    path: str
    line: int
    body: str
    side: Side


class Proposal(NamedTuple):
    """A pull request to open, from a `branch` that has been pushed."""

    repo: str
    branch: str
    base: str
    title: str
    body: str
    # The branch's tip. A pull request that ended at this commit is not opened again.
    commit: str = ""
    is_draft: bool = True


class Progress(NamedTuple):
    state: PullState
    head: str
    merge_commit: str = ""


class FailedCheck(NamedTuple):
    name: str
    url: str
    # What it said of itself, and the end of its log if the forge ran it.
    output: str


@dataclass
class Issue:
    ref: Ref
    url: str
    title: str
    body: str
    author: str
    is_open: bool
    labels: list[str]
    updated: str

    def has(self, label: str) -> bool:
        return label.casefold() in map(str.casefold, self.labels)


class Labelling(NamedTuple):
    """Who last set a label on an issue, and when."""

    by: str
    time: str
    # Those who have changed its title or text since, or may have, where the forge does not tell.
    editors: list[str]
