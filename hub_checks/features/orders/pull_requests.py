"""Landing in a repo that merges through pull requests: a draft with the evidence, on the owner's word."""

from typing import Any

from hub_checks.adapters import forges
from hub_checks.adapters.forges import links
from hub_checks.adapters.forges.protocol import Forge
from hub_checks.adapters.forges.values import Proposal, PullState
from hub_checks.base import git
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.model.approvals import Approval
from hub_checks.model.sessions.caller import Caller

from . import pushing
from .ledger import Editing, Ledger
from .listing import VERIFIED
from .order import Order
from .pushing import Action

KIND = "pull_request"


def request(hub: Hub, caller: Caller, order: Order, repo: str, counts: dict[str, int]) -> Approval:
    push = pushing.plan(repo, order.commit, order.receipt["branch"] or f"order/{order.id}", "origin")
    remote = dict(git.remote_urls(repo))["origin"]
    if not (forge := forges.of_remote(remote)):
        raise HubError(f"the remote is not a {' or '.join(known.title for known in forges.every())} repo")
    slug = forge.repo_at(remote)
    action = {"order": order.id, "push": push, "on": slug, "base": order.branch, "title": order.title}
    action["forge"] = forge.name
    summary = f"open a draft pull request on {slug} for {order.id}"
    return Approval(KIND, {**action, "body": _evidence(order, counts)}, summary, order.folder, caller.address)


def describe(hub: Hub, action: Action) -> str:
    draft = f"Then open a draft pull request into {action['base']} of {action['on']}:"
    return "\n\n".join([pushing.describe(hub, action["push"]), draft, action["title"], action["body"]])


def check(hub: Hub, action: Action) -> None:
    order = Ledger.read(hub).get(action["order"])
    if (order.state, order.commit) != (VERIFIED, action["push"]["commit"]):
        raise HubError(f"{order.id} has changed, and is {order.state}")
    if not (forge := _forge(action)).is_ready(hub, action["on"]):
        raise UnknownError(f"{forge.program} is not installed or not signed in; run: {forge.sign_in}")
    pushing.check(hub, action["push"])


def carry_out(hub: Hub, action: Action) -> dict[str, Any]:
    pushed = pushing.carry_out(hub, action["push"])
    # After a second receipt, the push has brought the first pull request up to date.
    proposal = Proposal(action["on"], pushed["branch"], action["base"], action["title"], action["body"])
    url = _forge(action).propose(hub, proposal)
    return {**pushed, "order": action["order"], "url": url}


def follow_up(hub: Hub, caller: Caller, order: Order) -> Order:
    """Record that a proposed order has landed.

    It has landed once its pull request is merged, at the commit that was verified.
    """
    url = next(each["url"] for each in reversed(order.history) if each["kind"] == KIND)
    forge = next(filter(None, map(forges.of_link, links.find(url))), forges.named())
    state, head = forge.progress(hub, url)
    if state != PullState.MERGED:
        raise HubError(f"not landed: {url} is {state}")
    if head != order.commit:
        raise HubError(f"{url} was merged at {head[:9]}, which is not verified; give it a receipt")
    with Editing(hub) as ledger:
        ledger.add("land", caller.address, order=order.id, commit=order.commit, branch=order.branch, url=url)
    return ledger.order(order.id)


def _evidence(order: Order, counts: dict[str, int]) -> str:
    """The order's why and bounds stay in the hub, which the repo's readers may not be meant to see."""
    waived = [each["text"] for each in order.verdict["findings"]]
    lines = [
        f"Checked in a clean copy of {order.commit}:",
        *(f"\n    {line}" for command in order.checks for line in command.split("\n")),
        "\n{passed} passed, {failed} failed, {skipped} skipped.".format(**counts),
        *(["\nAccepted by the author:"] if waived else []),
        *(f"\n    {text}" for text in waived),
        "\nStill uncertain:",
        # Indented, so that it mentions nobody and closes no issue.
        *(f"\n    {line}" for line in order.receipt["uncertain"].split("\n")),
    ]
    return "\n".join(lines)


def _forge(action: Action) -> Forge:
    return forges.named(action.get("forge", forges.DEFAULT))
