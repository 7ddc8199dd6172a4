"""Landing in a repo that merges through pull requests: a draft with the evidence, on the owner's word."""

from typing import NotRequired, TypedDict

from hub_checks.adapters import forges
from hub_checks.adapters.forges import links, locating
from hub_checks.adapters.forges.protocol import Repo
from hub_checks.adapters.forges.values import Progress, Proposal
from hub_checks.base import config, git
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import Caller

from . import pushing, repos
from .events import NOTHING_SAID
from .ledger import Ledger
from .listing import VERIFIED
from .order import Order
from .pushing import Push

KIND = "pull_request"


class Draft(TypedDict):
    order: str
    push: Push
    # The repo, after its server unless that is github.com. 253e8f7 names no forge and no server.
    on: str
    forge: NotRequired[str]
    server: NotRequired[str]
    base: str
    title: str
    body: str


def is_wanted(hub: Hub, order: Order) -> bool:
    """Whether an order lands through a pull request."""
    names = config.require(hub).orders.pull_requests
    return bool(order.labelled or order.pull_request) or any(
        repos.is_called(order.repo, name) for name in names
    )


def request(hub: Hub, caller: Caller, order: Order, repo: str, counts: dict[str, int]) -> Approval:
    push = pushing.plan(repo, order.commit, _branch(order), "origin")
    remote = dict(git.remote_urls(repo))["origin"]
    if not (found := locating.of_remote(hub, remote, repo)):
        raise HubError("the remote is no repo on GitHub, GitLab, Gitea or Forgejo")
    slug = str(found)
    body = _evidence(order, counts)
    action = Draft(
        order=order.id,
        push=push,
        on=slug,
        forge=found.forge.name,
        server=found.server.url,
        base=order.branch,
        title=order.title,
        body=body,
    )
    summary = f"open a draft pull request on {slug} for {order.id}"
    return Approval(KIND, dict(action), summary, order.folder, caller.address)


def describe(hub: Hub, action: Draft) -> str:
    draft = f"Then open a draft pull request into {action['base']} of {action['on']}:"
    return "\n\n".join([pushing.describe(hub, action["push"]), draft, action["title"], action["body"]])


def check(hub: Hub, action: Draft) -> None:
    order = Ledger.read(hub).get(action["order"])
    if (order.state, order.commit) != (VERIFIED, action["push"]["commit"]):
        raise HubError(f"{order.id} has changed, and is {order.state}")
    _repo(hub, action).forge.require_login(hub)
    pushing.check(hub, action["push"])


def carry_out(hub: Hub, action: Draft) -> dict[str, str]:
    pushed = pushing.carry_out(hub, action["push"])
    # After a second receipt, the push has brought the first pull request up to date.
    repo, commit = _repo(hub, action), action["push"]["commit"]
    proposal = Proposal(repo.name, pushed["branch"], action["base"], action["title"], action["body"], commit)
    url = repo.connect(hub).propose(proposal)
    return {**pushed, "order": action["order"], "url": url}


def progress(hub: Hub, order: Order) -> Progress:
    """Where the order's pull request stands."""
    url = order.pull_request["url"]
    if not ((link := links.parse(url)) and (repo := locating.of_link(hub, link))):
        raise UnknownError(f"there is no login for the server of {url}", next_step="run: pytest --hub-doctor")
    return repo.connect(hub).progress(repo.ref(link.number))


def _branch(order: Order) -> str:
    """The remote's branch. It stays the same whoever mends the work, or a second pull request would open."""
    usual = f"order/{order.id}"
    return order.pull_request.get("branch") or (usual if order.labelled else order.receipt["branch"] or usual)


def _evidence(order: Order, counts: dict[str, int]) -> str:
    """The body of the pull request. The order's why and bounds stay in the hub, as its readers are others."""
    sections = {
        f"Checked in a clean copy of {order.commit}:": order.checks,
        "{passed} passed, {failed} failed, {skipped} skipped.".format(**counts): order.verdict.get(
            "evidence", []
        ),
    }
    if waived := [finding["text"] for finding in order.verdict["findings"]]:
        sections["Accepted by the author:"] = waived
    if order.receipt["uncertain"] != NOTHING_SAID:
        sections["Still uncertain:"] = [order.receipt["uncertain"]]
    paragraphs = []
    for heading, texts in sections.items():
        # Indented, so that it mentions nobody and closes no issue.
        paragraphs += [heading, *(f"    {line}" for text in texts for line in text.split("\n"))]
    if order.labelled and (issue := links.parse_issue(order.ticket)):
        # By its number, since Gitea closes no issue that is named by its link.
        paragraphs.append(f"Closes #{issue.number}")
    elif order.ticket:
        # One that was linked by hand may have more orders than this one.
        paragraphs.append(f"Ticket: {order.ticket}")
    return "\n\n".join(paragraphs)


def _repo(hub: Hub, action: Draft) -> Repo:
    name = action["on"]
    host = name.partition("/")[0] if name.count("/") > 1 else forges.default().public_server
    server = action.get("server", f"https://{host}")
    if name.count("/") > 1:
        name = name.removeprefix(f"{server.partition('://')[2]}/")
    return locating.at(hub, action.get("forge", forges.DEFAULT), server, name)
