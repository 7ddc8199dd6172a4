"""GitLab's side of `Connection`."""

from datetime import datetime
from urllib.parse import quote

from msgspec import Struct

from ..gaps import Blocked
from ..rest import Refused
from ..rest_forge import RestConnection, in_utc
from ..values import (
    Comment,
    Diff,
    FailedCheck,
    Issue,
    Labelling,
    LineComment,
    Progress,
    Proposal,
    PullRequest,
    Ref,
    Role,
    Visibility,
)
from . import posting, pulls, text
from .shapes import Discussion, IssueShape, Listed, MergeRequest, Note, User, login_of, path_of, project_path

DEVELOPER = 30
ROLES = {Role.AUTHOR: "author_username", Role.REQUESTED: "reviewer_username"}
EDITS = ("changed title from", "changed the description", "<p>changed title from")


class _Project(Struct):
    visibility: str


class _Member(Struct):
    access_level: int
    # The account's own, and then that of its membership, which may await a seat.
    state: str = "active"
    membership_state: str = "active"


class _Commit(Struct):
    id: str


class _Label(Struct):
    name: str


class _LabelEvent(Struct):
    id: int
    user: User | None
    created_at: datetime
    label: _Label | None
    action: str


class GitLabConnection(RestConnection):
    def account(self) -> str:
        return login_of(self.api.get("user", User))

    def visibility(self, repo: str) -> Visibility:
        """Everyone with an account on the server can read an internal project."""
        is_private = self.api.get(project_path(repo), _Project).visibility == "private"
        return Visibility.PRIVATE if is_private else Visibility.PUBLIC

    def find(self, ref: Ref, with_talk: bool = False) -> PullRequest | None:
        return pulls.find(self.api, self.server.url, ref)

    def search(self, role: Role, owner: str) -> list[Ref] | None:
        if role not in ROLES:  # Reviewers stay listed as such once they have reviewed.
            return []
        query = {"state": "opened", "scope": "all", "non_archived": "true", ROLES[role]: self.me}
        if owner != self.me:
            try:
                path = f"groups/{quote(owner, safe='')}/merge_requests"
                return [hit.ref for hit in self.api.pages(path, Listed, query)]
            except Refused as refusal:
                if refusal.status != 404:
                    raise
            if not self._user(owner):
                return None
        return [hit.ref for hit in self.api.pages("merge_requests", Listed, query) if hit.ref.is_under(owner)]

    def changes(self, pull: PullRequest) -> Diff:
        if not pull.base:
            raise Blocked(f"GitLab has no diff for {pull.ref} yet")
        return self._diff(pull, pull.base)

    def changes_since(self, pull: PullRequest, commit: str) -> Diff | None:
        path = (
            f"{project_path(pull.ref.repo)}/repository/merge_base?refs%5B%5D={commit}&refs%5B%5D={pull.head}"
        )
        try:
            return self._diff(pull, commit) if self.api.get(path, _Commit).id == commit else None
        except Refused as refusal:
            if refusal.status in (400, 404):  # The commit is gone, or shares no history.
                return None
            raise

    def post_review(self, ref: Ref, head: str, body: str, comments: list[LineComment]) -> str:
        note = posting.post_review(self.api, self.me, ref, head, body, comments)
        return note.comment(self._page(ref, is_pull=True)).url

    def resolve(self, thread_id: str, url: str) -> None:
        thread = self.api.post(thread_id, {"resolved": True}, Discussion, method="PUT")
        if not any(note.resolved for note in thread.notes):
            raise Blocked(f"GitLab does not say that {url} is resolved")

    def propose(self, proposal: Proposal) -> str:
        path = f"{project_path(proposal.repo)}/merge_requests"
        branches = {"source_branch": proposal.branch, "target_branch": proposal.base}
        for pull in sorted(
            self.api.pages(path, MergeRequest, branches), key=lambda pull: pull.state != "opened"
        ):
            # A stranger's fork may have a branch of the same name.
            is_from_here = pull.source_project_id == pull.target_project_id
            if is_from_here and (pull.state in ("opened", "locked") or pull.sha == proposal.commit):
                return pulls.link(self.server.url, pull.ref)
        title = f"Draft: {proposal.title}" if proposal.is_draft else proposal.title
        new = {**branches, "title": title[:255], "description": text.harmless(proposal.body)}
        return pulls.link(self.server.url, self.api.post(path, new, Listed).ref)

    def progress(self, ref: Ref) -> Progress:
        pull = self.api.get(path_of(ref), MergeRequest)
        return Progress(pull.standing, pull.sha or "", pull.merge_commit)

    def failed_checks(self, pull: PullRequest) -> list[FailedCheck]:
        return pulls.failed_checks(self.api, pull.ref, pull.head)

    def issue(self, ref: Ref) -> Issue | None:
        found = self.api.find(path_of(ref, is_pull=False), IssueShape)
        return found.issue(self.server.url) if found else None

    def labelled(self, repo: str, label: str) -> list[Issue]:
        # To GitLab a comma parts two labels, and None means no label at all.
        wanted = "Any" if "," in label or label.lower() == "none" else label
        query = {"state": "opened", "labels": wanted, "sort": "asc"}
        found = (
            hit.issue(self.server.url)
            for hit in self.api.pages(f"{project_path(repo)}/issues", IssueShape, query)
        )
        return list({issue.ref: issue for issue in found if issue.has(label)}.values())

    def labelling(self, issue: Issue, label: str) -> Labelling | None:
        path = path_of(issue.ref, is_pull=False)
        events = [
            event
            for event in self.api.pages(f"{path}/resource_label_events", _LabelEvent)
            if event.label and event.label.name.casefold() == label.casefold()
        ]
        if not events or (last := max(events, key=lambda event: event.id)).action != "add":
            return None
        editors = [
            login_of(note.author)
            for note in self.api.pages(f"{path}/notes", Note)
            if note.system and note.body.startswith(EDITS) and note.created_at >= last.created_at
        ]
        return Labelling(login_of(last.user), in_utc(last.created_at), list(dict.fromkeys(editors)))

    def comments(self, ref: Ref, *, is_pull: bool) -> list[Comment]:
        notes = self.api.pages(f"{path_of(ref, is_pull)}/notes", Note, {"sort": "asc"})
        return [
            note.comment(self._page(ref, is_pull)) for note in notes if not note.system and not note.position
        ]

    def comment(self, ref: Ref, body: str, *, is_pull: bool) -> str:
        note = self.api.post(f"{path_of(ref, is_pull)}/notes", {"body": text.harmless(body)}, Note)
        return note.comment(self._page(ref, is_pull)).url

    def _can_write(self, repo: str, login: str) -> bool:
        user = self._user(login)
        member = user and self.api.find(f"{project_path(repo)}/members/all/{user.id}", _Member)
        return bool(
            member
            and member.state == member.membership_state == "active"
            and member.access_level >= DEVELOPER
        )

    def _user(self, login: str) -> User | None:
        found = self.api.get("users", list[User], {"username": login})
        return next((user for user in found if login_of(user) == login), None)

    def _diff(self, pull: PullRequest, base: str) -> Diff:
        found = posting.compare(self.api, pull.ref.repo, base, pull.head)
        return Diff([file.changed() for file in found.diffs], is_cut_short=found.compare_timeout)

    def _page(self, ref: Ref, is_pull: bool) -> str:
        return f"{self.server.url}/{ref.repo}/-/{'merge_requests' if is_pull else 'issues'}/{ref.number}"
