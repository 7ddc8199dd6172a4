"""What the comms desk has read, and its drafts."""

from hub_checks.features.comms import overview

from ..visit import Visit

MESSAGES = 12


def values(visit: Visit) -> dict[str, object]:
    found = overview.summary(visit.hub, visit.viewer)
    settled = [draft for draft in reversed(found.drafts) if draft.is_settled]
    unsettled = [draft for draft in reversed(found.drafts) if not draft.is_settled]
    needs_you = list(found.needs_you.values())
    return {**found._asdict(), "drafts": unsettled + settled[:MESSAGES], "needs_you": needs_you}
