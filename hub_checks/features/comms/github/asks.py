"""The comments on my pull request that ask something of me and have no answer yet."""

import re
from collections.abc import Iterator

from .pulls import CHANGES, Pull, Written

TAG = re.compile(r"(?i)\[(blocking|question|consider)\]")
QUESTION = re.compile(r"(?i)[?\uff1f](?![\w.=&/\[])|\uff1f|\b(please|(can|could|would) (you|we))\b")
# Code, quotes, links and hidden comments. One that is never closed runs to the end, which keeps this linear.
NOT_PROSE = re.compile(
    r"(?ms)```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)|`[^`\n]*`|^[ \t]{0,3}>[^\n]*|https?://\S*[^\s?]"
)
PRAISE = re.compile(r"(?i)\W*(lgtm|nice( one| catch)?|good( catch)?|great|thanks|thank you|looks good|1)?\W*")


def asks_something(comment: Written) -> bool:
    """A bot's boilerplate is full of questions, so only its tags count."""
    prose = NOT_PROSE.sub(" ", comment.body)
    return bool(TAG.search(prose) or (not _is_bot(comment) and QUESTION.search(prose)))


def unanswered(pull: Pull, me: str) -> Iterator[Written]:
    top_level: list[Written] = [*pull.comments, *pull.submitted()]
    answered = max((each.time for each in top_level if each.by == me), default="")
    blocking = [each.id for each in pull.standings().values() if each.state == CHANGES]
    for each in top_level:
        if each.by != me and each.time >= answered and (each.id in blocking or asks_something(each)):
            yield each
    for thread in pull.review_threads:
        comments = [] if thread.is_resolved else thread.published
        start = max((at + 1 for at, each in enumerate(comments) if each.by == me), default=0)
        for each in comments[start:]:
            if asks_something(each) or (each is comments[0] and _is_finding(each)):
                yield each


def _is_finding(comment: Written) -> bool:
    """Someone who opens a thread on a line wants something, however it is put."""
    return not _is_bot(comment) and not (len(comment.body) < 40 and PRAISE.fullmatch(comment.body))


def _is_bot(comment: Written) -> bool:
    return comment.author is not None and comment.author.kind == "Bot"
