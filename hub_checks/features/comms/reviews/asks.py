"""The comments on my pull request that ask something of me and have no answer yet."""

import re
from collections.abc import Iterator

from hub_checks.adapters.forges.values import Comment, PullRequest, ReviewState, Thread

TAG = re.compile(r"(?i)\[(blocking|question|consider)\]")
QUESTION = re.compile(r"(?i)[?\uff1f](?![\w.=&/\[])|\uff1f|\b(please|(can|could|would) (you|we))\b")
# Code, quotes, links and hidden comments. One that is never closed runs to the end, which keeps this linear.
NOT_PROSE = re.compile(
    r"(?ms)```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)|`[^`\n]*`|^[ \t]{0,3}>[^\n]*|https?://\S*[^\s?]"
)
PRAISE = re.compile(r"(?i)\W*(lgtm|nice( one| catch)?|good( catch)?|great|thanks|thank you|looks good|1)?\W*")


def asks_something(comment: Comment) -> bool:
    """Whether it has a tag or a question. A bot's boilerplate has questions, so only its tags count."""
    prose = NOT_PROSE.sub(" ", comment.body)
    return bool(TAG.search(prose) or (not comment.is_by_bot and QUESTION.search(prose)))


def unanswered(pull: PullRequest, me: str) -> Iterator[Comment]:
    top_level, answered = [*pull.comments, *pull.reviews], _last_answer(pull, me)
    blocking = [
        review.id for review in pull.verdicts().values() if review.state == ReviewState.CHANGES_REQUESTED
    ]
    for comment in top_level:
        is_new = comment.author != me and comment.time >= answered
        if is_new and (comment.id in blocking or asks_something(comment)):
            yield comment
    for thread in pull.threads:
        for comment in _since_answer(thread, me):
            if asks_something(comment) or (comment is thread.comments[0] and _is_finding(comment)):
                yield comment


def remarks(pull: PullRequest, me: str) -> Iterator[Comment]:
    """What reviewers have said since `me` last did, however it is put: in a review or an open thread."""
    answered = _last_answer(pull, me)
    found: list[Comment] = [
        review for review in pull.reviews if review.state == ReviewState.COMMENTED and review.time >= answered
    ]
    for thread in pull.threads:
        found += _since_answer(thread, me)
    return (comment for comment in found if comment.author != me and _is_finding(comment))


def _last_answer(pull: PullRequest, me: str) -> str:
    return max((said.time for said in [*pull.comments, *pull.reviews] if said.author == me), default="")


def _since_answer(thread: Thread, me: str) -> list[Comment]:
    comments = [] if thread.is_resolved else thread.comments
    start = max((at + 1 for at, comment in enumerate(comments) if comment.author == me), default=0)
    return comments[start:]


def _is_finding(comment: Comment) -> bool:
    """Whether a reviewer's comment wants something, as all but praise does, however it is put."""
    return not comment.is_by_bot and not (len(comment.body) < 40 and PRAISE.fullmatch(comment.body))
