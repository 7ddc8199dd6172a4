"""How far what this clone last heard of the others can be trusted."""

import time

from hub_checks.base.clock import is_within
from hub_checks.base.hub import Hub
from hub_checks.base.records.peers import CLONES, LAST_EXCHANGE, Clone, LastExchange
from hub_checks.base.records.sync import LAST_SYNC
from hub_checks.scanner.cached import masked

TRUSTED_SECONDS = 300


def last_exchange(hub: Hub) -> LastExchange:
    return LAST_EXCHANGE.at(hub).read_or_empty()


def clones(hub: Hub) -> dict[str, Clone]:
    return CLONES.at(hub).read_or_empty()


def failure(hub: Hub) -> str:
    """Why the last exchange failed, unless a sync has worked since, which may have ended the cause."""
    last = last_exchange(hub)
    if not last.error:
        return ""
    synced = LAST_SYNC.at(hub).read_or_empty().reached
    return "" if last.failed < synced <= time.time() else masked(hub, last.error)


def strangers(hub: Hub) -> set[str]:
    """The clones that write to the remote and are not known to be this hub's."""
    return {name for name, clone in clones(hub).items() if clone.is_stranger}


def is_trusted(hub: Hub) -> bool:
    last = last_exchange(hub)
    return not last.error and is_within(last.reached, TRUSTED_SECONDS)
