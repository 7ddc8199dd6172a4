"""The issue or pull request at a link, and the forge of a checkout."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from urllib.parse import urlsplit

from hub_checks.adapters.forges import links, locating
from hub_checks.adapters.forges.protocol import Connection, Repo
from hub_checks.adapters.forges.values import Issue, PullRequest, Ref
from hub_checks.base import git
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.orders import ticket_text
from hub_checks.features.orders.ticket_text import Ticket

# By the link of a repo's issues or pull requests.
_KEPT: ContextVar[dict[str, tuple[Repo, Connection]]] = ContextVar("connections")


@contextlib.contextmanager
def keeping_connections() -> Iterator[None]:
    """Use each connection again meanwhile. A new one asks the keyring, the forge's CLI and the forge."""
    token = _KEPT.set({})
    try:
        yield
    finally:
        _KEPT.reset(token)


def server_of(url: str) -> str:
    return urlsplit(url).netloc


def of_checkout(hub: Hub, checkout: str) -> tuple[Connection, str]:
    """A connection to the forge of a checkout's origin, and the repo's name there."""
    remote = dict(git.remote_urls(checkout)).get("origin")
    if not (repo := remote and locating.of_remote(hub, remote, checkout)):
        raise HubError("its origin is on no forge that the hub knows", next_step="correct tickets.repos")
    return repo.connect(hub), repo.name


def connect(hub: Hub, url: str) -> tuple[Connection, Ref, bool]:
    """A connection for an issue's or a pull request's link, its name there, and whether it is the latter."""
    link = links.parse_issue(url) or links.parse(url)
    kept, key = _KEPT.get({}), url.rpartition("/")[0]
    if link and key not in kept and (repo := locating.of_link(hub, link)):
        kept[key] = repo, repo.connect(hub)
    if not link or key not in kept:
        raise HubError(f"{url} is on no forge that you are signed in to")
    repo, connection = kept[key]
    connection.gaps.missed = []
    return connection, repo.ref(link.number), not links.parse_issue(url)


def issue_at(hub: Hub, url: str) -> Issue | None:
    connection, ref, _ = connect(hub, url)
    return connection.issue(ref)


def pull_at(hub: Hub, url: str) -> tuple[Connection, PullRequest]:
    """With its talk."""
    connection, ref, _ = connect(hub, url)
    pull = connection.find(ref, with_talk=True)
    connection.gaps.whole([])
    if pull is None:
        raise HubError(f"{url} is gone, or {connection.me} may not see it")
    return connection, pull


def ticket_at(hub: Hub, typed: str) -> Ticket:
    """A forge's issue with its words, or any other tracker's ticket as its link alone."""
    url = ticket_text.link(typed)
    if not ((link := links.parse_issue(url)) and locating.of_link(hub, link)):
        return Ticket(url)
    if (issue := issue_at(hub, url)) is None:
        raise HubError(f"{url} is no issue, or may not be seen")
    return Ticket(issue.url, issue.title, issue.body)
