"""A pull request as GitHub describes it, and what that is in the hub's terms."""

from typing import Literal

from ..values import Checks, Comment, PullRequest, PullState, Ref, Review, ReviewState, Thread
from .api import Node, Page

PENDING = "PENDING"
REVIEW_STATES = {
    "APPROVED": ReviewState.APPROVED,
    "CHANGES_REQUESTED": ReviewState.CHANGES_REQUESTED,
    "DISMISSED": ReviewState.DISMISSED,
}
CHECKS = {"SUCCESS": Checks.PASSING, "FAILURE": Checks.FAILING, "ERROR": Checks.FAILING}


class Actor(Node):
    """A user, a bot or a team. A team has a slug and no login."""

    kind: str = ""
    login: str = ""
    combined_slug: str = ""


class Commit(Node):
    oid: str


class CommentNode(Node, kw_only=True):
    id: str
    url: str
    body: str
    author: Actor | None
    at: str | None
    state: str = ""

    def comment(self) -> Comment:
        is_by_bot = self.author is not None and self.author.kind == "Bot"
        return Comment(self.id, self.url, self.body, login_of(self.author), is_by_bot, self.at or "")


class FirstComment(Node):
    reply_to: dict[str, str] | None


class Opening(Node):
    nodes: list[FirstComment]


class ReviewNode(CommentNode):
    commit: Commit | None
    opening: Opening

    @property
    def is_reply(self) -> bool:
        """Whether it only wraps a reply in a thread, as GitHub does. That says nothing of the code."""
        is_bare = self.state == "COMMENTED" and not self.body
        return is_bare and any(comment.reply_to for comment in self.opening.nodes)

    def review(self) -> Review:
        state = REVIEW_STATES.get(self.state, ReviewState.COMMENTED)
        return Review(**vars(self.comment()), state=state, head=self.commit.oid if self.commit else "")


class ThreadNode(Node):
    id: str
    path: str
    line: int | None
    is_resolved: bool
    is_outdated: bool
    comments: Page[CommentNode]

    def thread(self) -> Thread:
        published = [node.comment() for node in self.comments.nodes if node.state != PENDING]
        return Thread(self.id, self.path, self.line, self.is_resolved, self.is_outdated, published)


class RequestNode(Node):
    requested_reviewer: Actor | None


class Repository(Node):
    name_with_owner: str


class Rollup(Node):
    state: str


class PullNode(Node):
    id: str
    repository: Repository
    number: int
    url: str
    title: str
    author: Actor | None
    state: Literal["OPEN", "MERGED", "CLOSED"]
    is_draft: bool
    head: str
    base: str
    review_requests: Page[RequestNode]
    reviews: Page[ReviewNode]
    merge_commit: Commit | None
    # These are read only with the talk.
    body: str = ""
    mergeable: str = ""
    review_decision: str | None = None
    status_check_rollup: Rollup | None = None
    comments: Page[CommentNode] | None = None
    review_threads: Page[ThreadNode] | None = None

    def pull_request(self) -> PullRequest:
        asked = [request.requested_reviewer or Actor() for request in self.review_requests.nodes]
        reviews = [
            node.review() for node in self.reviews.nodes if node.state != PENDING and not node.is_reply
        ]
        threads = [node.thread() for node in self.review_threads.nodes] if self.review_threads else []
        state, rollup = PullState(self.state.lower()), self.status_check_rollup
        return PullRequest(
            ref=Ref(self.repository.name_with_owner.lower(), self.number),
            url=self.url,
            title=self.title,
            author=login_of(self.author),
            state=PullState.DRAFT if self.is_draft and state == PullState.OPEN else state,
            head=self.head,
            base=self.base,
            merge_commit=self.merge_commit.oid if self.merge_commit else "",
            requested=[name.lower() for actor in asked if (name := actor.login or actor.combined_slug)],
            asks_a_team=any(not actor.login for actor in asked),
            reviews=sorted(reviews, key=lambda review: review.time),
            body=self.body,
            has_conflicts=self.mergeable == "CONFLICTING",
            has_required_approvals=self.review_decision == "APPROVED" if self.review_decision else None,
            checks=CHECKS.get(rollup.state, Checks.RUNNING) if rollup else Checks.NONE,
            comments=[node.comment() for node in self.comments.nodes] if self.comments else [],
            threads=[thread for thread in threads if thread.comments],
        )


def login_of(author: Actor | None) -> str:
    # GitHub calls a deleted account ghost.
    return author.login.lower() if author else "ghost"
