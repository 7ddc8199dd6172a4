"""Landing in a repo that merges through pull requests: a draft with the evidence, on the owner's word."""

import json
from typing import Any

from hub_checks.adapters.forges import gh, github
from hub_checks.base import git, processes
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
    slug = github.repo_name(dict(git.remote_urls(repo))["origin"])
    action = {"order": order.id, "push": push, "on": slug, "base": order.branch, "title": order.title}
    summary = f"open a draft pull request on {slug} for {order.id}"
    return Approval(KIND, {**action, "body": _evidence(order, counts)}, summary, order.folder, caller.address)


def describe(hub: Hub, action: Action) -> str:
    draft = f"Then open a draft pull request into {action['base']} of {action['on']}:"
    return "\n\n".join([pushing.describe(hub, action["push"]), draft, action["title"], action["body"]])


def check(hub: Hub, action: Action) -> None:
    order = Ledger.read(hub).get(action["order"])
    if (order.state, order.commit) != (VERIFIED, action["push"]["commit"]):
        raise HubError(f"{order.id} has changed, and is {order.state}")
    if not gh.is_ready(hub, gh.host_of(action["on"])):
        raise UnknownError("gh is not installed or not signed in; run: gh auth login")
    pushing.check(hub, action["push"])


def carry_out(hub: Hub, action: Action) -> dict[str, Any]:
    pushed = pushing.carry_out(hub, action["push"])
    where = [f"--repo={action['on']}", f"--head={pushed['branch']}", f"--base={action['base']}"]
    # After a second receipt, the push has brought the first pull request up to date.
    host, fields = gh.host_of(action["on"]), "--json=url,isCrossRepository"
    listed = json.loads(_gh(hub, "pr", "list", *where, "--state=open", fields, host=host))
    # --head also matches a stranger's fork that has a branch of the same name.
    found = [each for each in listed if not each["isCrossRepository"]]
    create = ("pr", "create", "--draft", *where, f"--title={action['title']}", "--body-file=-")
    url = found[0]["url"] if found else _gh(hub, *create, host=host, stdin=action["body"]).split()[-1]
    return {**pushed, "order": action["order"], "url": url}


def follow_up(hub: Hub, caller: Caller, order: Order) -> Order:
    """Record that a proposed order has landed.

    It has landed once its pull request is merged, at the commit that was verified.
    """
    url = next(each["url"] for each in reversed(order.history) if each["kind"] == KIND)
    facts = json.loads(_gh(hub, "pr", "view", "--json=state,headRefOid", "--", url))
    if facts["state"] != "MERGED":
        raise HubError(f"not landed: {url} is {facts['state'].lower()}")
    if facts["headRefOid"] != order.commit:
        raise HubError(
            f"{url} was merged at {facts['headRefOid'][:9]}, which is not verified; give it a receipt"
        )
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


def _gh(hub: Hub, *words: str, host: str = "", stdin: str = "") -> str:
    result = gh.run(hub, *words, host=host, stdin=stdin.encode())
    if result.returncode:
        raise UnknownError(f"gh {' '.join(words[:2])} failed: {processes.complaint(result)}")
    return result.stdout.decode()
