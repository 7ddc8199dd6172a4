"""The past sessions, or those that match a query."""

from hub_checks.features.history import intake, queries, search
from hub_checks.flows.operations.past_sessions import scope_of
from hub_checks.model.index.query import MAX_CHARACTERS
from hub_checks.model.notes import folders

from ..visit import Visit

LISTED, HITS = 50, 20


def values(visit: Visit) -> dict[str, object]:
    caveat = intake.catch_up(visit.hub)
    scope = scope_of(visit, visit.field("folder"), "", "", visit.field("until"))
    if query := visit.field("about").strip()[:MAX_CHARACTERS]:
        found, more = [(hit.summary, hit.snippet, hit.line) for hit in search.search(scope, query, HITS)], 0
    else:
        every = queries.listed(scope)
        found, more = [(summary, "", 0) for summary in every[:LISTED]], max(len(every) - LISTED, 0)
    return {
        "found": found,
        "more": more,
        "folders": [folders.ROOT, *visit.viewer.list_folders()],
        "caveat": caveat or ("" if found else queries.why_none(visit.hub)),
    }
