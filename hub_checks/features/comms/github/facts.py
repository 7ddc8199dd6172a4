"""What is true of a pull request now, for checking a claim. Logins are in lower case."""

from dataclasses import dataclass

from hub_checks.adapters.forges.github import gh
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub

from . import names, reading
from .api import Api, Blocked


@dataclass
class Facts:
    state: str  # open, draft, merged or closed
    # APPROVED, CHANGES_REQUESTED, COMMENTED or DISMISSED. A later comment leaves an approval standing.
    reviewers: dict[str, str]
    # Logins, and teams as org/team.
    requested: list[str]
    # Those whose last review is of the present head.
    reviewed_head: list[str]
    me: str
    # Of its head, if asked for: SUCCESS, FAILURE, ERROR, PENDING or EXPECTED. Empty with no checks.
    checks: str = ""

    def shows_my_review(self) -> bool:
        """At its head, or before it was merged."""
        return self.me in (self.reviewers if self.state == "merged" else self.reviewed_head)


def pull_request(
    hub: Hub, repo: str, number: int, with_checks: bool = False, host: str = gh.PUBLIC_HOST
) -> Facts | None:
    """A pull request's state and reviews. None if there is no such pull request."""
    try:
        ref = names.parse(f"{repo}#{number}")
    except UsageError:
        return None
    if not gh.may_ask(hub, host):
        raise Blocked(f"gh is not signed in to {host}; run: gh auth login --hostname {host}")
    api = Api(hub, host)
    if not (pull := reading.find(api, ref, with_talk=with_checks)):
        return None
    reviewers = {login: review.state for login, review in pull.standings().items()}
    at_head = [login for login, review in pull.last_reviews().items() if review.head == pull.head]
    checks = pull.status_check_rollup.state if pull.status_check_rollup else ""
    return Facts(pull.status, reviewers, pull.requested, at_head, api.me, checks)
