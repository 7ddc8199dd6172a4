"""The notes that match a query."""

import threading

from hub_checks.features.search.hits import remark
from hub_checks.features.search.search import Warm
from hub_checks.flows.operations.search import search

from ..visit import Visit
from .note import is_note

HITS = 20
_warm, _turn = Warm(), threading.Lock()


def values(visit: Visit) -> dict[str, object]:
    if not (query := visit.field("q").strip()):
        return {"hits": [], "caveat": ""}
    visit.warm = _warm
    with _turn:
        found = search(visit, query, limit=HITS)
    hits = [{**hit, "remark": remark(hit)} for hit in found.hits if is_note(visit, hit["path"])]
    return {"hits": hits, "caveat": found.caveat}
