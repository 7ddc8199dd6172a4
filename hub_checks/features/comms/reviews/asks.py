"""The comments on my pull request that ask something of me and have no answer yet."""

import re
from collections.abc import Iterator

from hub_checks.adapters.forges.values import Comment, PullRequest, ReviewState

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
    top_level = [*pull.comments, *pull.reviews]
    answered = max((comment.time for comment in top_level if comment.author == me), default="")
    blocking = [
        review.id for review in pull.verdicts().values() if review.state == ReviewState.CHANGES_REQUESTED
    ]
    for comment in top_level:
        is_new = comment.author != me and comment.time >= answered
        if is_new and (comment.id in blocking or asks_something(comment)):
            yield comment
    for thread in pull.threads:
        comments = [] if thread.is_resolved else thread.comments
        start = max((at + 1 for at, comment in enumerate(comments) if comment.author == me), default=0)
        for comment in comments[start:]:
            if asks_something(comment) or (comment is comments[0] and _is_finding(comment)):
                yield comment


def _is_finding(comment: Comment) -> bool:
    """Whether a thread's first comment wants something, as all but praise does, however it is put."""
    return not comment.is_by_bot and not (len(comment.body) < 40 and PRAISE.fullmatch(comment.body))
