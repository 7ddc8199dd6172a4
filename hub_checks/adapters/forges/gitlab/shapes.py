"""What GitLab's answers hold, as far as the hub reads them."""

import re
from datetime import datetime
from urllib.parse import quote

from msgspec import Struct

from ..rest_forge import in_utc
from ..values import Comment, Issue, PullState, Ref
from . import text

BOT = re.compile(r"(project|group)_[0-9]+_bot.*|service_account_.*|gitlab-?duo|.*-bot")


def project_path(repo: str) -> str:
    return f"projects/{quote(repo, safe='')}"


def path_of(ref: Ref, is_pull: bool = True) -> str:
    return f"{project_path(ref.repo)}/{'merge_requests' if is_pull else 'issues'}/{ref.number}"


class User(Struct):
    username: str
    id: int = 0


def login_of(user: User | None) -> str:
    return user.username.lower() if user else "ghost"


class References(Struct):
    # Such as acme/web/api!12.
    full: str


class Listed(Struct, kw_only=True):
    iid: int
    references: References

    @property
    def ref(self) -> Ref:
        return Ref(re.split("[#!]", self.references.full)[0].lower(), self.iid)


class DiffRefs(Struct):
    base_sha: str | None
    start_sha: str | None
    head_sha: str | None


class Pipeline(Struct):
    id: int
    project_id: int
    sha: str
    ref: str
    status: str
    web_url: str


class MergeRequest(Listed, kw_only=True):
    title: str
    description: str | None
    author: User | None
    state: str
    draft: bool | None
    # Null, as are `diff_refs`, for a moment after it is opened.
    sha: str | None
    merge_commit_sha: str | None
    squash_commit_sha: str | None
    source_project_id: int | None
    target_project_id: int
    updated_at: datetime
    has_conflicts: bool | None = False
    diff_refs: DiffRefs | None = None
    head_pipeline: Pipeline | None = None

    @property
    def standing(self) -> PullState:
        # It is locked while it is being merged.
        if self.state in ("opened", "locked"):
            return PullState.DRAFT if self.draft else PullState.OPEN
        return PullState.MERGED if self.state == "merged" else PullState.CLOSED

    @property
    def merge_commit(self) -> str:
        """A fast-forward makes no commit of its own."""
        return (
            (self.merge_commit_sha or self.squash_commit_sha or self.sha or "")
            if self.state == "merged"
            else ""
        )


class Position(Struct):
    head_sha: str | None = None
    new_path: str | None = None
    new_line: int | None = None
    old_line: int | None = None


class Note(Struct):
    id: int
    body: str
    author: User | None
    created_at: datetime
    # GitLab wrote it, to record what the author did.
    system: bool
    resolved: bool | None = None
    position: Position | None = None

    def comment(self, page: str) -> Comment:
        author = login_of(self.author)
        is_by_bot, time = bool(BOT.fullmatch(author)), in_utc(self.created_at)
        return Comment(
            str(self.id), f"{page}#note_{self.id}", text.as_written(self.body), author, is_by_bot, time
        )


class Discussion(Struct):
    id: str
    individual_note: bool
    notes: list[Note]


class IssueShape(Listed, kw_only=True):
    title: str
    description: str | None
    author: User | None
    state: str
    labels: list[str]
    updated_at: datetime

    def issue(self, server_url: str) -> Issue:
        return Issue(
            ref=self.ref,
            url=f"{server_url}/{self.ref.repo}/-/issues/{self.iid}",
            title=self.title,
            body=self.description or "",
            author=login_of(self.author),
            is_open=self.state == "opened",
            labels=self.labels,
            updated=in_utc(self.updated_at),
        )
