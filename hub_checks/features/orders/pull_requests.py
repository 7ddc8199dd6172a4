"""Landing in a repo that merges through pull requests: a draft with the evidence, on the owner's word."""

from typing import NotRequired, TypedDict

from hub_checks.adapters import forges
from hub_checks.adapters.forges import links
from hub_checks.adapters.forges.protocol import Forge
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
    # The repo, as its forge names it. 253e8f7 names no forge.
    on: str
    forge: NotRequired[str]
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
    if not ((forge := forges.of_remote(remote)) and (slug := forge.repo_at(remote))):
        raise HubError(f"the remote is not a {' or '.join(known.title for known in forges.every())} repo")
    body = _evidence(order, counts)
    action = Draft(
        order=order.id, push=push, on=slug, forge=forge.name, base=order.branch, title=order.title, body=body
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
    if not (forge := _forge(action)).is_ready(hub, action["on"]):
        raise UnknownError(
            f"{forge.program} is not installed or not signed in", next_step=f"run: {forge.sign_in}"
        )
    pushing.check(hub, action["push"])


def carry_out(hub: Hub, action: Draft) -> dict[str, str]:
    pushed = pushing.carry_out(hub, action["push"])
    # After a second receipt, the push has brought the first pull request up to date.
    proposal = Proposal(action["on"], pushed["branch"], action["base"], action["title"], action["body"])
    url = _forge(action).propose(hub, proposal)
    return {**pushed, "order": action["order"], "url": url}


def progress(hub: Hub, order: Order) -> Progress:
    """Where the order's pull request stands."""
    url = order.pull_request["url"]
    return next(filter(None, map(forges.of_link, links.find(url))), forges.named()).progress(hub, url)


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
    return "\n\n".join(paragraphs)


def _forge(action: Draft) -> Forge:
    return forges.named(action.get("forge", forges.DEFAULT))
