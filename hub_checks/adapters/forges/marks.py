"""Hidden marks in comments, by which a comment is found again instead of being posted twice."""

import re
from hashlib import sha256

from .protocol import Connection
from .values import Comment, Ref


def find(connection: Connection, ref: Ref, key: str, *, is_pull: bool) -> Comment | None:
    """The account's comment that was posted under a key. Anyone can copy a mark, so only its own count."""
    marked = (said for said in connection.comments(ref, is_pull=is_pull) if _mark(key) in said.body)
    return next((said for said in marked if said.author == connection.me), None)


def comment_once(connection: Connection, ref: Ref, body: str, key: str, *, is_pull: bool) -> str:
    """Post a comment unless the key has one, and return its link. It is safe to repeat after any error."""
    if found := find(connection, ref, key, is_pull=is_pull):
        return found.url
    # The mark comes first, where a code fence that was left open cannot show it.
    return connection.comment(ref, f"{_mark(key)}\n\n{body}", is_pull=is_pull)


def is_own(connection: Connection, comment: Comment) -> bool:
    """Whether the hub posted it, as opposed to the owner, who has the same account."""
    return comment.author == connection.me and bool(re.match("<!-- [0-9a-f]{16} -->", comment.body))


def _mark(key: str) -> str:
    return f"<!-- {sha256(key.encode()).hexdigest()[:16]} -->"
