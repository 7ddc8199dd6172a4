"""Reading whole pull requests, every page of every list, in few requests."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from ..gaps import Blocked
from ..values import PullRequest, Ref
from .api import PAGE_INFO, Api, Page, pull_field, shaped, value_at
from .nodes import CommentNode, PullNode, RequestNode, ReviewNode, ThreadNode

# GitHub charges for the size of the pages asked for, and ends a request after 10 seconds.
FIRST_PAGE, BATCH, BATCH_WITH_TALK = 30, 50, 25
AUTHOR = "author { kind: __typename login }"
WRITTEN = f"id url body {AUTHOR}"
REVIEWER = "... on User { login } ... on Bot { login } ... on Team { combinedSlug }"


class Listing(NamedTuple):
    """A list that comes in pages: the type that has it, its name there, and what is read of each item."""

    parent: str
    name: str
    selection: str
    shape: type[Page[Any]]

    def field(self, paging: str = f"first: {FIRST_PAGE}") -> str:
        return f"{self.name}({paging}) {{ {PAGE_INFO} nodes {{ {self.selection} }} }}"


REQUESTS = Listing("PullRequest", "reviewRequests", f"requestedReviewer {{ {REVIEWER} }}", Page[RequestNode])
REVIEWS = Listing(
    "PullRequest",
    "reviews",
    f"{WRITTEN} state at: submittedAt commit {{ oid }} "
    "opening: comments(first: 1) { nodes { replyTo { id } } }",
    Page[ReviewNode],
)
COMMENTS = Listing("PullRequest", "comments", f"{WRITTEN} at: createdAt", Page[CommentNode])
REPLIES = Listing(
    "PullRequestReviewThread", "comments", f"{WRITTEN} state at: publishedAt", Page[CommentNode]
)
THREADS = Listing(
    "PullRequest", "reviewThreads", f"id path line isResolved isOutdated {REPLIES.field()}", Page[ThreadNode]
)
BRIEF = (
    f"id repository {{ nameWithOwner }} number url title {AUTHOR} state isDraft "
    f"head: headRefOid base: baseRefOid mergeCommit {{ oid }} {REQUESTS.field()} {REVIEWS.field()}"
)
WITH_TALK = (
    f"{BRIEF} body mergeable reviewDecision statusCheckRollup {{ state }} "
    f"{COMMENTS.field()} {THREADS.field()}"
)


class _Unfinished(NamedTuple):
    parent_id: str
    listing: Listing
    page: Page[Any]

    def next_page(self) -> str:
        field = self.listing.field(f"first: 100{self.page.after}")
        return f"node(id: {json.dumps(self.parent_id)}) {{ ... on {self.listing.parent} {{ {field} }} }}"


def find(api: Api, ref: Ref, with_talk: bool) -> PullRequest | None:
    """One pull request, or None. GitHub does not tell a missing one from one that may not be seen."""
    answer = api.query(pull_field(ref, WITH_TALK if with_talk else BRIEF), lambda error: error.is_missing)
    if not (found := answer.at("repository", "pullRequest")):
        return None
    node = shaped(found, PullNode)
    _read_on(api, [node])
    return node.pull_request()


def by_ids(api: Api, ids: list[str], with_talk: bool) -> dict[str, PullRequest]:
    """Those that can be read, by their node ids. Any other is noted as a gap."""
    size, selection = (BATCH_WITH_TALK, WITH_TALK) if with_talk else (BATCH, BRIEF)
    found: list[PullNode] = []
    for start in range(0, len(ids), size):
        batch = ids[start : start + size]
        answer = api.query_parts(
            f"nodes(ids: {json.dumps(batch)}) {{ ... on PullRequest {{ {selection} }} }}"
        )
        pulls = shaped(answer.at("nodes"), list[object])
        if len(pulls) != len(batch):
            raise Blocked(f"GitHub described {len(pulls)} of {len(batch)} pull requests")
        for at, pull in enumerate(pulls):
            error = answer.error_at("nodes", at)
            if pull and not error:
                found.append(shaped(pull, PullNode))
            else:
                why = error.message if error else "GitHub's answer is incomplete"
                api.gaps.add("", f"{value_at(pull, 'url') or 'one pull request'}: {why}")
    _read_on(api, found)
    return {node.id: node.pull_request() for node in found}


def _read_on(api: Api, pulls: list[PullNode]) -> None:
    """Add the remaining pages to each of their lists."""
    while batch := list(_unfinished(pulls))[:BATCH_WITH_TALK]:
        answer = api.query(" ".join(f"n{at}: {begun.next_page()}" for at, begun in enumerate(batch)))
        for at, (_, listing, page) in enumerate(batch):
            following = shaped(answer.at(f"n{at}", listing.name), listing.shape)
            page.nodes += following.nodes
            page.page_info = following.page_info


def _unfinished(pulls: list[PullNode]) -> Iterator[_Unfinished]:
    for pull in pulls:
        pages: list[Page[Any] | None] = [
            pull.review_requests,
            pull.reviews,
            pull.comments,
            pull.review_threads,
        ]
        for listing, page in zip((REQUESTS, REVIEWS, COMMENTS, THREADS), pages, strict=True):
            if page and page.has_more:
                yield _Unfinished(pull.id, listing, page)
        for thread in pull.review_threads.nodes if pull.review_threads else []:
            if thread.comments.has_more:
                yield _Unfinished(thread.id, REPLIES, thread.comments)
