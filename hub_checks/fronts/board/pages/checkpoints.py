"""The latest checkpoints of every checkout."""

from hub_checks.flows import undoing

from ..visit import Visit

LISTED = 50


def values(visit: Visit) -> dict[str, object]:
    return {"rows": undoing.latest(visit.caller, LISTED)}
