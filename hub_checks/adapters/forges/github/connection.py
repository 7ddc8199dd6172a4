"""GitHub's side of `Connection`."""

import json
import re
from typing import TypeVar

import msgspec

from hub_checks.base import processes
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub

from ..gaps import Blocked, NotPosted
from ..values import (
    SEGMENT,
    ChangedFile,
    Comment,
    Diff,
    FailedCheck,
    Issue,
    Labelling,
    LineComment,
    Progress,
    Proposal,
    PullRequest,
    PullState,
    Ref,
    Survey,
)
from . import checks, gh, issues, pulls, search
from .api import Api, Node, Reply, shaped, value_at

MOST_FILES = 300
Shape = TypeVar("Shape")


class _File(Node):
    filename: str
    status: str
    patch: str = ""


class _Comparison(Node):
    status: str
    files: list[_File] = []

    def diff(self) -> Diff:
        changed = [ChangedFile(file.filename, file.status, file.patch) for file in self.files]
        return Diff(changed, is_cut_short=len(changed) >= MOST_FILES)


class _Commit(Node):
    oid: str


class _Pull(Node):
    """As gh describes one."""

    state: str
    head_ref_oid: str
    url: str = ""
    is_draft: bool = False
    is_cross_repository: bool = False
    merge_commit: _Commit | None = None


class GitHubConnection:
    def __init__(self, hub: Hub, server: str) -> None:
        self.api = Api(hub, server)
        self.gaps = self.api.gaps
        self._writers: dict[tuple[str, str], bool] = {}

    @property
    def me(self) -> str:
        return self.api.me

    def find(self, ref: Ref, with_talk: bool = False) -> PullRequest | None:
        return pulls.find(self.api, ref, with_talk)

    def mine(self, owners: list[str]) -> list[PullRequest]:
        ids = [pull.id for pull in search.mine(self.api, owners)]
        return list(pulls.by_ids(self.api, ids, with_talk=True).values())

    def survey(self, owners: list[str], named: list[Ref]) -> Survey:
        found = search.concerning(self.api, owners)
        named_ids = search.ids_of(self.api, named)
        wanted = dict.fromkeys([*found.requested, *found.reviewed, *filter(None, named_ids.values())])
        mine = pulls.by_ids(self.api, found.mine, with_talk=True)
        others = pulls.by_ids(self.api, [node for node in wanted if node not in found.mine], with_talk=False)
        read = mine | others
        return Survey(
            mine=list(mine.values()),
            others=list(others.values()),
            requested={read[node].ref for node in found.requested if node in read},
            named={ref: read.get(node) for ref, node in named_ids.items() if node in read or not node},
        )

    def changes(self, pull: PullRequest) -> Diff:
        if found := self._compare(pull, pull.base):
            return found.diff()
        raise Blocked(f"GitHub has no diff for {pull.ref}")

    def changes_since(self, pull: PullRequest, commit: str) -> Diff | None:
        found = self._compare(pull, commit)
        return found.diff() if found and found.status == "ahead" else None

    def post_review(self, ref: Ref, head: str, body: str, comments: list[LineComment]) -> str:
        on_lines = [comment._asdict() for comment in comments]
        review = {"commit_id": head, "event": "COMMENT", "body": body, "comments": on_lines}
        return _posted(self.api.request(f"repos/{ref.repo}/pulls/{ref.number}/reviews", review))

    def resolve(self, thread_id: str, url: str) -> None:
        change = f"resolveReviewThread(input: {{threadId: {json.dumps(thread_id)}}})"
        answer = self.api.graphql(f"mutation {{ done: {change} {{ thread {{ isResolved }} }} }}")
        if answer.at("done", "thread", "isResolved") is not True:
            raise Blocked(f"GitHub does not say that {url} is resolved")

    def propose(self, proposal: Proposal) -> str:
        where = [self._repo_option(proposal.repo), f"--head={proposal.branch}", f"--base={proposal.base}"]
        fields = "--json=url,isCrossRepository,state,headRefOid"
        listed = _decoded(self._pr("list", *where, "--state=all", fields), list[_Pull])
        for pull in sorted(listed, key=lambda pull: pull.state != "OPEN"):
            # --head also matches a stranger's fork that has a branch of the same name.
            if not pull.is_cross_repository and (
                pull.state == "OPEN" or pull.head_ref_oid == proposal.commit
            ):
                return pull.url
        options = [*(["--draft"] if proposal.is_draft else []), *where, f"--title={proposal.title}"]
        return self._pr("create", *options, "--body-file=-", stdin=proposal.body).split()[-1]

    def progress(self, ref: Ref) -> Progress:
        fields = "--json=state,isDraft,headRefOid,mergeCommit"
        pull = _decoded(self._pr("view", self._repo_option(ref.repo), fields, str(ref.number)), _Pull)
        state = PullState.DRAFT if pull.is_draft and pull.state == "OPEN" else PullState(pull.state.lower())
        return Progress(state, pull.head_ref_oid, pull.merge_commit.oid if pull.merge_commit else "")

    def failed_checks(self, pull: PullRequest) -> list[FailedCheck]:
        return checks.failed(self.api, pull)

    def issue(self, ref: Ref) -> Issue | None:
        return issues.find(self.api, ref)

    def labelled(self, repo: str, label: str) -> list[Issue]:
        return issues.labelled(self.api, repo, label)

    def labelling(self, issue: Issue, label: str) -> Labelling | None:
        return issues.labelling(self.api, issue, label)

    def can_write(self, repo: str, login: str) -> bool:
        if (repo, login) not in self._writers:
            self._writers[repo, login] = bool(re.fullmatch(SEGMENT, login)) and self._can_write(repo, login)
        return self._writers[repo, login]

    def comments(self, ref: Ref, *, is_pull: bool) -> list[Comment]:
        return issues.comments(self.api, ref, is_pull)

    def comment(self, ref: Ref, body: str, *, is_pull: bool) -> str:
        if not self.me:
            self.api.query("")  # Which checks the account.
        return _posted(self.api.request(f"repos/{ref.repo}/issues/{ref.number}/comments", {"body": body}))

    def _can_write(self, repo: str, login: str) -> bool:
        reply = self.api.request(f"repos/{repo}/collaborators/{login}/permission")
        if reply.status not in (200, 404):
            raise Blocked(reply.problem())
        # Maintainers are given as writers here, and triagers as readers.
        return value_at(reply.body, "permission") in ("admin", "write")

    def _repo_option(self, repo: str) -> str:
        host = self.api.host
        return f"--repo={repo}" if host in ("", gh.PUBLIC_HOST) else f"--repo={host}/{repo}"

    def _pr(self, action: str, *words: str, stdin: str = "") -> str:
        try:
            result = gh.run(self.api.hub, "pr", action, *words, host=self.api.host, stdin=stdin.encode())
        except HubError as error:
            raise Blocked(error.reason) from None
        if result.returncode:
            raise Blocked(f"gh pr {action} failed: {processes.complaint(result)}")
        return result.stdout.decode()

    def _compare(self, pull: PullRequest, base: str) -> _Comparison | None:
        """Compare by commit, so that a push meanwhile cannot change what is read."""
        reply = self.api.request(f"repos/{pull.ref.repo}/compare/{base}...{pull.head}")
        if reply.status not in (200, 404):
            raise Blocked(reply.problem())
        return shaped(reply.body, _Comparison) if reply.status == 200 else None


def _posted(reply: Reply) -> str:
    if 400 <= reply.status < 500:
        raise NotPosted(reply.problem(), may_pass=reply.status in (401, 403, 429))
    if reply.status in (200, 201) and (url := value_at(reply.body, "html_url")):
        return str(url)
    raise Blocked(reply.problem())


def _decoded(text: str, shape: type[Shape]) -> Shape:
    try:
        return msgspec.json.decode(text, type=shape)
    except msgspec.MsgspecError as error:
        raise Blocked(f"gh's answer cannot be read ({error})") from None
