"""What matches a query: notes, which open, and the documents and commits of checkouts, which do not."""

import threading

from hub_checks.features.search.hits import remark
from hub_checks.features.search.repos import listing
from hub_checks.features.search.search import Warm
from hub_checks.flows.operations.search import search
from hub_checks.model.notes import folders

from ..note_files import is_note
from ..visit import Visit

HITS = 20
_warm, _turn = Warm(), threading.Lock()


def values(visit: Visit) -> dict[str, object]:
    names = [folders.ROOT, *visit.viewer.list_folders(), *visit.viewer.list_folders(folders.ARCHIVE)]
    if not (query := visit.field("q").strip()):
        return {"hits": [], "caveat": "", "folders": names}
    visit.warm = _warm
    with _turn:
        found = search(visit, query, visit.field("folder"), visit.field("since"), visit.field("until"), HITS)
    checkouts = tuple(f"{group.top}/" for group in listing.groups(visit.hub, may_ask_git=False))
    hits = [
        {**hit, "remark": remark(hit), "has_page": has_page}
        for hit in found.hits
        if (has_page := is_note(visit, hit["path"])) or hit["path"].startswith(checkouts)
    ]
    return {"hits": hits, "caveat": found.caveat, "folders": names}
