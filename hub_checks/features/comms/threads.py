"""The threads that the hub has spoken in, whose replies go back to whoever spoke."""

import time

from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import THREADS, OwnedThread

OWNED_SECONDS = 14 * DAY


def place(channel: str, message_id: str) -> str:
    """The key of a message or a thread in the records."""
    return f"{channel}/{message_id}"


def own(hub: Hub, channel: str, thread: str, folder: str, session: str, message_id: str) -> None:
    """Have the replies after a message go to that session and folder."""
    now, key = time.time(), place(channel, thread)
    with THREADS.at(hub).edit() as threads:
        for expired in [name for name, owner in threads.items() if owner.until <= now]:
            del threads[expired]
        since = threads[key].since if key in threads else message_id
        threads[key] = OwnedThread(folder, session, since, now + OWNED_SECONDS)


def owned(hub: Hub) -> dict[str, OwnedThread]:
    return {key: owner for key, owner in THREADS.at(hub).read_or_empty().items() if owner.until > time.time()}
