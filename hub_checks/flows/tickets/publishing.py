"""Taking verified and reviewed work to its pull request, and linking that on the ticket.

Each needs the owner's word: an approval, or the standing word where nothing about the work calls for a look.
"""

import contextlib
import fnmatch

from hub_checks.base import config, git
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.tickets import Progress
from hub_checks.features.comms import wording
from hub_checks.features.guard import standing
from hub_checks.features.orders import landing, pull_requests, pushing
from hub_checks.features.orders.ledger import Editing
from hub_checks.features.orders.listing import CLOSED, VERIFIED
from hub_checks.features.orders.order import Order
from hub_checks.flows import approving
from hub_checks.flows.unattended import ticket_triggers
from hub_checks.model import approvals
from hub_checks.model.approvals import Approval
from hub_checks.model.notes import access
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.scan import scan

from . import comments, intake
from .settings import BY

# A forge runs these with the repo's secrets as soon as they are pushed.
CI_FILES = (
    *(
        f".{name}/*"
        for name in ("github", "gitea", "forgejo", "gitlab", "circleci", "buildkite", "woodpecker")
    ),
    *(
        "*.gitlab-ci.y*ml",
        ".woodpecker.y*ml",
        ".drone.y*ml",
        ".travis.yml",
        "*Jenkinsfile",
        "*-pipelines.y*ml",
    ),
)
LINK = "Proposed a change for this: {url}"


def waiting(hub: Hub) -> list[Approval]:
    """The pull requests and comments that the owner has yet to decide on."""
    undecided = approvals.undecided(Viewer.of_owner(hub))
    return [approval for approval in undecided if approval.kind in (pull_requests.KIND, comments.KIND)]


def withdraw_outdated(hub: Hub, approval: Approval, order: Order | None) -> bool:
    """Take a request of the pass's own out of the owner's queue once its order has moved on."""
    if approval.by != BY or order is None:
        return False
    if approval.kind == comments.KIND:
        is_outdated = order.state in CLOSED
    else:
        is_outdated = (order.state, order.commit) != (VERIFIED, approval.action["push"]["commit"])
    if is_outdated:
        with contextlib.suppress(HubError):  # The owner has just decided on it.
            approvals.withdraw(hub, approval)
    return is_outdated


def propose(hub: Hub, order: Order, asked: list[Approval]) -> Progress | None:
    """Open or update the pull request, or ask for that. None once the order has moved on."""
    if pending := [approval for approval in asked if approval.kind == pull_requests.KIND]:
        return Progress(f"its pull request waits for your word: {pending[0].command}")
    if _was_rejected(order, pull_requests.KIND, since=order.receipt["at"]):
        return Progress(
            f"you turned its pull request down. bin/hub tickets retry {order.id} --note TEXT has it mended, "
            f"and bin/hub order land {order.id} asks again"
        )
    approval = landing.land(hub, intake.caller(hub), order.id, by_pull_request=True)
    if not isinstance(approval, Approval):
        return None
    if _is_covered(hub, order):
        if not (reason := _why_to_ask(hub, order, approval)):
            _carry_out(hub, approval)
            return None
        approval.summary += f", which needs a look since {reason}"
    approving.ask(hub, approval)
    return Progress(f"its pull request waits for your word: {approval.command}")


def link_on_ticket(hub: Hub, order: Order, asked: list[Approval]) -> None:
    text = LINK.format(url=order.pull_request["url"])
    is_asked = any(approval.action.get("text") == text for approval in asked)
    opened = next(event["at"] for event in order.history if event["kind"] == pull_requests.KIND)
    if (
        is_asked
        or comments.was_posted(order, order.ticket, text)
        or _was_rejected(order, comments.KIND, opened)
    ):
        return
    approval = comments.request(hub, BY, order, text, may_be_there=True)
    if _is_covered(hub, order):
        _carry_out(hub, approval)
    else:
        approving.ask(hub, approval)


def _was_rejected(order: Order, kind: str, since: int) -> bool:
    rejections = (event for event in order.history if event["kind"] == "reject" and event["at"] > since)
    return any(event.get("asked_for") == kind for event in rejections)


def _is_covered(hub: Hub, order: Order) -> bool:
    values, row = config.require(hub).tickets, access.Repo(order.repo, "", "")
    is_listed = any(ticket_triggers.is_called(row, name) for name in values.repos)
    is_meant = values.publish and bool(order.labelled) and is_listed
    return is_meant and standing.covers(hub, ticket_triggers.publishing(hub))


def _why_to_ask(hub: Hub, order: Order, approval: Approval) -> str:
    """What the standing word does not cover. It looks at every commit, since all of them get published."""
    push: pushing.Push = approval.action["push"]
    if push["branch"] != f"order/{order.id}":
        return "it goes to another branch than the order's own"
    # What the work has merged in from the remote's branches is not its own.
    outgoing = (push["commit"], "--not", f"--remotes={push['remote']}", *filter(None, [push["was"]]), "--")
    as_it_is = ("--cc", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color")
    changed = git.paths(push["repo"], "log", *as_it_is, "--format=", "--name-only", *outgoing)
    if any(fnmatch.fnmatchcase(path.lstrip("\n"), pattern) for path in changed for pattern in CI_FILES):
        return "it changes the set-up of CI"
    text = f"{approval.action['title']}\n{approval.action['body']}"
    commits = git.run(push["repo"], "log", *as_it_is, "--text", "--format=", "--unified=0", *outgoing)
    added = "\n".join(line.lstrip("+") for line in commits.split("\n") if not line.startswith("-"))
    messages = git.run(push["repo"], "log", "--format=%B", *outgoing)
    if scan(f"{text}\n{messages}\n{added}".encode(errors="replace"), AllowList(hub)):
        return "it may hold a secret"
    # A commit's message may well name its order.
    words = wording.LOCAL_ID.sub("", f"{text}\n{messages}")
    return next((f"its text {breach}" for breach in wording.breaches(hub, words, "")), "")


def _carry_out(hub: Hub, approval: Approval) -> None:
    """Do it under the standing word. If that is cut off, the next pass finds what was done and goes on."""
    kind = approving.kind_named(approval.kind)
    kind.check(hub, approval.action)
    fields = kind.carry_out(hub, approval.action)
    with Editing(hub) as ledger:
        ledger.add(approval.kind, BY, word="standing", **fields)
