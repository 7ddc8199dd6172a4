"""Finding the line of a diff that a link names, and who should hear a comment on it."""

from typing import NamedTuple

from hub_checks.base.errors import HubError
from hub_checks.features.orders.ledger import Ledger
from hub_checks.features.peers import who
from hub_checks.model import approvals
from hub_checks.model.notes import folders
from hub_checks.model.sessions import seats

from . import decisions, diffs
from .visit import Visit


class Found(NamedTuple):
    # The id of the order or the approval.
    subject: str
    repo: str
    line: diffs.Line
    # The agent that did the work or, once that has gone, its folder.
    reader: str


def find(visit: Visit) -> Found:
    """`of` is an order or an approval, `n` the line's place in its diff, and `commit` the line's."""
    hub, subject = visit.hub, visit.field("of")
    folder: str | None
    if subject.startswith("a-"):
        approval = approvals.get(hub, subject)
        visit.viewer.require(approval.folder)
        commits, author, folder = decisions.commits_of(hub, approval), approval.by, approval.folder
    else:
        order = Ledger.read(hub).get(subject, visit.viewer)
        commits, folder = diffs.of_order(hub, order), order.folder
        author = order.holder or order.receipt.get("by", "")
    lines = diffs.of_commits(commits)[visit.number("n") :] if commits else []
    if not (commits and lines and lines[0].number and lines[0].commit == visit.field("commit")):
        raise HubError("The diff has changed since this line was shown.")
    is_there = seats.exists(hub, author) or any(
        peer.address == author for peer in who.everyone(hub, visit.viewer)
    )
    return Found(subject, commits.repo, lines[0], author if is_there else folder or folders.ROOT)
