"""What the hub asks of a forge. A `repo` is OWNER/NAME."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol

from hub_checks.base.hub import Hub

from .gaps import Gaps
from .servers import Server
from .values import (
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
    Survey,
    Visibility,
)

if TYPE_CHECKING:
    from hub_checks.adapters.system.web import Response


class Settings(Protocol):
    owners: list[str]
    watch: list[str]
    auto_resolve: bool


class Connection(Protocol):
    """Reads and answers pull requests and issues for one task. It can neither approve nor merge.

    Whatever is not a whole answer raises `Blocked`, or is noted in `gaps` where the rest still counts.
    """

    gaps: Gaps

    @property
    def me(self) -> str:
        """The account's login, in lower case. It is known after the first answer."""

    def find(self, ref: Ref, with_talk: bool = False) -> PullRequest | None:
        """A pull request, or None if it does not exist or may not be seen."""

    def mine(self, owners: list[str]) -> list[PullRequest]:
        """The account's open pull requests with those owners, with their talk."""

    def survey(self, owners: list[str], named: list[Ref]) -> Survey:
        """All that concern the account with those owners, and those that are `named`."""

    def changes(self, pull: PullRequest) -> Diff: ...

    def changes_since(self, pull: PullRequest, commit: str) -> Diff | None:
        """What changed since a commit. None once a force-push has taken it out of the branch."""

    def post_review(self, ref: Ref, head: str, body: str, comments: list[LineComment]) -> str:
        """Post a review that only comments, and return its link.

        After `NotPosted` it is certain that nothing was posted. After `Blocked` it may have been.
        """

    def resolve(self, thread_id: str, url: str) -> None: ...

    def propose(self, proposal: Proposal) -> str:
        """Open a pull request, unless the branch has one open or ended at its commit. Gives its link."""

    def progress(self, ref: Ref) -> Progress:
        """Where a pull request stands, in one request."""

    def failed_checks(self, pull: PullRequest) -> list[FailedCheck]:
        """The checks that fail at its head."""

    def issue(self, ref: Ref) -> Issue | None:
        """An issue, or None if it does not exist, may not be seen, or is a pull request."""

    def labelled(self, repo: str, label: str) -> list[Issue]:
        """The repo's open issues with that label, oldest first. Anyone may have set it."""

    def labelling(self, issue: Issue, label: str) -> Labelling | None:
        """Who last set that label. None if it is off again, or the forge does not say."""

    def can_write(self, repo: str, login: str) -> bool:
        """Whether someone may push to the repo. Each is asked about once."""

    def comments(self, ref: Ref, *, is_pull: bool) -> list[Comment]:
        """The comments on an issue or a pull request as a whole, oldest first."""

    def comment(self, ref: Ref, body: str, *, is_pull: bool) -> str:
        """Post a comment and return its link. It fails as `post_review` does; see `marks`."""


class Forge(Protocol):
    """One kind of forge, at one server."""

    name: str
    title: str
    public_server: str
    # The program that holds its login.
    program: str
    # What comes before the number in its links, and whether an owner may lie in another.
    routes: tuple[str, ...]
    nests_owners: bool
    # A path that its servers answer in a way of their own, with no login.
    probe: str

    @property
    def server_setting(self) -> str:
        """The setting that picks the hub's own server."""

    def at(self, server: Server) -> Forge:
        """The same forge at that server. Until then it is at the hub's own."""

    def own_server(self, hub: Hub) -> Server: ...

    def chosen_servers(self, hub: Hub, host: str) -> list[Server]:
        """The servers that hub.yml names or its program is signed in to. It may leave out other hosts'."""

    def recognizes(self, answer: Response) -> bool:
        """Whether that is one of its servers' answers to `probe`."""

    def visibility(self, hub: Hub, repo: str) -> Visibility: ...

    def require_login(self, hub: Hub) -> None:
        """Raise unless its server takes the login now, and as the account that hub.yml requires."""

    def connect(self, hub: Hub) -> Connection:
        """A connection to a server that the owner has signed in to."""


class DefaultForge(Forge, Protocol):
    """The forge of repos that are named OWNER/NAME, which also offers to hold a new hub."""

    sign_in: str

    def is_installed(self) -> bool: ...

    def required_account(self, hub: Hub) -> str:
        """The account that hub.yml requires, if any."""

    def account(self, hub: Hub) -> str | None:
        """Who is signed in. None when nobody is."""

    def is_ready(self, hub: Hub) -> bool:
        """Whether it has a login. Raises for another account than the required one."""

    def read_failure(self, hub: Hub, repo: str) -> str:
        """Why its login cannot read a repo. Empty if it can."""

    def clone(self, hub: Hub, repo: str, path: str) -> None: ...

    def create_command(self, name: str) -> list[str]:
        """The command that makes a private repo for the hub, and pushes the hub there."""

    def create(self, hub: Hub, name: str) -> str:
        """Run that command, and return what it said."""


class Repo(NamedTuple):
    """A repo on a forge. `name` is OWNER/NAME in lower case, and `forge` is at `server`."""

    forge: Forge
    server: Server
    name: str

    def __str__(self) -> str:
        return self.name if self.server.host == "github.com" else f"{self.server}/{self.name}"

    def ref(self, number: int) -> Ref:
        return Ref(self.name, number)

    def connect(self, hub: Hub) -> Connection:
        return self.forge.connect(hub)
