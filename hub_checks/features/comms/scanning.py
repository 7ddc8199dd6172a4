"""Scanning GitHub, by hand or in a tick, and keeping what it shows for `status` and the board."""

import time
from dataclasses import asdict

from hub_checks.base import config
from hub_checks.base.hub import Hub
from hub_checks.scanner.display import one_line

from . import desk, overview, routing
from .github import queue, resolving
from .github.api import Blocked, Incomplete, as_far_as

SOURCE = "GitHub"


def by_hand(hub: Hub) -> list[queue.Item]:
    """Scan GitHub for the review queue now. It routes nothing: that is left to the tick."""
    try:
        items, incomplete = _scan(hub)
        if incomplete:
            raise incomplete
    except Blocked as error:
        if config.require(hub).github.owners:
            _set_problems(hub, [one_line(f"{SOURCE}: {error.why}", 300)])
        raise
    _set_problems(hub, [])
    return items


def route_news(hub: Hub) -> tuple[int, list[str]]:
    """Returns how many items were new, and what could not be read."""
    items, incomplete = _scan(hub)
    routed = desk.read(hub, desk.ROUTED)
    new = [item for item in items if item.key not in routed and (item.needs_me or item.kind == queue.WATCHED)]
    for item in new:
        what = f"{SOURCE}, {item.repo}#{item.number}, {item.detail}"
        if item.kind in (queue.REQUESTED, queue.MOVED):
            what += f" (to read it: bin/hub comms review {item.repo}#{item.number})"
        text = f"{item.title}\n{item.quote}".strip()
        routing.route(hub, routing.Event(f"github/{item.key}", "github", what, item.url, text))
    kept = [key for key in routed if _is_unread(key, incomplete)]
    desk.write(hub, desk.ROUTED, dict.fromkeys([*kept, *(item.key for item in items)], True))
    return len(new), _reasons(incomplete)


def resolve_threads(hub: Hub) -> list[str]:
    """Returns what could not be read or resolved."""
    steps, unread = as_far_as(lambda: resolving.dry_run(hub, None))
    if not any(step.action == resolving.RESOLVE for step in steps):
        return _reasons(unread)
    steps, unresolved = as_far_as(lambda: resolving.apply(hub, None))
    for step in steps:
        if step.action == resolving.RESOLVED:
            desk.log(hub, "resolved", one_line(f"{step.url}: {step.why}", 400))
    return [*_reasons(unread), *_reasons(unresolved)]


def _scan(hub: Hub) -> tuple[list[queue.Item], Incomplete | None]:
    """What could not be read stays as it was last seen. If that is everything, this raises."""
    items, incomplete = as_far_as(lambda: queue.scan(hub))
    read = {(item.repo, item.number) for item in items}
    kept = [
        row
        for row in desk.read(hub, desk.QUEUE).get("items", [])
        if _is_unread(row["key"], incomplete) and (row["repo"], row["number"]) not in read
    ]
    desk.write(hub, desk.QUEUE, {"at": time.time(), "items": [*map(asdict, items), *kept]})
    current = {item.key for item in items}
    with desk.editing(hub, desk.NEEDS_YOU) as waiting, desk.editing(hub, desk.ROUTED) as routed:
        for name, event in list(waiting.items()):
            key = event["key"].removeprefix("github/")
            if event["source"] == "github" and key not in current and not _is_unread(key, incomplete):
                desk.log(hub, "done", waiting.pop(name)["url"])
                routed.pop(key, None)
    return items, incomplete


def _is_unread(key: str, incomplete: Incomplete | None) -> bool:
    """Whether an item may be missing only because its pull request could not be read."""
    return incomplete is not None and any(gap.covers(key.split(":")[1]) for gap in incomplete.gaps)


def _reasons(incomplete: Incomplete | None) -> list[str]:
    return [gap.why for gap in incomplete.gaps] if incomplete else []


def _set_problems(hub: Hub, problems: list[str]) -> None:
    with desk.editing(hub, desk.TICK) as tick:
        others = [each for each in tick.get("problems", []) if not each.startswith(f"{SOURCE}: ")]
        tick["problems"] = [*problems, *others]
    overview.announce(hub)
