"""A pull request as GitHub describes it. Its text is as written there, so mask it before showing it."""

from msgspec import Struct

from .names import Ref

APPROVED, CHANGES, COMMENTED, PENDING = "APPROVED", "CHANGES_REQUESTED", "COMMENTED", "PENDING"


class Node(Struct, rename="camel", kw_only=True):
    pass


class Actor(Node):
    """A team has a slug and no login."""

    kind: str = ""
    login: str = ""
    combined_slug: str = ""


class Commit(Node):
    oid: str


class Written(Node, kw_only=True):
    id: str
    url: str
    body: str
    author: Actor | None
    at: str | None
    state: str = ""

    @property
    def by(self) -> str:
        """GitHub calls a deleted account ghost."""
        return self.author.login.lower() if self.author else "ghost"

    @property
    def time(self) -> str:
        return self.at or ""


class Opening(Node):
    reply_to: dict[str, str] | None


class Review(Written):
    commit: Commit | None
    opening: list[Opening]

    @property
    def head(self) -> str:
        return self.commit.oid if self.commit else ""

    @property
    def is_reply(self) -> bool:
        """GitHub wraps each reply in a thread in a review of its own, which says nothing of the code."""
        return self.state == COMMENTED and not self.body and any(each.reply_to for each in self.opening)


class Thread(Node):
    id: str
    path: str
    line: int | None
    is_resolved: bool
    is_outdated: bool
    comments: list[Written]

    @property
    def published(self) -> list[Written]:
        return [each for each in self.comments if each.state != PENDING]


class Request(Node):
    requested_reviewer: Actor | None


class Repository(Node):
    name_with_owner: str


class Checks(Node):
    state: str


class Pull(Node):
    id: str
    repository: Repository
    number: int
    url: str
    title: str
    author: Actor | None
    state: str
    is_draft: bool
    head: str
    base: str
    review_requests: list[Request]
    reviews: list[Review]
    # These are read only with the conversation.
    body: str = ""
    mergeable: str = ""
    review_decision: str | None = None
    status_check_rollup: Checks | None = None
    comments: list[Written] = []
    review_threads: list[Thread] = []

    @property
    def ref(self) -> Ref:
        return Ref(self.repository.name_with_owner.lower(), self.number)

    @property
    def by(self) -> str:
        return self.author.login.lower() if self.author else "ghost"

    @property
    def status(self) -> str:
        return "draft" if self.is_draft and self.state == "OPEN" else self.state.lower()

    @property
    def requested(self) -> list[str]:
        asked = filter(None, (each.requested_reviewer for each in self.review_requests))
        return [name.lower() for each in asked if (name := each.login or each.combined_slug)]

    def submitted(self) -> list[Review]:
        found = (each for each in self.reviews if each.state != PENDING and not each.is_reply)
        return sorted(found, key=lambda each: each.time)

    def last_reviews(self) -> dict[str, Review]:
        return {each.by: each for each in self.submitted() if each.by != self.by}

    def standings(self) -> dict[str, Review]:
        """Each reviewer's verdict.

        As GitHub counts them: a later comment leaves an approval, or a request for changes, standing.
        """
        return self.last_reviews() | {each.by: each for each in self.submitted() if each.state != COMMENTED}
