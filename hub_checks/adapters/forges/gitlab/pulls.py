"""Reading a whole merge request from GitLab, and its pipeline."""

import contextlib

from msgspec import Struct

from .. import patches
from ..rest import Refused, Rest
from ..values import Checks, FailedCheck, PullRequest, Ref, Thread
from . import reviews
from .shapes import Discussion, MergeRequest, Pipeline, Position, login_of, path_of

CHECKS = {
    "success": Checks.PASSING,
    "failed": Checks.FAILING,
    "canceled": Checks.FAILING,
    "skipped": Checks.NONE,
}
MOST_LOGS = 5


class _Job(Struct):
    """A job, a job that starts another pipeline, or another service's status."""

    id: int
    name: str
    status: str
    allow_failure: bool | None = False
    web_url: str | None = None
    target_url: str | None = None
    failure_reason: str | None = None
    description: str | None = None


def link(server_url: str, ref: Ref) -> str:
    return f"{server_url}/{ref.repo}/-/merge_requests/{ref.number}"


def find(api: Rest, server_url: str, ref: Ref) -> PullRequest | None:
    """With its talk, which the reviews are made of."""
    if not (pull := api.find(path_of(ref), MergeRequest)):
        return None
    path, url = path_of(pull.ref), link(server_url, pull.ref)
    discussions = [talk for talk in api.pages(f"{path}/discussions", Discussion) if talk.notes]
    approvals = api.get(f"{path}/approvals", reviews.Approvals)
    reviewers = api.pages(f"{path}/reviewers", reviews.Reviewer)
    alone = [talk.notes[0] for talk in discussions if talk.individual_note]
    threads = [_thread(pull, url, talk) for talk in discussions if not talk.individual_note]
    return PullRequest(
        ref=pull.ref,
        url=url,
        title=pull.title,
        author=login_of(pull.author),
        state=pull.standing,
        head=pull.sha or "",
        base=(pull.diff_refs and pull.diff_refs.base_sha) or "",
        merge_commit=pull.merge_commit,
        requested=reviews.awaited(pull, reviewers, discussions),
        asks_a_team=False,
        reviews=reviews.pieced_together(api, pull, url, discussions, approvals),
        body=pull.description or "",
        has_conflicts=bool(pull.has_conflicts),
        has_required_approvals=not approvals.approvals_left if approvals.approvals_required else None,
        checks=_checks(pull),
        comments=[
            note.comment(url) for note in alone if not note.system and not reviews.MARK.match(note.body)
        ],
        threads=[thread for thread in threads if thread.comments],
    )


def failed_checks(api: Rest, ref: Ref, head: str) -> list[FailedCheck]:
    pull = api.get(path_of(ref), MergeRequest)
    if pull.sha != head or not (pipeline := pull.head_pipeline) or _checks(pull) == Checks.PASSING:
        return []
    if not _is_current(pull, pipeline):
        return []
    # A fork's pipeline runs in the fork.
    project = f"projects/{pipeline.project_id}"
    jobs = _failed(api.pages(f"{project}/pipelines/{pipeline.id}/jobs", _Job))
    others = api.pages(f"{project}/pipelines/{pipeline.id}/bridges", _Job)
    others += api.pages(
        f"{project}/repository/commits/{pipeline.sha}/statuses", _Job, {"pipeline_id": pipeline.id}
    )
    found: dict[str, FailedCheck] = {}
    for at, job in enumerate([*jobs, *_failed(others)]):
        log = _log(api, f"{project}/jobs/{job.id}/trace") if at < min(len(jobs), MOST_LOGS) else ""
        output = "\n".join(filter(None, [job.description, log or job.failure_reason]))
        found.setdefault(job.name, FailedCheck(job.name, job.web_url or job.target_url or "", output))
    if not found and _checks(pull) == Checks.FAILING:  # As when its settings cannot be read.
        return [FailedCheck("pipeline", pipeline.web_url, pipeline.status)]
    return list(found.values())


def _failed(jobs: list[_Job]) -> list[_Job]:
    return [job for job in jobs if job.status == "failed" and not job.allow_failure]


def _log(api: Rest, path: str) -> str:
    """Logs expire, so there may be none."""
    with contextlib.suppress(Refused):
        return patches.end_of_log(api.text(path, only_end=True))
    return ""


def _is_current(pull: MergeRequest, pipeline: Pipeline) -> bool:
    """A pipeline may run on the result of a merge, which is a commit of its own."""
    is_merged_result = pipeline.ref.startswith("refs/merge-requests/") and not pipeline.ref.endswith("/head")
    return pipeline.sha == pull.sha or is_merged_result


def _checks(pull: MergeRequest) -> Checks:
    if not (pipeline := pull.head_pipeline):
        return Checks.NONE
    return CHECKS.get(pipeline.status, Checks.RUNNING) if _is_current(pull, pipeline) else Checks.RUNNING


def _thread(pull: MergeRequest, url: str, talk: Discussion) -> Thread:
    first = talk.notes[0]
    place = first.position or Position()
    return Thread(
        id=f"{path_of(pull.ref)}/discussions/{talk.id}",
        path=place.new_path or "",
        line=place.new_line or place.old_line,
        is_resolved=bool(first.resolved),
        # GitLab moves a thread to each new head for as long as its line is there.
        is_outdated=bool(place.head_sha) and place.head_sha != pull.sha,
        comments=[
            note.comment(url) for note in talk.notes if not note.system and not reviews.MARK.match(note.body)
        ],
    )
