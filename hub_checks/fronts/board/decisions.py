"""What an approval would do, in full, for the owner to read before deciding."""

import functools
from typing import Any

from hub_checks.base import git
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.guard import held_edits
from hub_checks.features.orders import listing
from hub_checks.model import approvals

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


def pending(visit: Visit) -> list[dict[str, Any]]:
    """The oldest few."""
    found = approvals.visible(visit.viewer)
    cards, ledger = [], listing.signature(visit.hub)
    for each in found[:SHOWN]:
        try:
            is_edit = each.kind == held_edits.KIND
            details = (
                _edit(visit.hub, each) if is_edit else _details(visit.hub.root, each.id, each.asked, ledger)
            )
        except (HubError, OSError) as error:
            details = {"description": f"It cannot be shown: {error}", "is_shown": False, "diff": []}
        cards.append({"id": each.id, **vars(each), **details})
    return cards


def _edit(hub: Hub, approval: approvals.Approval) -> dict[str, Any]:
    """Never kept: its diff is made from the file, and is true only while that is as it was."""
    from hub_checks.flows import approving

    held_edits.check(hub, approval.action)
    heading, *lines, asker = approving.describe(hub, approval).split("\n")
    return {"description": f"{heading}\n{asker}", "is_shown": True, "diff": _with_kinds(lines)}


@functools.lru_cache(maxsize=2 * SHOWN)
def _details(root: str, approval_id: str, asked: int, ledger: int) -> dict[str, Any]:
    """An id is the hash of its action, so this holds until the ledger changes."""
    from hub_checks.features.orders import pull_requests, pushing
    from hub_checks.flows import approving

    hub = Hub(root)
    approval = approvals.get(hub, approval_id)
    push = {pushing.KIND: approval.action, pull_requests.KIND: approval.action.get("push")}.get(approval.kind)
    return {
        "description": approving.describe(hub, approval),
        "is_shown": True,
        "diff": _diff(push) if push else [],
    }


def _diff(push: dict[str, Any]) -> list[tuple[str, str]]:
    """Commit by commit, since what one adds and the next removes is pushed too."""
    from hub_checks.features.orders import pushing
    from hub_checks.scanner.display import safe

    words = ["log", "--patch", "--cc", "--reverse", *pushing.outgoing(push)]
    plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--format=commit %h %s")
    text = git.run(push["repo"], *words[:1], *plain, *words[1:])
    lines = safe(text[:MOST_CHARACTERS]).split("\n")
    if len(text) > MOST_CHARACTERS or len(lines) > MOST_LINES:
        # The last line may end in half a secret, which no rule would mask.
        lines = [*lines[:-1][:MOST_LINES], f"@@ The diff is cut here. For all of it: git {' '.join(words)}"]
    return _with_kinds(lines)


def _with_kinds(lines: list[str]) -> list[tuple[str, str]]:
    return [
        (next((kind for start, kind in LINE_KINDS.items() if line.startswith(start)), ""), line)
        for line in lines
    ]
