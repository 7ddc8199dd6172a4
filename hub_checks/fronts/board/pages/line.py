"""One changed line of a diff: why it was written, and a comment for the agent."""

from hub_checks.base.errors import HubError
from hub_checks.flows.operations import why

from .. import changed_lines, diffs
from ..visit import Visit


def values(visit: Visit) -> dict[str, object]:
    found = changed_lines.find(visit)
    line = found.line
    try:
        told = why.why_changed(visit, found.repo, line.commit, line.path, line.number, line.kind == diffs.CUT)
    except HubError as error:
        told = why.Told(str(error), [])
    return {"found": found, "line": line, "told": told}
