"""What became of this clone's latest approvals. The ledger has all of them, in less detail."""

import itertools
import time

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.base.records.approvals import SETTLED, Request, Settled
from hub_checks.scanner.cached import masked_all

from .notes.privacy import Viewer

MOST_KEPT = 1000


def add(
    hub: Hub, approval_id: str, request: Request, outcome: str, detail: str = "", decided_by: str = ""
) -> None:
    record = Settled(
        id=approval_id,
        kind=request.kind,
        summary=request.summary,
        folder=request.folder,
        by=request.by,
        asked=request.asked,
        settled=time.time(),
        outcome=outcome,
        detail=detail,
        decided_by=decided_by,
    )
    SETTLED.at(hub, f"{time.time_ns():020}-{approval_id}").write(record)
    for name in files.list_names(hub.records("settled"))[:-MOST_KEPT]:
        SETTLED.at(hub, name).remove()


def latest(viewer: Viewer, count: int = 50, approval_id: str = "") -> list[Settled]:
    """The newest that the viewer is shown, newest first and masked. With an id, only that approval's."""
    stored = (one for one in reversed(SETTLED.every(viewer.hub)) if one.path.endswith(approval_id))
    shown = (record for one in stored if (record := one.read()) and viewer.sees(record.folder))
    found = list(itertools.islice(shown, count))
    texts = iter(masked_all(viewer.hub, [text for one in found for text in (one.summary, one.detail)]))
    for record in found:
        record.summary, record.detail = next(texts), next(texts)
    return found
