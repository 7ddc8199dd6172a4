"""What the desk keeps on this clone besides drafts: its log, who owns a thread, and what needs the owner."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator

from hub_checks.base import files, logs
from hub_checks.base.clock import DAY, second_of
from hub_checks.base.hub import Hub

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OWNED_SECONDS = 14 * DAY
# Records, by name.
THREADS, NEEDS_YOU, LIFTED, SLACK, QUEUE, TICK = "threads", "needs-you", "lifted", "slack", "queue", "tick"
ROUTED = "routed"
LOG = "comms-events.log"


def read(hub: Hub, name: str) -> dict[str, Any]:
    return files.read_record(hub.records("comms", f"{name}.json"))


def write(hub: Hub, name: str, record: dict[str, Any]) -> None:
    files.write_record(hub.records("comms", f"{name}.json"), record, durable=True)


@contextlib.contextmanager
def editing(hub: Hub, name: str) -> Iterator[dict[str, Any]]:
    with hub.lock(f"comms-record-{name}"):
        record = read(hub, name)
        yield record
        write(hub, name, record)


def log(hub: Hub, kind: str, text: str) -> None:
    """`text` must hold no secret."""
    stamp = second_of(time.time())
    logs.append(hub.local("logs", LOG), f"{stamp} {kind}: {' '.join(text.split())}\n")


def logged(hub: Hub) -> list[dict[str, str]]:
    """Oldest first."""
    found = []
    for path in (hub.local("logs", name) for name in (f"{LOG}.1", LOG)):
        with contextlib.suppress(FileNotFoundError), open(path, encoding="utf-8", errors="replace") as file:
            for line in file:
                head, _, text = line.rstrip("\n").partition(": ")
                at, _, kind = head.partition(" ")
                found.append({"at": at, "kind": kind, "text": text})
    return found


def place(channel: str, ts: str) -> str:
    return f"{channel}/{ts}"


def own_thread(hub: Hub, channel: str, thread: str, folder: str, session: str, ts: str) -> None:
    """Replies after `ts` go to that session, or with it gone to its folder. With no folder, to the owner."""
    with editing(hub, THREADS) as threads:
        kept = owned_threads(hub)
        since = kept.get(place(channel, thread), {}).get("since", ts)
        threads.clear()
        threads.update(kept)
        until = time.time() + OWNED_SECONDS
        threads[place(channel, thread)] = {
            "folder": folder,
            "session": session,
            "since": since,
            "until": until,
        }


def owned_threads(hub: Hub) -> dict[str, dict[str, Any]]:
    return {key: each for key, each in read(hub, THREADS).items() if each["until"] > time.time()}
