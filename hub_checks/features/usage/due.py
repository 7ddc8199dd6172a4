"""Whether a sync must first bring the committed totals up to date. Every sync asks, so this only stats."""

import zlib

from hub_checks.adapters.system import known_hubs
from hub_checks.base import config, files
from hub_checks.base.clock import HOUR, is_within
from hub_checks.base.hub import ANSWERS, Hub
from hub_checks.base.records.totals import PUBLISHED
from hub_checks.model.sessions import activity, registry


def is_due(hub: Hub, is_automatic: bool) -> bool:
    """A sync that nobody asked for adds a commit of totals at most once an hour."""
    last = PUBLISHED.at(hub).read_or_empty()
    if is_automatic and is_within(last.at, HOUR):
        return False
    is_at_work = any(session.last_active() > last.at for session in registry.live(hub))
    return is_at_work or last.sources != sources(hub)


def sources(hub: Hub) -> int:
    """Changes when the totals may have. It is 0 while this clone has nothing to count."""
    counts = files.signature(hub.records("usage.sqlite"))
    if not counts and not activity.months(hub):
        return 0
    signatures = [counts, files.signature(hub.path(config.FILE)), files.signature(hub.path(ANSWERS))]
    for other in (hub, *(Hub(known["root"]) for known in known_hubs.besides(hub))):
        signatures += [activity.signature(other, month) for month in activity.months(other)]
        signatures += [
            files.signature(other.path("usage", name)) for name in files.list_names(other.path("usage"))
        ]
    return zlib.crc32(repr(signatures).encode())
