"""What needs the owner, who is working, and the latest entries."""

import itertools

from hub_checks.flows import status
from hub_checks.model.notes import journal

from .. import decisions, screens
from ..visit import Visit

LATEST = 5


def values(visit: Visit) -> dict[str, object]:
    stuck = [item.address for item in visit.status.needs_you if item.kind == status.Kind.DIALOG]
    visible = journal.newest_first(visit.viewer, [])
    return {
        "approvals": decisions.pending(visit),
        "screens": screens.of_members(visit, stuck),
        "latest": list(itertools.islice(visible, LATEST)),
    }
