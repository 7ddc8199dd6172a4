"""What the hub asks of a forge. A `repo` is a name that `repo_at` gave, or OWNER/NAME."""

from typing import Protocol

from hub_checks.base.hub import Hub

from .gaps import Gaps
from .links import PullLink
from .values import Diff, LineComment, Progress, Proposal, PullRequest, Ref, Survey, Visibility


class Settings(Protocol):
    owners: list[str]
    watch: list[str]
    auto_resolve: bool


class Connection(Protocol):
    """Reads and answers pull requests for one task. It can neither approve nor merge one.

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


class Forge(Protocol):
    name: str
    title: str
    public_server: str
    # The program that holds its login, the command that signs that in, and the setting that picks a server.
    program: str
    sign_in: str
    server_setting: str

    def repo_at(self, url: str) -> str | None:
        """Its name for the repo at a git URL. None if that cannot be one of its repos."""

    def is_own(self, link: PullLink) -> bool:
        """Whether a link has the form of its own."""

    def is_installed(self) -> bool: ...

    def required_account(self, hub: Hub) -> str:
        """The account that hub.yml requires, if any."""

    def account(self, hub: Hub) -> str | None:
        """Who is signed in. None when nobody is."""

    def is_ready(self, hub: Hub, repo: str = "") -> bool:
        """Whether it has a login on the repo's server. Raises for another account than the required one."""

    def visibility(self, hub: Hub, url: str) -> Visibility:
        """What it says of the repo at a git URL."""

    def read_failure(self, hub: Hub, repo: str) -> str:
        """Why its login cannot read a repo. Empty if it can."""

    def clone(self, hub: Hub, repo: str, path: str) -> None: ...

    def create_command(self, name: str) -> list[str]:
        """The command that makes a private repo for the hub, and pushes the hub there."""

    def create(self, hub: Hub, name: str) -> str:
        """Run that command, and return what it said."""

    def propose(self, hub: Hub, proposal: Proposal) -> str:
        """Open a draft pull request, unless the branch has one open. Returns its link."""

    def progress(self, hub: Hub, url: str) -> Progress:
        """Where the pull request at a link from `propose` stands."""

    def connect(self, hub: Hub, server: str = "") -> Connection:
        """A connection to a server that the owner has signed in to. By default, to the hub's own."""
