"""Scanning the forge, by hand or in a tick, and keeping what it shows for `status` and the board."""

import contextlib
import time
from collections.abc import Callable

from hub_checks.adapters.forges.gaps import Blocked, Incomplete, as_far_as
from hub_checks.base.errors import UsageError
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import TICK, Event, Problem
from hub_checks.base.records.reviews import QUEUE, ROUTED, Item, ItemKind, Queue
from hub_checks.base.records.tickets import PASS
from hub_checks.scanner.display import one_line

from . import event_log, overview, routing
from .reviews import names, queue, resolving, sources
from .reviews.sources import Source


def by_hand(hub: Hub) -> list[Item]:
    """Scan for the review queue now. It routes nothing: that is left to the tick."""
    return sources.gather(sources.followed(hub), lambda source: _by_hand(hub, source))


def _by_hand(hub: Hub, source: Source) -> list[Item]:
    try:
        items, incomplete = _scan(hub, source)
        if incomplete:
            raise incomplete
    except Blocked as error:
        if source.settings.owners:
            _set_problem(hub, source, error.why)
        raise
    _set_problem(hub, source, "")
    return items


def route_news(hub: Hub, source: Source) -> tuple[int, list[str]]:
    """Scan, and hand over what is new. Returns how many items were, and what could not be read."""
    items, incomplete = _scan(hub, source)
    forge, routed = source.forge, ROUTED.at(hub).read_or_empty()
    new = [
        item for item in items if item.key not in routed and (item.needs_me or item.kind == ItemKind.WATCHED)
    ]
    # What comes of an order's pull request goes to that order's agent instead.
    followed = _named(hub, source, PASS.at(hub).read_or_empty().pulls)
    new = [item for item in new if f"{item.repo}#{item.number}" not in followed]
    for item in new:
        what = f"{forge.title}, {item.repo}#{item.number}, {item.detail}"
        if item.kind in (ItemKind.REQUESTED, ItemKind.MOVED):
            what += f" (to read it: bin/hub comms review {item.repo}#{item.number})"
        text = f"{item.title}\n{item.quote}".strip()
        routing.route(hub, Event(f"{forge.name}/{item.key}", forge.name, what, item.url, text), item.needs_me)
    is_kept = _keeping(hub, source, incomplete)
    kept = [key for key in routed if is_kept(key)]
    ROUTED.at(hub).write(dict.fromkeys([*kept, *(item.key for item in items)], True))
    return len(new), _reasons(incomplete)


def resolve_threads(hub: Hub, source: Source) -> list[str]:
    """Resolve the threads that are done with. Returns what could not be read or resolved."""
    steps, unread = as_far_as(lambda: resolving.dry_run(hub, None, [source]))
    if not any(step.action == resolving.Action.RESOLVE for step in steps):
        return _reasons(unread)
    steps, unresolved = as_far_as(lambda: resolving.apply(hub, None))
    for step in steps:
        if step.action == resolving.Action.RESOLVED:
            event_log.add(hub, "resolved", one_line(f"{step.url}: {step.why}", 400))
    return [*_reasons(unread), *_reasons(unresolved)]


def _scan(hub: Hub, source: Source) -> tuple[list[Item], Incomplete[Item] | None]:
    """Scan and keep the result. What could not be read stays as last seen; if that is all, this raises."""
    items, incomplete = as_far_as(lambda: queue.scan(hub, source))
    read, before = {(item.repo, item.number) for item in items}, QUEUE.at(hub).read()
    is_kept = _keeping(hub, source, incomplete)
    kept = [
        item
        for item in (before.items if before else [])
        if is_kept(item.key) and (item.repo, item.number) not in read
    ]
    QUEUE.at(hub).write(Queue(time.time(), [*items, *kept]))
    name, current = source.forge.name, {item.key for item in items}

    def is_done(_: str, event: Event) -> bool:
        key = event.key.removeprefix(f"{name}/")
        return event.source == name and key not in current and not _is_unread(key, incomplete)

    with ROUTED.at(hub).edit() as routed:
        for event in routing.close(hub, "done", is_done):
            routed.pop(event.key.removeprefix(f"{name}/"), None)
    return items, incomplete


def _named(hub: Hub, source: Source, urls: list[str]) -> set[str]:
    """The desk's names for those of the pull requests that are on this forge."""
    found = set()
    for url in urls:
        with contextlib.suppress(UsageError):
            found.add(str(names.typed(hub, url, source)))
    return found


def _keeping(hub: Hub, source: Source, incomplete: Incomplete[Item] | None) -> Callable[[str], bool]:
    """Tells by its key whether an item outlasts a scan that lacks it: it is unread, or another forge's."""
    others = [other for other in sources.followed(hub) if other.prefix != source.prefix]

    def is_kept(key: str) -> bool:
        if source.holds(name := _pull_in(key)):
            return _is_unread(key, incomplete)
        return any(other.holds(name) for other in others)

    return is_kept


def _pull_in(key: str) -> str:
    return key.partition(":")[2].rpartition(":")[0]


def _is_unread(key: str, incomplete: Incomplete[Item] | None) -> bool:
    """Whether an item may be missing only because its pull request could not be read."""
    name = sources.split(_pull_in(key))[1]
    return incomplete is not None and any(gap.covers(name) for gap in incomplete.gaps)


def _reasons(incomplete: Incomplete[Item] | Incomplete[resolving.Step] | None) -> list[str]:
    return [gap.why for gap in incomplete.gaps] if incomplete else []


def _set_problem(hub: Hub, source: Source, why: str) -> None:
    """Replace the forge's problems with this one, or with none."""
    forge = source.forge
    with TICK.at(hub).edit() as tick:
        tick.problems = [problem for problem in tick.unread() if problem.service != forge.name]
        if why:
            tick.problems.insert(0, Problem(forge.name, one_line(f"{forge.title}: {why}", 300)))
    overview.announce(hub)
