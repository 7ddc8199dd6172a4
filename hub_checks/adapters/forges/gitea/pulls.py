"""Reading a whole pull request from Gitea."""

import contextlib
from urllib.parse import quote, urljoin

from msgspec import Struct

from .. import patches
from ..rest import Refused, Rest
from ..values import Checks, FailedCheck, PullRequest, PullState, Ref, Review, ReviewState, Thread
from .shapes import OnLine, Pull, ReviewShape, Said, Status, login_of, written

STATES = {
    "APPROVED": ReviewState.APPROVED,
    "REQUEST_CHANGES": ReviewState.CHANGES_REQUESTED,
    "COMMENT": ReviewState.COMMENTED,
}
ASKED, PENDING = "REQUEST_REVIEW", "PENDING"
FAILED, PASSED = ("failure", "error"), ("success", "skipped", "warning")


class _Protection(Struct):
    required_approvals: int = 0


class _Job(Struct):
    id: int
    html_url: str
    head_sha: str


class _Jobs(Struct):
    jobs: list[_Job] | None


def path_of(ref: Ref) -> str:
    return f"repos/{ref.repo}/pulls/{ref.number}"


def find(api: Rest, server_url: str, ref: Ref, with_talk: bool) -> PullRequest | None:
    if ref.repo.count("/") != 1 or not (pull := api.find(path_of(ref), Pull)):
        return None
    ref = ref._replace(repo=pull.base.repo.full_name.lower()) if pull.base.repo else ref
    listed = reviews_of(api, ref)
    published = [review for review in listed if review.state in STATES]
    # Gitea's own list of requested reviewers keeps those who have answered.
    last = {_reviewer(ref, review): review for review in listed if review.state != PENDING}
    asked = [name for name, review in last.items() if review.state == ASKED and not review.dismissed]
    is_archived = bool(pull.base.repo and pull.base.repo.archived)
    found = PullRequest(
        ref=ref,
        url=f"{server_url}/{ref.repo}/pulls/{ref.number}",
        title=pull.title,
        author=login_of(pull.user),
        state=PullState.CLOSED if is_archived and not pull.merged else pull.standing,
        head=pull.head.sha,
        base=pull.merge_base,
        merge_commit=pull.merge_commit,
        requested=asked,
        asks_a_team=any("/" in name for name in asked),
        reviews=[_review(review, pull) for review in published],
        body=pull.body,
        # Gitea calls no draft mergeable.
        has_conflicts=pull.standing == PullState.OPEN and not pull.mergeable,
        has_required_approvals=None,
        checks=Checks.NONE,
        comments=[],
        threads=[],
    )
    if with_talk:
        said = api.get(f"repos/{ref.repo}/issues/{ref.number}/comments", list[Said]) if pull.comments else []
        found.comments = [comment.comment() for comment in said]
        found.threads = _threads(api, ref, published)
        found.checks = _checks(_statuses(api, ref.repo, found.head))
        found.has_required_approvals = _has_required_approvals(api, ref, pull, published)
    return found


def reviews_of(api: Rest, ref: Ref) -> list[ReviewShape]:
    """Oldest first, with the requests for one, and the account's own that is not yet sent."""
    listed = api.pages(f"{path_of(ref)}/reviews", ReviewShape)
    return sorted(listed, key=lambda review: (review.submitted_at, review.id))


def failed_checks(api: Rest, pull: PullRequest) -> list[FailedCheck]:
    return [
        FailedCheck(
            status.context,
            urljoin(pull.url, status.target_url) if status.target_url else "",
            "\n".join(filter(None, [status.description, _log(api, pull, status)])),
        )
        for status in _statuses(api, pull.ref.repo, pull.head)
        if status.status in FAILED
    ]


def _log(api: Rest, pull: PullRequest, status: Status) -> str:
    """The end of a job's log, if Gitea Actions ran it. Forgejo and older Giteas hand out none."""
    jobs = f"repos/{pull.ref.repo}/actions/jobs"
    if "/actions/runs/" in status.target_url:
        with contextlib.suppress(Refused):
            for page in range(1, 21):
                found = api.get(jobs, _Jobs, {"status": "failure", **api.page_size, "page": page}).jobs
                for job in found or []:
                    if job.head_sha == pull.head and job.html_url.endswith(status.target_url):
                        return patches.end_of_log(api.text(f"{jobs}/{job.id}/logs", only_end=True))
                if not found:
                    break
    return ""


def _reviewer(ref: Ref, review: ReviewShape) -> str:
    return f"{ref.owner}/{review.team.name.lower()}" if review.team else login_of(review.user)


def _review(review: ReviewShape, pull: Pull) -> Review:
    comment = written(
        f"review-{review.id}", review.html_url or pull.html_url, review.body, review.user, review.submitted_at
    )
    is_dismissed = review.dismissed and review.state != "COMMENT"
    state = ReviewState.DISMISSED if is_dismissed else STATES[review.state]
    return Review(**vars(comment), state=state, head=review.commit_id)


def _threads(api: Rest, ref: Ref, reviews: list[ReviewShape]) -> list[Thread]:
    """Gitea has no threads: it shows all the comments on one line together."""
    places: dict[tuple[str, int, int], list[OnLine]] = {}
    for review in reviews:
        if review.comments_count:
            for said in api.get(f"{path_of(ref)}/reviews/{review.id}/comments", list[OnLine]):
                places.setdefault((said.path, said.position, said.original_position), []).append(said)
    threads = []
    for (path, new_line, old_line), comments in places.items():
        comments.sort(key=lambda said: said.id)
        first, said_there = comments[0], [said.comment() for said in comments]
        name = f"{ref.repo}/pulls/comments/{first.id}"
        threads.append(Thread(name, path, new_line or old_line, bool(first.resolver), False, said_there))
    return threads


def _statuses(api: Rest, repo: str, commit: str) -> list[Status]:
    """The last of each check. Gitea's own sum of them covers only one page."""
    listed = api.pages(f"repos/{repo}/statuses/{commit}", Status, {"sort": "leastindex"})
    return list({status.context: status for status in sorted(listed, key=lambda status: status.id)}.values())


def _checks(statuses: list[Status]) -> Checks:
    if any(status.status in FAILED for status in statuses):
        return Checks.FAILING
    if any(status.status not in PASSED for status in statuses):
        return Checks.RUNNING
    return Checks.PASSING if statuses else Checks.NONE


def _has_required_approvals(api: Rest, ref: Ref, pull: Pull, reviews: list[ReviewShape]) -> bool | None:
    approvals = [review for review in reviews if review.state == "APPROVED" and not review.dismissed]
    if not approvals:
        return None
    rule = api.find(f"repos/{ref.repo}/branches/{quote(pull.base.label)}", _Protection)
    if not rule or not rule.required_approvals:
        return None
    return sum(review.official for review in approvals) >= rule.required_approvals
