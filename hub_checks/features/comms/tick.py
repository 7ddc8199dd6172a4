"""One round of comms: scan, read, route and send. No model runs, and only new work wakes an agent."""

import contextlib
import functools
import time
from collections.abc import Callable

from hub_checks.adapters import chat
from hub_checks.adapters.chat.protocol import Chat
from hub_checks.adapters.forges.protocol import Forge
from hub_checks.adapters.notify import notifier
from hub_checks.base import config
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.base.machine import is_this_machine
from hub_checks.base.records.comms import NEEDS_YOU, TICK, Missed, Problem
from hub_checks.features.peers.messages import outside
from hub_checks.scanner.display import one_line

from . import connecting, drafts, event_log, hours, overview, review_scan, sending
from .reviews import sources
from .watching import Reader

# It returns how many events were new, and what could not be read.
Reading = Callable[[Hub], tuple[int, list[str]]]


def run(hub: Hub) -> str:
    """Tick, and return one line. If anything went unread, it does the rest and then raises UnknownError."""
    values = config.require(hub)
    if not hours.is_on(values):
        raise HubError("the comms desk is off", next_step=hours.HOW_TO_TURN_ON)
    if (machine := values.schedule.machine) and not is_this_machine(machine):
        raise HubError(f"the desk ticks only on {machine}, or each event would be routed twice")
    if not hours.is_active(values):
        return "Outside the active hours; nothing was done."
    with contextlib.ExitStack() as held:
        try:
            held.enter_context(hub.lock("comms-tick", wait=False))
        except BlockingIOError:
            return "The tick before this one has not ended."
        return _round(hub)


def _round(hub: Hub) -> str:
    now, waited_before = time.time(), NEEDS_YOU.at(hub).read_or_empty()
    missed = _begin(hub, now)
    events, problems = _read(hub)
    moved = [draft for draft in sending.send(hub) if draft.changed >= now]
    with hub.lock(drafts.LOCK):
        drafts.prune(hub)
    for problem in problems:
        event_log.add(hub, "blocked", problem.text)
    with TICK.at(hub).edit() as tick:
        tick.problems = list(problems)
    overview.announce(hub)
    outside.wake(hub)
    waiting = NEEDS_YOU.at(hub).read_or_empty()
    if new := [event for name, event in waiting.items() if name not in waited_before]:
        text = "\n".join(f"{event.what}: {event.url}" for event in new[: overview.SHOWN])
        notifier.notify(hub, f"{config.require(hub).name}: {len(new)} item(s) need you", text)
    counts = {"new event(s)": events, "draft(s) moved on": len(moved), "tick(s) missed": missed}
    line = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    if problems:
        raise UnknownError(
            "BLOCKED: " + "; ".join(filter(None, [*(problem.text for problem in problems), line]))
        )
    return f"{line or 'Quiet'}."


def _begin(hub: Hub, now: float) -> int:
    """Record that a tick has begun, and return how many were missed before it."""
    with TICK.at(hub).edit() as tick:
        tick.gaps = [gap for gap in tick.gaps if gap.at > now - overview.RECENT_SECONDS]
        if missed := hours.missed_ticks(config.require(hub), tick.at or now, now):
            tick.gaps.append(Missed(now, missed))
            event_log.add(hub, "missed", f"{missed} tick(s) did not run")
        # If this one is cut off, that is what stays on record.
        tick.at, tick.problems = now, [Problem("", "the last tick has not ended")]
    return missed


def _read(hub: Hub) -> tuple[int, list[Problem]]:
    """Read each service that is on. Returns how many events were new, and what could not be read."""
    values = config.require(hub)
    readings: list[tuple[Forge | Chat, Reading]] = []
    for source in sources.followed(hub):
        if source.settings.owners:
            readings.append((source.forge, functools.partial(_read_forge, source)))
    if chat.token_name(values):
        readings.append((chat.of_hub(hub), _read_chat))
    events, problems = 0, []
    for service, reading in readings:
        try:
            count, unread = reading(hub)
        except HubError as error:
            count, unread = 0, [error.reason]
        except Exception:  # An answer of a shape that we never foresaw must not stop the other service.
            count, unread = 0, [log_crash(hub.root, "errors.log")]
        events += count
        problems += [Problem(service.name, one_line(f"{service.title}: {why}", 300)) for why in unread]
    return events, problems


def _read_chat(hub: Hub) -> tuple[int, list[str]]:
    reader = Reader(hub, connecting.to_chat(hub))
    problems = reader.read()
    return reader.events, problems


def _read_forge(source: sources.Source, hub: Hub) -> tuple[int, list[str]]:
    count, unread = review_scan.route_news(hub, source)
    if source.settings.auto_resolve:
        unread += review_scan.resolve_threads(hub, source)
    return count, list(dict.fromkeys(unread))
