"""What needs the owner, what was decided, who is working, and the latest entries."""

import itertools

from hub_checks.features.peers.messages import to_owner
from hub_checks.flows import status
from hub_checks.model import approvals, settled_approvals
from hub_checks.model.notes import journal

from ..visit import Visit

LATEST, OPENED, DECIDED = 5, 3, 5


def values(visit: Visit) -> dict[str, object]:
    visit.status = status.look(visit.hub, visit.viewer)
    waiting, cards, screens = approvals.undecided(visit.viewer), [], {}
    opened = [approval for approval in waiting if approval.id == visit.field("open")] or waiting[:OPENED]
    # These two load much of the hub, which the first page should not wait for without need.
    if opened:
        from .. import decisions

        cards = [decisions.card(visit, approval) for approval in opened]
    if stuck := [item.address for item in visit.status.needs_you if item.kind == status.Kind.DIALOG]:
        from .. import screens as of_agents

        screens = of_agents.of(visit, stuck)
    most = settled_approvals.MOST_KEPT if visit.field("decided") else DECIDED
    decided = settled_approvals.latest(visit.viewer, most + 1)
    return {
        "cards": cards,
        "queue": [approval for approval in waiting if approval not in opened],
        "decided": decided[:most],
        "has_more_decided": len(decided) > most,
        "replies": to_owner.unread(visit.viewer),
        "screens": screens,
        "latest": list(itertools.islice(journal.newest_first(visit.viewer, []), LATEST)),
    }
