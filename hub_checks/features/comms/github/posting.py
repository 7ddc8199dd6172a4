"""Posting a review: as a comment only, on the head that was read, and once."""

import contextlib
import time
from typing import Any

import msgspec

from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.comms import desk
from hub_checks.features.orders.ledger import Editing, Ledger
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import Caller

from . import diffs, marks, names, reading, review_file, transcript, verdicts
from .api import Api, Blocked
from .names import Ref
from .pulls import Pull
from .review_file import Review

KIND = "github_review"
# After a post with no reply, its absence from GitHub proves nothing for this long.
DOUBT_SECONDS = 600

Action = dict[str, Any]


def request(hub: Hub, caller: Caller, ref: Ref, review: Review) -> Approval:
    review_file.lint(hub, review)
    api = Api(hub)
    pull = reading.require(api, ref)
    if not _posted(pull, api.me, review):
        _require_postable(hub, api, pull, review)
        transcript.require_read(hub, pull)
        _require_in_diff(api, pull, review)
    action = {"on": str(ref), "url": pull.url, "as": api.me, "review": msgspec.to_builtins(review)}
    return Approval(KIND, action, f"post a review on {ref}", caller.folder, caller.address)


def without_approval(hub: Hub, approval: Approval) -> dict[str, Any] | None:
    """What was done, if the owner need not be asked: the repo is lifted, or the review is there already."""
    ref, review = _parts(approval.action)
    if ref.repo in desk.read(hub, desk.LIFTED):
        Ledger.read(hub).require_intact()
        fields = carry_out(hub, approval.action)
        with Editing(hub) as ledger:
            ledger.add(KIND, approval.by, url=fields["url"], commit=review.head)
        return fields
    api = Api(hub)
    pull = reading.require(api, ref)
    url = _posted(pull, api.me, review)
    return _finish(hub, pull, review, url) if url else None


def describe(hub: Hub, action: Action) -> str:
    review = _parts(action)[1]
    return "\n\n".join(
        [
            f"Post this review as {action['as']} on {action['url']}, at {review.head}, as a comment only:",
            _indented(review.body),
            *(f"On {each.path!r}, line {each.line}:\n{_indented(each.body)}" for each in review.comments),
            f"For you, and not posted: {': '.join(filter(None, review.verdict()))}.",
        ]
    )


def check(hub: Hub, action: Action) -> None:
    _checked(hub, action)


def carry_out(hub: Hub, action: Action) -> dict[str, Any]:
    with hub.lock("github-review"):
        api, pull, review = _checked(hub, action)
        url = _posted(pull, api.me, review) or _post(hub, api, pull, review)
        # A push may have come in between. If that cannot be read, the next scan finds it.
        with contextlib.suppress(HubError):
            pull = reading.require(api, pull.ref)
        return _finish(hub, pull, review, url)


def _checked(hub: Hub, action: Action) -> tuple[Api, Pull, Review]:
    ref, review = _parts(action)
    review_file.lint(hub, review)
    api = Api(hub)
    pull = reading.require(api, ref)
    if (api.me, pull.url) != (action["as"], action["url"]):
        raise HubError(
            f"it was to be posted as {action['as']} on {action['url']}, and gh now points elsewhere"
        )
    if not _posted(pull, api.me, review):
        _require_postable(hub, api, pull, review)
    return api, pull, review


def _require_postable(hub: Hub, api: Api, pull: Pull, review: Review) -> None:
    names.require_listed(hub, pull.ref, api.me)
    if pull.status != "open":
        what = "a draft" if pull.status == "draft" else pull.status
        raise HubError(f"{pull.ref} is {what}, so it takes no review")
    if pull.by == api.me:
        raise HubError(f"{pull.ref} is your own, so it takes no review of yours")
    if pull.head != review.head:
        raise HubError(
            f"{pull.ref} has moved from {review.head[:9]} to {pull.head[:9]}; "
            f"review it again: bin/hub comms review '{pull.ref}'"
        )
    wait = marks.read(hub, marks.POSTING).get(str(pull.ref), 0) + DOUBT_SECONDS - time.time()
    if 0 < wait <= DOUBT_SECONDS:
        raise Blocked(f"an earlier post to {pull.ref} may yet appear; try again in {wait // 60 + 1:.0f} min")


def _require_in_diff(api: Api, pull: Pull, review: Review) -> None:
    """GitHub would refuse the whole review, after the owner had approved it."""
    changed = {each.filename: each for each in diffs.whole(api, pull)} if review.comments else {}
    for at, comment in enumerate(review.comments, 1):
        file = changed.get(comment.path)
        is_known = bool(file.patch) if file else len(changed) < diffs.MOST_FILES
        if is_known and not (file and file.shows(comment.side, comment.line)):
            raise HubError(f"correct the file: comment {at} is on a line that the diff does not show")


def _posted(pull: Pull, me: str, review: Review) -> str:
    """The link, if GitHub has it already."""
    wanted = (me, review.head, review.body.split())
    return next(
        (each.url for each in pull.submitted() if (each.by, each.head, each.body.split()) == wanted), ""
    )


def _post(hub: Hub, api: Api, pull: Pull, review: Review) -> str:
    comments = msgspec.to_builtins(review.comments)
    body = {"commit_id": review.head, "event": "COMMENT", "body": review.body, "comments": comments}
    with marks.editing(hub, marks.POSTING) as begun:
        begun[str(pull.ref)] = time.time()
    try:
        reply = api.request(f"repos/{pull.ref.repo}/pulls/{pull.number}/reviews", body)
    except Blocked as error:
        return _read_back(hub, pull.ref, review, error.why)
    if 400 <= reply.status < 500:
        _settle(hub, pull.ref)
        problem = Blocked(f"nothing was posted; {reply.problem()}")
        raise problem if reply.status in (401, 403, 429) else HubError(problem.why)
    if reply.status == 200 and reply.body.get("html_url"):
        return str(reply.body["html_url"])
    return _read_back(hub, pull.ref, review, reply.problem())


def _read_back(hub: Hub, ref: Ref, review: Review, why: str) -> str:
    api = Api(hub)
    try:
        if url := _posted(reading.require(api, ref), api.me, review):
            return url
    except HubError:
        pass
    raise Blocked(f"the review may be posted; it is safe to run the same --post again ({why})")


def _finish(hub: Hub, pull: Pull, review: Review, url: str) -> dict[str, Any]:
    is_current = (pull.state, pull.head) == ("OPEN", review.head)
    outcome = verdicts.record(hub, pull.ref, review.head, url, *review.verdict(), is_current)
    _settle(hub, pull.ref)
    return {"url": url, "commit": review.head, "outcome": outcome}


def _settle(hub: Hub, ref: Ref) -> None:
    with marks.editing(hub, marks.POSTING) as begun:
        begun.pop(str(ref), None)


def _parts(action: Action) -> tuple[Ref, Review]:
    return names.parse(action["on"]), msgspec.convert(action["review"], Review)


def _indented(text: str) -> str:
    return "\n".join(f"    {line}" for line in text.split("\n"))
