"""What Gitea's answers hold, as far as the hub reads them."""

from datetime import datetime

from msgspec import Struct

from ..rest_forge import in_utc
from ..values import Comment, Issue, PullState, Ref


class User(Struct):
    login: str
    id: int = 0
    visibility: str = "public"


def login_of(user: User | None) -> str:
    return user.login.lower() if user else "ghost"


class Named(Struct):
    name: str


class Repository(Struct):
    full_name: str
    id: int = 0
    private: bool = True
    archived: bool = False
    owner: User | str = ""


class Said(Struct, kw_only=True):
    id: int
    html_url: str
    body: str
    user: User | None
    created_at: datetime

    def comment(self) -> Comment:
        return written(str(self.id), self.html_url, self.body, self.user, self.created_at)


def written(name: str, url: str, body: str, user: User | None, time: datetime) -> Comment:
    # Gitea's own users, such as that of Actions, have ids below that of a deleted one.
    return Comment(name, url, body, login_of(user), bool(user and user.id < -1), in_utc(time))


class OnLine(Said, kw_only=True):
    path: str
    # Lines, on the new side and on the old. The other is 0.
    position: int
    original_position: int
    resolver: User | None


class ReviewShape(Struct):
    id: int
    user: User | None
    state: str
    body: str
    commit_id: str
    submitted_at: datetime
    html_url: str
    comments_count: int
    team: Named | None = None
    dismissed: bool = False
    official: bool = False
    stale: bool = False


class Branch(Struct):
    # Its name. `ref` holds another once the branch is deleted.
    label: str
    sha: str
    repo: Repository | None


class Pull(Struct):
    number: int
    html_url: str
    title: str
    body: str
    user: User | None
    state: str
    merged: bool
    mergeable: bool
    head: Branch
    base: Branch
    merge_base: str
    merge_commit_sha: str | None
    comments: int
    draft: bool = False

    @property
    def standing(self) -> PullState:
        if self.state == "open":
            return PullState.DRAFT if self.draft else PullState.OPEN
        return PullState.MERGED if self.merged else PullState.CLOSED

    @property
    def merge_commit(self) -> str:
        return self.merge_commit_sha or "" if self.merged else ""


class IssueShape(Struct):
    number: int
    title: str
    body: str
    user: User | None
    state: str
    labels: list[Named] | None
    updated_at: datetime
    repository: Repository
    pull_request: object = None

    @property
    def ref(self) -> Ref:
        return Ref(self.repository.full_name.lower(), self.number)

    def issue(self, server_url: str) -> Issue:
        return Issue(
            ref=self.ref,
            url=f"{server_url}/{self.ref.repo}/issues/{self.number}",
            title=self.title,
            body=self.body,
            author=login_of(self.user),
            is_open=self.state == "open",
            labels=[label.name for label in self.labels or []],
            updated=in_utc(self.updated_at),
        )


class Event(Struct):
    type: str
    # For a label: 1 when it was set, and empty when it was taken off.
    body: str
    user: User | None
    created_at: datetime
    label: Named | None = None

    def is_about(self, label: str) -> bool:
        return (
            self.type == "label" and self.label is not None and self.label.name.casefold() == label.casefold()
        )


class Status(Struct):
    id: int
    status: str
    context: str
    description: str
    target_url: str


class Team(Struct):
    id: int
    permission: str
    units_map: dict[str, str] | None = None

    @property
    def may_push(self) -> bool:
        return self.permission in ("admin", "owner") or (self.units_map or {}).get("repo.code") == "write"
