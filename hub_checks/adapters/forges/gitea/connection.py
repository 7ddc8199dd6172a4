"""Gitea's side of `Connection`."""

import re
from datetime import datetime, timedelta
from urllib.parse import quote

from msgspec import Struct

from .. import patches
from ..gaps import Blocked, NotPosted
from ..rest import Refused
from ..rest_forge import RestConnection, in_utc
from ..values import (
    SEGMENT,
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
from . import access, pulls
from .shapes import Event, IssueShape, Pull, Repository, ReviewShape, Said, User, login_of

ROLES = {Role.AUTHOR: "created", Role.REQUESTED: "review_requested", Role.REVIEWER: "reviewed"}
MOST_COMMITS = 20
TIME = r'datetime="(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:Z|[+-]\d\d:\d\d))"'
# Setting a label stamps the issue too, a moment later.
SAME_MOMENT = timedelta(seconds=1)


class _Commit(Struct):
    sha: str


class _Version(Struct):
    # A line of HTML, with who wrote it and when.
    name: str


class _History(Struct):
    results: list[_Version] | None


class GiteaConnection(RestConnection):
    def account(self) -> str:
        return login_of(self.api.get("user", User))

    def visibility(self, repo: str) -> Visibility:
        found = self.api.get(f"repos/{repo}", Repository)
        is_hidden = found.private or (isinstance(found.owner, User) and found.owner.visibility == "private")
        return Visibility.PRIVATE if is_hidden else Visibility.PUBLIC

    def find(self, ref: Ref, with_talk: bool = False) -> PullRequest | None:
        return pulls.find(self.api, self.server.url, ref, with_talk)

    def search(self, role: Role, owner: str) -> list[Ref] | None:
        query = {"type": "pulls", "state": "open", "owner": owner, ROLES[role]: "true"}
        try:
            return [hit.ref for hit in self.api.pages("repos/issues/search", IssueShape, query)]
        except Refused as refusal:
            if refusal.status == 400:
                return None
            raise

    def changes(self, pull: PullRequest) -> Diff:
        diff = self.api.text(f"{pulls.path_of(pull.ref)}.diff")
        # Gitea gives no diff between two commits, so a push meanwhile must be ruled out.
        if self.progress(pull.ref).head != pull.head:
            raise Blocked(f"{pull.ref} changed while it was read; try again")
        return Diff(patches.split(diff), is_cut_short=False)

    def changes_since(self, pull: PullRequest, commit: str) -> Diff | None:
        """Each later commit's own changes, oldest first, or all changes if there are many."""
        brief = {"verification": "false", "files": "false"}
        listed = [item.sha for item in self.api.pages(f"{pulls.path_of(pull.ref)}/commits", _Commit, brief)]
        if commit not in listed or pull.head not in listed:
            return None
        later = listed[listed.index(pull.head) : listed.index(commit)]
        if not 0 < len(later) <= MOST_COMMITS:
            return self.changes(pull)
        diffs = [self.api.text(f"repos/{pull.ref.repo}/git/commits/{sha}.diff") for sha in reversed(later)]
        return Diff([file for diff in diffs for file in patches.split(diff)], is_cut_short=False)

    def post_review(self, ref: Ref, head: str, body: str, comments: list[LineComment]) -> str:
        try:
            begun = [review for review in pulls.reviews_of(self.api, ref) if review.state == pulls.PENDING]
        except Blocked as error:
            raise NotPosted(error.why, may_pass=True) from None
        # Gitea would publish those comments with this review.
        if any(login_of(review.user) == self.me for review in begun):
            raise NotPosted(f"you have an unsent review of {ref}; send or delete it first", may_pass=True)
        sides = {"RIGHT": "new_position", "LEFT": "old_position"}
        on_lines = [{"path": note.path, "body": note.body, sides[note.side]: note.line} for note in comments]
        review = {"commit_id": head, "event": "COMMENT", "body": body, "comments": on_lines}
        return self.api.post(f"{pulls.path_of(ref)}/reviews", review, ReviewShape).html_url

    def resolve(self, thread_id: str, url: str) -> None:
        try:
            self.api.post(f"repos/{thread_id}/resolve", {}, object)
        except NotPosted as error:
            if error.may_pass:
                raise
            raise NotPosted(f"this server lets no program resolve a thread; do it at {url}", False) from None

    def propose(self, proposal: Proposal) -> str:
        path, base = f"repos/{proposal.repo}/pulls", proposal.base
        # This finds one that the branch has had, though not always the last.
        if self.api.find(f"{path}/{quote(base, safe='')}/{quote(proposal.branch)}", Pull):
            for state in ("open", "closed"):
                for pull in self.api.pages(path, Pull, {"state": state, "base_branch": base}):
                    is_ours = (pull.head.label, pull.base.label) == (proposal.branch, base)
                    is_from_here = pull.head.repo is not None and pull.head.repo == pull.base.repo
                    if is_ours and is_from_here and (state == "open" or pull.head.sha == proposal.commit):
                        return self._link(proposal.repo, pull)
        title = f"WIP: {proposal.title}" if proposal.is_draft else proposal.title
        new = {"head": proposal.branch, "base": base, "title": title[:255], "body": proposal.body}
        return self._link(proposal.repo, self.api.post(path, new, Pull))

    def progress(self, ref: Ref) -> Progress:
        pull = self.api.get(pulls.path_of(ref), Pull)
        return Progress(pull.standing, pull.head.sha, pull.merge_commit)

    def failed_checks(self, pull: PullRequest) -> list[FailedCheck]:
        return pulls.failed_checks(self.api, pull)

    def issue(self, ref: Ref) -> Issue | None:
        found = self.api.find(f"repos/{ref.repo}/issues/{ref.number}", IssueShape)
        return found.issue(self.server.url) if found and not found.pull_request else None

    def labelled(self, repo: str, label: str) -> list[Issue]:
        # Gitea drops a label that it does not find, and then lists every issue.
        query = {"state": "open", "type": "issues", "labels": "" if "," in label else label}
        found = (
            hit.issue(self.server.url) for hit in self.api.pages(f"repos/{repo}/issues", IssueShape, query)
        )
        return sorted(
            {issue.ref: issue for issue in found if issue.has(label)}.values(), key=lambda one: one.ref
        )

    def labelling(self, issue: Issue, label: str) -> Labelling | None:
        events = self.api.until_empty(f"repos/{issue.ref.repo}/issues/{issue.ref.number}/timeline", Event)
        places = [at for at, event in enumerate(events) if event.is_about(label)]
        if not places or not (last := events[places[-1]]).body:
            return None
        editors = [login_of(event.user) for event in events[places[-1] :] if event.type == "change_title"]
        # The API tells of no edit to the text. Besides writers, only the author can make one.
        if self._may_be_edited(issue, last.created_at):
            editors.append(issue.author)
        return Labelling(login_of(last.user), in_utc(last.created_at), list(dict.fromkeys(editors)))

    def comments(self, ref: Ref, *, is_pull: bool) -> list[Comment]:
        listed = self.api.get(f"repos/{ref.repo}/issues/{ref.number}/comments", list[Said])
        return [said.comment() for said in listed]

    def comment(self, ref: Ref, body: str, *, is_pull: bool) -> str:
        return self.api.post(f"repos/{ref.repo}/issues/{ref.number}/comments", {"body": body}, Said).html_url

    def _may_be_edited(self, issue: Issue, since: datetime) -> bool:
        """Only the issue's page has its history, and it takes no token, so only in a public repo."""
        history = self.api.as_a_stranger(f"{issue.url}/content-history/list?comment_id=0", _History)
        if history and not history.results:
            return False
        written = (
            re.findall(TIME, "".join(version.name for version in history.results or [])) if history else []
        )
        if times := sorted(map(datetime.fromisoformat, written)):
            return any(time >= since for time in times[1:])  # The first is the issue's own.
        return issue.updated > in_utc(since + SAME_MOMENT)

    def _link(self, repo: str, pull: Pull) -> str:
        """At the address that has the login. Gitea's own links may name another."""
        return f"{self.server.url}/{repo}/pulls/{pull.number}"

    def _can_write(self, repo: str, login: str) -> bool:
        return bool(re.fullmatch(SEGMENT, login)) and access.can_write(self.api, repo, login)
