"""Where comms stands, from this clone's records alone: for the brief, `comms status` and the board."""

import time
from typing import NamedTuple

from hub_checks.base import config
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import HANDED, NEEDS_YOU, TICK, Draft, Event, State
from hub_checks.base.records.reviews import QUEUE, Item
from hub_checks.model import alerts
from hub_checks.model.alerts import Alert, new_alert
from hub_checks.model.notes.privacy import Viewer

from . import drafts, event_log, hours

RECENT_SECONDS = DAY
SHOWN = 5
MORE = "see bin/hub comms status"


class Overview(NamedTuple):
    """Times are in seconds since the epoch. A `title`, a `quote` or an event's `text` is outside text."""

    is_on: bool
    last_tick: float | None
    missed_ticks: int
    problems: list[str]
    scanned: float | None
    queue: list[Item]
    drafts: list[Draft]
    needs_you: dict[str, Event]
    # What folders were handed and nobody has answered.
    handed: dict[str, Event]


def summary(hub: Hub, viewer: Viewer) -> Overview:
    values, tick, queue = config.load(hub).values, TICK.at(hub).read_or_empty(), QUEUE.at(hub).read()
    is_on = bool(values and hours.is_on(values))
    overdue = hours.missed_ticks(values, tick.at, time.time()) if values and is_on and tick.at else 0
    return Overview(
        is_on=is_on,
        last_tick=tick.at,
        missed_ticks=tick.missed_ticks() + overdue,
        problems=[problem.text for problem in tick.unread()],
        scanned=queue.at if queue else None,
        queue=queue.items if queue else [],
        drafts=drafts.seen_by(viewer, drafts.every(hub)),
        needs_you=NEEDS_YOU.at(hub).read_or_empty(),
        handed={
            name: event for name, event in HANDED.at(hub).read_or_empty().items() if viewer.sees(event.folder)
        },
    )


def logged(hub: Hub, viewer: Viewer, about: str) -> list[event_log.Entry]:
    """The entries of the log that hold `about`, without those of folders that the viewer may not see."""
    return [
        entry
        for entry in event_log.read(hub)
        if about.casefold() in f"{entry.kind} {entry.text}".casefold() and _is_shown(viewer, entry)
    ]


def _is_shown(viewer: Viewer, entry: event_log.Entry) -> bool:
    if entry.folder:
        return viewer.sees(entry.folder)
    # An older entry that does not name its folder may be a private one's.
    return entry.kind not in (event_log.ROUTED, event_log.DRAFT) or not viewer.is_limited()


def announce(hub: Hub) -> None:
    """Replace the alerts of comms. They are in the hub's own words: no outside text gets into the brief."""
    with hub.lock("comms-alerts"):
        tick = TICK.at(hub).read_or_empty()
        found = _capped(
            [
                _notice("comms-blocked", problem.service, f"Comms is BLOCKED, not quiet: {problem.text}")
                for problem in tick.unread()
            ]
        )
        if missed := tick.missed_ticks():
            found.append(
                _notice("comms-missed", "", f"Comms missed {missed} tick(s), as when the machine sleeps")
            )
        waiting = reversed(NEEDS_YOU.at(hub).read_or_empty().items())
        found += _capped(
            [
                _notice("comms-needs-you", name, f"Needs you: {event.what}: {event.url}")
                for name, event in waiting
            ]
        )
        alerts.replace(hub, "comms", [*found, *_overdue(hub), *_about_drafts(hub)])


def _overdue(hub: Hub) -> list[Alert]:
    """A notice for each folder, from when its oldest open item is a day old."""
    oldest = {event.folder: event for event in reversed(HANDED.at(hub).read_or_empty().values())}
    return [
        new_alert(
            "comms-unanswered",
            folder,
            f"{folder} has left this unanswered for over a day: {event.what}: {event.url}",
            MORE,
            folder=folder,
            is_notice=True,
            not_before=event.at + DAY,
        )
        for folder, event in oldest.items()
    ]


def _about_drafts(hub: Hub) -> list[Alert]:
    """The alerts for drafts, except those that wait for the owner's word: their approvals have one."""
    found, sent = [], 0
    for draft in drafts.every(hub):
        is_recent = draft.changed > time.time() - RECENT_SECONDS
        if draft.state == State.SENT and is_recent:
            sent += 1
        is_stuck = draft.state in (State.HELD, State.READY, State.UNCONFIRMED)
        if is_stuck or (draft.state == State.RETURNED and is_recent):
            folder, is_notice = drafts.folder_of(draft), draft.state != State.UNCONFIRMED
            found.append(
                new_alert("draft", draft.id, f"Draft {draft.line()}", folder=folder, is_notice=is_notice)
            )
    found = _capped(sorted(found, key=lambda alert: alert.is_notice))
    if sent:
        found.append(_notice("comms-sent", "", f"Comms sent {sent} draft(s) in the last day", MORE))
    return found


def _capped(found: list[Alert]) -> list[Alert]:
    if len(found) <= SHOWN:
        return found
    return [*found[:SHOWN], _notice("comms-more", "", f"Comms has {len(found) - SHOWN} more of those", MORE)]


def _notice(kind: str, subject: str, problem: str, next_step: str = "") -> Alert:
    return new_alert(kind, subject, problem, next_step, is_notice=True)
