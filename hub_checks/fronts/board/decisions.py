"""What an approval would do, in full, for the owner to read before deciding."""

import functools
from typing import NamedTuple

import msgspec
from markupsafe import Markup, escape

from hub_checks.base import git
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.guard import held_edits
from hub_checks.features.orders import listing, pull_requests, pushing
from hub_checks.flows import approving
from hub_checks.model import approvals
from hub_checks.scanner.display import safe

from .visit import Visit

SHOWN = 20
MOST_LINES, MOST_CHARACTERS = 1500, 200_000
LINE_KINDS = {
    "diff ": "file",
    "commit ": "file",
    "+++ ": "",
    "--- ": "",
    "@@": "hunk",
    "+": "add",
    "-": "cut",
}


class Details(NamedTuple):
    description: str
    # Each line, after its kind.
    diff: list[tuple[str, Markup]]
    is_shown: bool = True


def pending(visit: Visit) -> list[dict[str, object]]:
    """A card for each of the oldest few."""
    cards, ledger = [], listing.signature(visit.hub)
    for approval in approvals.undecided(visit.viewer)[:SHOWN]:
        try:
            if approval.kind == held_edits.KIND:
                details = _edit(visit.hub, approval)
            else:
                details = _details(visit.hub.root, approval.id, approval.asked, ledger, approval.failure)
        except (HubError, OSError) as error:
            details = Details(f"It cannot be shown: {error}", [], is_shown=False)
        cards.append({"id": approval.id, "failure": approval.failure, **vars(approval), **details._asdict()})
    return cards


def _edit(hub: Hub, approval: approvals.Approval) -> Details:
    """Describe a held edit. It is never cached: its diff is true only while the file is as it was."""
    approving.kind_named(approval.kind).check(hub, approval.action)
    heading, *lines, asker = approving.describe(hub, approval).split("\n")
    return Details(f"{heading}\n{asker}", _with_kinds(lines))


@functools.lru_cache(maxsize=2 * SHOWN)
def _details(root: str, approval_id: str, asked: int, ledger: int, failure: str) -> Details:
    """Describe any other action. An id is the hash of its action, so this holds until the ledger changes."""
    hub = Hub(root)
    approval = approvals.get(hub, approval_id)
    push = {pushing.KIND: approval.action, pull_requests.KIND: approval.action.get("push")}.get(approval.kind)
    diff = _diff(push["repo"], pushing.outgoing(msgspec.convert(push, pushing.Push))) if push else []
    return Details(approving.describe(hub, approval), diff)


def _diff(repo: str, commits: list[str]) -> list[tuple[str, Markup]]:
    """Show a push commit by commit, since what one adds and the next removes is pushed too."""
    words = ["log", "--patch", "--cc", "--reverse", *commits]
    plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--format=commit %h %s")
    text = git.run(repo, *words[:1], *plain, *words[1:])
    lines = safe(text[:MOST_CHARACTERS]).split("\n")
    if len(text) > MOST_CHARACTERS or len(lines) > MOST_LINES:
        # The last line may end in half a secret, which no rule would mask.
        lines = [*lines[:-1][:MOST_LINES], f"@@ The diff is cut here. For all of it: git {' '.join(words)}"]
    return _with_kinds(lines)


def _with_kinds(lines: list[str]) -> list[tuple[str, Markup]]:
    """Mark up lines that were masked together, so that the page need not scan each again."""
    return [
        (next((kind for start, kind in LINE_KINDS.items() if line.startswith(start)), ""), escape(line))
        for line in lines
    ]
