"""Reviews on GitLab, which keeps none. They are pieced together from its notes of who did what."""

import re
from datetime import datetime

from msgspec import Struct

from ..rest import Rest
from ..values import Review, ReviewState
from .shapes import Discussion, MergeRequest, Note, User, login_of, path_of

DEEDS = {
    "approved this merge request": ReviewState.APPROVED,
    "unapproved this merge request": ReviewState.DISMISSED,
    "requested changes": ReviewState.CHANGES_REQUESTED,
    "left review comments": ReviewState.COMMENTED,
}
# Begins a review that the hub posted.
MARK = re.compile(r"<!-- review of ([0-9a-f]{40,64}) -->\s*")
HAS_ANSWERED = ("reviewed", "approved", "requested_changes")


class Approver(Struct):
    user: User


class Approvals(Struct):
    approved_by: list[Approver] = []
    # Only in the paid editions.
    approvals_required: int | None = None
    approvals_left: int | None = None


class Reviewer(Struct):
    user: User
    state: str
    created_at: datetime


class _Version(Struct):
    head_commit_sha: str | None
    created_at: datetime


def marked(head: str, body: str) -> str:
    return f"<!-- review of {head} -->\n\n{body}"


def pieced_together(
    api: Rest, pull: MergeRequest, url: str, discussions: list[Discussion], approvals: Approvals
) -> list[Review]:
    """Oldest first. An approval counts only while GitLab lists it, since a push may reset it."""
    approvers = {login_of(approver.user): approver.user for approver in approvals.approved_by}
    deeds = [
        (note, state) for talk in discussions for note in talk.notes if (state := _state(pull, talk, note))
    ]
    noted = {login_of(note.author) for note, state in deeds if state == ReviewState.APPROVED}
    # GitLab writes its note of an approval a little later.
    for login in sorted(approvers.keys() - noted):
        deeds.append(
            (Note(-approvers[login].id, "", approvers[login], pull.updated_at, True), ReviewState.APPROVED)
        )
    versions = api.pages(f"{path_of(pull.ref)}/versions", _Version) if deeds else []
    reviews = []
    for note, state in sorted(deeds, key=lambda deed: (deed[0].created_at, deed[0].id)):
        said, mark = note.comment(url), MARK.match(note.body)
        # The text of a thread's first comment is in its thread.
        said.id, said.body = f"review-{said.id}", said.body[mark.end() :] if mark else ""
        is_reset = state == ReviewState.APPROVED and said.author not in approvers
        head = mark[1] if mark else _head_at(versions, note.created_at)
        reviews.append(Review(**vars(said), state=ReviewState.DISMISSED if is_reset else state, head=head))
    return reviews


def awaited(pull: MergeRequest, reviewers: list[Reviewer], discussions: list[Discussion]) -> list[str]:
    """The reviewers who have not answered since they were last asked. To GitLab, a comment is no answer."""
    notes = [(talk, note) for talk in discussions for note in talk.notes]
    waiting = []
    for reviewer in reviewers:
        login = login_of(reviewer.user)
        asked = max(
            [reviewer.created_at, *(note.created_at for _, note in notes if login in _asked_by(note))]
        )
        answers = (
            note for talk, note in notes if login_of(note.author) == login and _state(pull, talk, note)
        )
        if reviewer.state not in HAS_ANSWERED and not any(note.created_at > asked for note in answers):
            waiting.append(login)
    return waiting


def _asked_by(note: Note) -> list[str]:
    if not note.system or not note.body.startswith("requested review from"):
        return []
    return re.findall(r"@([\w.-]+)", note.body.partition("removed review request")[0].lower())


def _state(pull: MergeRequest, talk: Discussion, note: Note) -> ReviewState | None:
    if note.system:
        return DEEDS.get(note.body)
    opens_thread = note is talk.notes[0] and note.position and login_of(note.author) != login_of(pull.author)
    return ReviewState.COMMENTED if opens_thread or MARK.match(note.body) else None


def _head_at(versions: list[_Version], time: datetime) -> str:
    earlier = [version for version in versions if version.created_at <= time]
    return max(earlier, key=lambda version: version.created_at).head_commit_sha or "" if earlier else ""
