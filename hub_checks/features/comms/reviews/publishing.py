"""Posting a review: as a comment only, on the head that was read, and once."""

import contextlib
import time
from typing import TypedDict

import msgspec

from hub_checks.adapters.forges.gaps import Blocked, NotPosted
from hub_checks.adapters.forges.values import LineComment, PullRequest, PullState, Ref
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import LIFTED
from hub_checks.base.records.reviews import POSTING, Verdict
from hub_checks.features.orders.ledger import Editing, Ledger
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import Caller

from . import names, review_file, sources, transcript, verdicts
from .review_file import Review
from .sources import DeskConnection

KIND = "github_review"
# After a post with no reply, its absence from the forge proves nothing for this long.
DOUBT_SECONDS = 600

# `on` is the pull request, `as` the account, and `review` a `Review`.
Action = TypedDict("Action", {"on": str, "url": str, "as": str, "review": object})


class Posted(TypedDict):
    url: str
    commit: str
    outcome: str


def request(hub: Hub, caller: Caller, ref: Ref, review: Review) -> Approval:
    review_file.lint(hub, review)
    connection = sources.of(hub, ref).connect(hub)
    pull = names.require(connection, ref)
    if not _posted(pull, connection.me, review):
        _require_postable(hub, connection, pull, review)
        transcript.require_read(hub, pull)
        _require_in_diff(connection, pull, review)
    action: Action = {
        "on": str(ref),
        "url": pull.url,
        "as": connection.me,
        "review": msgspec.to_builtins(review),
    }
    return Approval(KIND, dict(action), f"post a review on {ref}", caller.folder, caller.address)


def without_approval(hub: Hub, approval: Approval) -> Posted | None:
    """What was done, if the owner need not be asked: the repo is lifted, or the review is there already."""
    action = msgspec.convert(approval.action, Action)
    ref, review = _parts(action)
    if ref.repo in LIFTED.at(hub).read_or_empty():
        Ledger.read(hub).require_intact()
        fields = carry_out(hub, action)
        with Editing(hub) as ledger:
            ledger.add(KIND, approval.by, url=fields["url"], commit=review.head)
        return fields
    connection = sources.of(hub, ref).connect(hub)
    pull = names.require(connection, ref)
    url = _posted(pull, connection.me, review)
    return _finish(hub, pull, review, url) if url else None


def describe(hub: Hub, action: Action) -> str:
    review = _parts(action)[1]
    return "\n\n".join(
        [
            f"Post this review as {action['as']} on {action['url']}, at {review.head}, as a comment only:",
            _indented(review.body),
            *(f"On {note.path!r}, line {note.line}:\n{_indented(note.body)}" for note in review.comments),
            f"For you, and not posted: {': '.join(filter(None, review.verdict()))}.",
        ]
    )


def check(hub: Hub, action: Action) -> None:
    _checked(hub, action)


def carry_out(hub: Hub, action: Action) -> Posted:
    with hub.lock("github-review"):
        connection, pull, review = _checked(hub, action)
        url = _posted(pull, connection.me, review) or _post(hub, connection, pull, review)
        # A push may have come in between. If that cannot be read, the next scan finds it.
        with contextlib.suppress(HubError):
            pull = names.require(connection, pull.ref)
        return _finish(hub, pull, review, url)


def _checked(hub: Hub, action: Action) -> tuple[DeskConnection, PullRequest, Review]:
    ref, review = _parts(action)
    review_file.lint(hub, review)
    connection = sources.of(hub, ref).connect(hub)
    pull = names.require(connection, ref)
    if (connection.me, pull.url) != (action["as"], action["url"]):
        program = sources.of(hub, ref).forge.program
        raise HubError(
            f"it was to be posted as {action['as']} on {action['url']}, and {program} now points elsewhere"
        )
    if not _posted(pull, connection.me, review):
        _require_postable(hub, connection, pull, review)
    return connection, pull, review


def _require_postable(hub: Hub, connection: DeskConnection, pull: PullRequest, review: Review) -> None:
    names.require_listed(hub, pull.ref, connection.me)
    if pull.state != PullState.OPEN:
        what = "a draft" if pull.state == PullState.DRAFT else pull.state
        raise HubError(f"{pull.ref} is {what}, so it takes no review")
    if pull.author == connection.me:
        raise HubError(f"{pull.ref} is your own, so it takes no review of yours")
    if pull.head != review.head:
        raise HubError(
            f"{pull.ref} has moved from {review.head[:9]} to {pull.head[:9]}; "
            f"review it again: bin/hub comms review '{pull.ref}'"
        )
    wait = POSTING.at(hub).read_or_empty().get(str(pull.ref), 0) + DOUBT_SECONDS - time.time()
    if 0 < wait <= DOUBT_SECONDS:
        raise Blocked(f"an earlier post to {pull.ref} may yet appear; try again in {wait // 60 + 1:.0f} min")


def _require_in_diff(connection: DeskConnection, pull: PullRequest, review: Review) -> None:
    """Raise for a comment outside the diff, for which the forge would refuse an approved review."""
    if not review.comments:
        return
    diff = connection.changes(pull)
    changed = {file.path: file for file in diff.files}
    for at, comment in enumerate(review.comments, 1):
        file = changed.get(comment.path)
        is_known = bool(file.patch) if file else not diff.is_cut_short
        if is_known and not (file and file.shows(comment.side, comment.line)):
            raise HubError(f"correct the file: comment {at} is on a line that the diff does not show")


def _posted(pull: PullRequest, me: str, review: Review) -> str:
    """The review's link, if the forge has it already."""
    wanted = (me, review.head, review.body.split())
    return next(
        (seen.url for seen in pull.reviews if (seen.author, seen.head, seen.body.split()) == wanted), ""
    )


def _post(hub: Hub, connection: DeskConnection, pull: PullRequest, review: Review) -> str:
    comments = [LineComment(**msgspec.structs.asdict(comment)) for comment in review.comments]
    with POSTING.at(hub).edit() as begun:
        begun[str(pull.ref)] = time.time()
    try:
        return connection.post_review(pull.ref, review.head, review.body, comments)
    except NotPosted as error:
        _settle(hub, pull.ref)
        if error.may_pass:
            raise Blocked(str(error)) from None
        raise
    except Blocked as error:
        return _read_back(hub, pull.ref, review, error.why)


def _read_back(hub: Hub, ref: Ref, review: Review, why: str) -> str:
    connection = sources.of(hub, ref).connect(hub)
    with contextlib.suppress(HubError):
        if url := _posted(names.require(connection, ref), connection.me, review):
            return url
    raise Blocked(f"the review may be posted; it is safe to run the same --post again ({why})")


def _finish(hub: Hub, pull: PullRequest, review: Review, url: str) -> Posted:
    is_current = pull.is_open and pull.head == review.head
    outcome = verdicts.record(hub, pull.ref, Verdict(review.head, url, *review.verdict(), is_current))
    _settle(hub, pull.ref)
    return {"url": url, "commit": review.head, "outcome": outcome}


def _settle(hub: Hub, ref: Ref) -> None:
    with POSTING.at(hub).edit() as begun:
        begun.pop(str(ref), None)


def _parts(action: Action) -> tuple[Ref, Review]:
    return names.parse(action["on"]), msgspec.convert(action["review"], Review)


def _indented(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.split("\n"))
