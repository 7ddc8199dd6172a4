"""GitHub's side of `Connection`."""

import json

from hub_checks.base.hub import Hub

from ..gaps import Blocked, NotPosted
from ..values import ChangedFile, Diff, LineComment, PullRequest, Ref, Survey
from . import pulls, search
from .api import Api, Node, shaped, value_at

MOST_FILES = 300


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


class GitHubConnection:
    def __init__(self, hub: Hub, server: str) -> None:
        self.api = Api(hub, server)
        self.gaps = self.api.gaps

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
        reply = self.api.request(f"repos/{ref.repo}/pulls/{ref.number}/reviews", review)
        if 400 <= reply.status < 500:
            raise NotPosted(reply.problem(), may_pass=reply.status in (401, 403, 429))
        if reply.status == 200 and (url := value_at(reply.body, "html_url")):
            return str(url)
        raise Blocked(reply.problem())

    def resolve(self, thread_id: str, url: str) -> None:
        change = f"resolveReviewThread(input: {{threadId: {json.dumps(thread_id)}}})"
        answer = self.api.graphql(f"mutation {{ done: {change} {{ thread {{ isResolved }} }} }}")
        if answer.at("done", "thread", "isResolved") is not True:
            raise Blocked(f"GitHub does not say that {url} is resolved")

    def _compare(self, pull: PullRequest, base: str) -> _Comparison | None:
        """Compare by commit, so that a push meanwhile cannot change what is read."""
        reply = self.api.request(f"repos/{pull.ref.repo}/compare/{base}...{pull.head}")
        if reply.status not in (200, 404):
            raise Blocked(reply.problem())
        return shaped(reply.body, _Comparison) if reply.status == 200 else None
