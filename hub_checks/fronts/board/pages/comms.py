"""What the comms desk has read, and its drafts."""

from hub_checks.features.comms import drafts, overview

from ..visit import Visit

MESSAGES = 12


def values(visit: Visit) -> dict[str, object]:
    found = overview.summary(visit.hub)
    shown = [each for each in found["drafts"][::-1] if visit.viewer.sees(each["folder"] or None)]
    settled = [each for each in shown if each["state"] in (drafts.SENT, drafts.RETURNED, drafts.DROPPED)]
    return {**found, "drafts": [each for each in shown if each not in settled] + settled[:MESSAGES]}
