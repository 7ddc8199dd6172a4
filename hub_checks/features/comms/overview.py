"""Where the desk stands, from this clone's records alone: for the brief, `comms status` and the board."""

from __future__ import annotations

import time

from hub_checks.base import config
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.model import alerts
from hub_checks.model.alerts import Alert

from . import desk, drafts, hours

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RECENT_SECONDS = DAY
SHOWN = 5
MORE = "see bin/hub comms status"


def summary(hub: Hub) -> dict[str, Any]:
    """Times are in seconds since the epoch. A `title`, `quote` or needs-you `text` is outside text."""
    values, tick, queue = config.load(hub).values, desk.read(hub, desk.TICK), desk.read(hub, desk.QUEUE)
    is_on = bool(values and hours.is_on(values))
    overdue = hours.missed_ticks(values, tick["at"], time.time()) if values and is_on and "at" in tick else 0
    shown = ("id", "to", "kind", "text", "state", "reason", "folder", "session", "written", "changed")
    return {
        "is_on": is_on,
        "last_tick": tick.get("at"),
        "missed_ticks": _missed(tick) + overdue,
        "problems": tick.get("problems", []),
        "scanned": queue.get("at"),
        "queue": queue.get("items", []),
        "drafts": [{key: getattr(draft, key) for key in shown} for draft in drafts.every(hub)],
        "needs_you": [{"id": name, **item} for name, item in desk.read(hub, desk.NEEDS_YOU).items()],
    }


def announce(hub: Hub) -> None:
    """Replace the desk's alerts. In the desk's own words only: no outside text gets into the brief."""
    with hub.lock("comms-alerts"):
        tick = desk.read(hub, desk.TICK)
        found = [
            Alert(f"Comms is BLOCKED, not quiet: {each}", is_notice=True) for each in tick.get("problems", [])
        ]
        found = _capped(found)
        if missed := _missed(tick):
            found.append(Alert(f"Comms missed {missed} tick(s), as when the machine sleeps", is_notice=True))
        items = reversed(desk.read(hub, desk.NEEDS_YOU).values())
        found += _capped(
            [Alert(f"Needs you: {each['what']}: {each['url']}", is_notice=True) for each in items]
        )
        alerts.replace(hub, "comms", [*found, *_about_drafts(hub)])


def _missed(tick: dict[str, Any]) -> int:
    return sum(gap["ticks"] for gap in tick.get("gaps", []))


def _about_drafts(hub: Hub) -> list[Alert]:
    """One that waits for the owner's word has its approval's alert."""
    found, sent = [], 0
    for draft in drafts.every(hub):
        is_recent = draft.changed > time.time() - RECENT_SECONDS
        sent += draft.state == drafts.SENT and is_recent
        is_unsettled = draft.state in (drafts.HELD, drafts.READY, drafts.UNCONFIRMED)
        if is_unsettled or (draft.state == drafts.RETURNED and is_recent):
            folder = None if draft.folder in ("", "hub") else draft.folder
            found.append(Alert(f"Draft {draft.line()}", folder, draft.state != drafts.UNCONFIRMED))
    tally = [Alert(f"Comms sent {sent} draft(s) in the last day; {MORE}", is_notice=True)] if sent else []
    return [*_capped(sorted(found, key=lambda alert: alert.is_notice)), *tally]


def _capped(found: list[Alert]) -> list[Alert]:
    more = Alert(f"Comms has {len(found) - SHOWN} more of those; {MORE}", is_notice=True)
    return [*found[:SHOWN], more] if len(found) > SHOWN else found
