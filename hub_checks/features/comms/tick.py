"""One round of the desk: scan, read, route and send. No model runs, and only new work wakes an agent."""

import contextlib
import time

from hub_checks.adapters.notify import notifier
from hub_checks.base import config
from hub_checks.base.errors import HubError, UnknownError
from hub_checks.base.hub import Hub
from hub_checks.base.logs import log_crash
from hub_checks.base.machine import is_this_machine
from hub_checks.features.peers.messages import outside
from hub_checks.scanner.display import one_line

from . import desk, drafts, hours, overview, scanning, sending
from .reading import Reader
from .slack_api import Slack


def run(hub: Hub) -> str:
    """Returns one line. Raises UnknownError, after doing all that could be done, if anything went unread."""
    values = config.require(hub)
    if not hours.is_on(values):
        raise HubError(f"the comms desk is off; set slack.user or github.owners in {config.FILE}")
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
    values, now, before = config.require(hub), time.time(), desk.read(hub, desk.NEEDS_YOU)
    last = desk.read(hub, desk.TICK)
    gaps = [gap for gap in last.get("gaps", []) if gap["at"] > now - overview.RECENT_SECONDS]
    if missed := hours.missed_ticks(values, last.get("at", now), now):
        gaps.append({"at": now, "ticks": missed})
        desk.log(hub, "missed", f"{missed} tick(s) did not run")
    # If this one is cut off, that is what stays on record.
    _record(hub, at=now, gaps=gaps, problems=["the last tick has not ended"])
    events, problems = 0, []
    for name, is_on, step in (
        (scanning.SOURCE, values.github.owners, _github),
        ("Slack", hours.has_slack_app(values), _slack),
    ):
        try:
            count, unread = step(hub) if is_on else (0, [])
        except HubError as error:
            count, unread = 0, [error.reason]
        except Exception:  # An answer of a shape that we never foresaw must not stop the other service.
            count, unread = 0, [log_crash(hub.root, "errors.log")]
        events += count
        problems += [one_line(f"{name}: {each}", 300) for each in unread]
    moved = [draft for draft in sending.send(hub) if draft.changed >= now]
    with hub.lock(drafts.LOCK):
        drafts.prune(hub)
    for problem in problems:
        desk.log(hub, "blocked", problem)
    _record(hub, problems=problems)
    overview.announce(hub)
    outside.wake(hub)
    if new := [item for name, item in desk.read(hub, desk.NEEDS_YOU).items() if name not in before]:
        text = "\n".join(f"{item['what']}: {item['url']}" for item in new[: overview.SHOWN])
        notifier.notify(hub, f"{values.name}: {len(new)} item(s) need you", text)
    counts = {"new event(s)": events, "draft(s) moved on": len(moved), "tick(s) missed": missed}
    line = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    if problems:
        raise UnknownError("; ".join(filter(None, [f"BLOCKED: {problems[0]}", *problems[1:], line])))
    return f"{line or 'Quiet'}."


def _slack(hub: Hub) -> tuple[int, list[str]]:
    reader = Reader(hub, Slack(hub))
    problems = reader.read()
    return reader.events, problems


def _github(hub: Hub) -> tuple[int, list[str]]:
    count, unread = scanning.route_news(hub)
    if config.require(hub).github.auto_resolve:
        unread += scanning.resolve_threads(hub)
    return count, list(dict.fromkeys(unread))


def _record(hub: Hub, **fields: object) -> None:
    with desk.editing(hub, desk.TICK) as tick:
        tick.update(fields)
