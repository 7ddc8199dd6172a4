"""What an order's pull request asks of its author, and sending the order back for that."""

import dataclasses
from hashlib import sha256
from typing import NamedTuple, TypeVar

from hub_checks.adapters.forges import marks
from hub_checks.adapters.forges.protocol import Connection
from hub_checks.adapters.forges.values import Checks, Comment, PullRequest
from hub_checks.base import git
from hub_checks.base.errors import UnknownError
from hub_checks.base.hub import Hub
from hub_checks.features.comms.reviews import asks
from hub_checks.features.orders import repos, ticket_text, upstream
from hub_checks.features.orders.ledger import Editing
from hub_checks.features.orders.order import SEND_BACK, Order
from hub_checks.flows.approval_outcomes import OWNER
from hub_checks.scanner.display import safe

MOST_SAID = 12_000
FAILING, CONFLICTING, COMMENTED = "its checks fail", "it conflicts with its branch", "it has review comments"
# No account has this name, so nothing counts as answered by it.
NOBODY = "\0"
Said = TypeVar("Said", bound=Comment)


class Item(NamedTuple):
    """One thing to mend. `said` is outside text, and `key` changes when there is news."""

    key: str
    why: str
    said: str = ""


class Feedback(NamedTuple):
    items: list[Item]
    # Comments of those without write access, which no agent is given.
    unheard: list[Comment]


def read(hub: Hub, connection: Connection, order: Order, pull: PullRequest) -> Feedback:
    items, unheard = [], []
    if pull.checks == Checks.FAILING:
        failed = connection.failed_checks(pull)
        # The end of a log says what failed.
        share = MOST_SAID // 2 // max(len(failed), 1)
        logs = (f"{check.name} failed: {check.url}\n{safe(check.output)[-share:]}" for check in failed)
        items.append(Item(f"checks {pull.head}", FAILING, "\n".join(logs)))
    if pull.has_conflicts and _conflicts(hub, order, pull.head):
        items.append(Item(f"conflicts {pull.head}", CONFLICTING))
    places = {said.id: f" on {one.path}:{one.line or ''}" for one in pull.threads for said in one.comments}
    for comment in _asking(connection, pull):
        if connection.can_write(pull.ref.repo, comment.author):
            words = ticket_text.as_shown(comment.body)
            said = f"{comment.author} wrote{places.get(comment.id, '')} ({comment.url}):\n{words}"
            digest = sha256(f"{comment.id} {comment.url} {words}".encode(errors="replace")).hexdigest()
            items.append(Item(f"comment {digest[:12]}", COMMENTED, said))
        else:
            unheard.append(comment)
    return Feedback(items, unheard)


def news(order: Order, items: list[Item]) -> list[Item]:
    heard = [key for event in order.sent_back for key in event["items"]]
    return [item for item in items if item.key not in heard]


def rounds_used(order: Order) -> int:
    """How often it was sent back since the owner last asked for another try."""
    used = 0
    for event in order.sent_back:
        used = 0 if event["by"] == OWNER else used + 1
    return used


def in_words(items: list[Item]) -> str:
    return ", and ".join(dict.fromkeys(item.why for item in items))


def send_back(hub: Hub, by: str, order: Order, why: str, items: list[Item], head: str) -> Order:
    """Open the order again. `head` is its pull request's, where others may have added commits."""
    if head:
        _require_fetched(repos.locate(hub, order), head)
    share = MOST_SAID // max(len(items), 1)
    said = "\n\n".join(ticket_text.quoted(item.said, share) for item in items if item.said)
    with Editing(hub) as ledger:
        if len(ledger.order(order.id).history) != len(order.history):
            raise UnknownError(f"{order.id} changed meanwhile")
        keys = [item.key for item in items]
        ledger.add(SEND_BACK, by, order=order.id, why=why, items=keys, said=said, commit=head)
    return ledger.order(order.id)


def _asking(connection: Connection, pull: PullRequest) -> list[Comment]:
    """The comments that want something. The pull request is in the owner's name, so theirs count too."""
    people = [said for said in pull.comments if not marks.is_own(connection, said)]
    pull = dataclasses.replace(pull, comments=people)
    owners = [said for said in asks.unanswered(pull, NOBODY) if said.author == connection.me]

    def others(comments: list[Said]) -> list[Said]:
        """What the owner asks for, as in "please do that", answers nobody."""
        return [said for said in comments if said not in owners]

    threads = [dataclasses.replace(thread, comments=others(thread.comments)) for thread in pull.threads]
    rest = dataclasses.replace(pull, comments=others(people), reviews=others(pull.reviews), threads=threads)
    found = list(asks.unanswered(rest, connection.me))
    found += [said for said in asks.remarks(rest, connection.me) if said not in found]
    return sorted([*found, *owners], key=lambda comment: comment.time)


def _conflicts(hub: Hub, order: Order, head: str) -> bool:
    """Ask git, since a forge may also call a draft, or one that it has not looked at yet, unmergeable."""
    repo = repos.locate(hub, order)
    _require_fetched(repo, head)
    if not (theirs := upstream.fetch(repo, order.branch)).is_fresh:
        raise UnknownError(f"{order.branch} could not be fetched")
    return git.attempt(repo, "merge-tree", "--write-tree", theirs.tip, head).returncode == 1


def _require_fetched(repo: str, commit: str) -> None:
    if not (repos.commit_of(repo, commit) or upstream.fetch_commit(repo, commit)):
        raise UnknownError(f"the pull request's head, {commit[:9]}, could not be fetched")
