"""One checkpoint: what it changed, and what going back to before it would do."""

from hub_checks.base.errors import HubError
from hub_checks.features.undo import display
from hub_checks.flows import undoing

from .. import diffs
from ..visit import Visit


def values(visit: Visit) -> dict[str, object]:
    if not (name := visit.field("id")):
        raise HubError("There is no such checkpoint.")
    undo = undoing.prepare(visit.caller, visit.hub.root, name, [], overwrites=False)
    row, text = undoing.difference(visit.caller, undo)
    return {
        "row": row,
        "lines": diffs.parse(text),
        "plan": undo.plan,
        "outcome": display.outcome(visit.viewer, undo.top, undo.plan),
    }
