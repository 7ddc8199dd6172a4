"""Messages on this clone's disk: queued until a hook has handed them over, and kept for a while after.

A queued file's name says whom it is for, so that a hook reads only its own.
"""

from __future__ import annotations

import os
import time
import zlib

from hub_checks.base import files
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.model.notes import folders
from hub_checks.model.sessions import registry, seats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    # The fields of wire.Message. Once delivered it also has `state`, `delivered` and `delivered_to`.
    Message = dict[str, Any]

QUEUED, DELIVERED, REPLIED = "queued", "delivered", "replied"
# Its team was cleaned up first.
UNDELIVERED = "undelivered"
LOCK = "mail"
KEPT_SECONDS = 30 * DAY
MOST_QUEUED = 5000


def queued_names(hub: Hub) -> list[str]:
    return [name for name in files.list_names(hub.records("mail", QUEUED)) if name.count(".") == 4]


def delivered_ids(hub: Hub) -> list[str]:
    return [name for name in files.list_names(hub.records("mail", DELIVERED)) if "." not in name]


def queued(hub: Hub) -> list[Message]:
    return list(filter(None, (_read_queued(hub, name) for name in queued_names(hub))))


def delivered(hub: Hub) -> list[Message]:
    found = (_read_delivered(hub, name) for name in delivered_ids(hub))
    return sorted(filter(None, found), key=lambda message: message["order"])


def find(hub: Hub, message_id: str) -> Message | None:
    done = _read_delivered(hub, registry.file_name(message_id))
    names = [] if done else [name for name in queued_names(hub) if name.split(".")[1] == message_id]
    return done or (_read_queued(hub, names[0]) if names else None) or None


def waiting_for(hub: Hub, address: str, folder: str | None) -> Iterator[Message]:
    """Oldest first. `folder` is empty for a caller that is in none."""
    folder = "" if seats.exists(hub, address) else folder
    own_folder, live = _folder_mark(folders.ROOT if folder is None else folder), None
    for name in queued_names(hub):
        _, _, to, clone, mark = name.split(".")
        if to != address:
            if mark != own_folder or folder == "" or clone not in ("", hub.clone_id()):
                continue
            live = {each.address for each in registry.live(hub)} if live is None and to else live
            if live and to in live:
                continue
        if (message := _read_queued(hub, name)) and (to == address or message["sender"] != address):
            yield message


def next_order(hub: Hub) -> int:
    """A time in nanoseconds for a new message, rising even when the clock is set back."""
    path = hub.records("mail", "order.json")
    order: int = max(time.time_ns(), files.read_record(path).get("last", 0) + 1)
    files.write_record(path, {"last": order})
    return order


def put(hub: Hub, message: Message) -> None:
    os.makedirs(hub.records("mail", DELIVERED), exist_ok=True)
    files.write_record(_queued_path(hub, message), message, durable=True)


def withdraw(hub: Hub, message: Message) -> None:
    files.remove(_queued_path(hub, message))


def mark(hub: Hub, message: Message, state: str, delivered_to: str = "") -> None:
    record = {"delivered": int(time.time()), "delivered_to": delivered_to, **message, "state": state}
    path = hub.records("mail", DELIVERED, message["id"])
    # The move needs no space. On a full disk, every tool call would otherwise bring the message again.
    if "state" not in message:
        os.replace(_queued_path(hub, message), path)
    files.write_record(path, record)


def mark_replied(hub: Hub, reply: Message) -> None:
    if reply["reply_to"] and (original := find(hub, reply["reply_to"])):
        mark(hub, original, REPLIED, reply["sender"])


def keep_longer(hub: Hub, ids: set[str]) -> None:
    for name in ids.intersection(delivered_ids(hub)):
        os.utime(hub.records("mail", DELIVERED, name))


def prune(hub: Hub) -> None:
    with hub.lock(LOCK):
        for name in files.list_names(hub.records("mail", DELIVERED)):
            if os.path.getmtime(hub.records("mail", DELIVERED, name)) < time.time() - KEPT_SECONDS:
                files.remove(hub.records("mail", DELIVERED, name))


def _read_delivered(hub: Hub, message_id: str) -> Message:
    record = files.read_record(hub.records("mail", DELIVERED, message_id))
    return record and {"state": DELIVERED, "delivered_to": "", **record}


def _read_queued(hub: Hub, name: str) -> Message:
    return files.read_record(hub.records("mail", QUEUED, name))


def _queued_path(hub: Hub, message: Message) -> str:
    parts = (f"{message['order']:020}", message["id"], message["to"], message["clone"])
    return hub.records("mail", QUEUED, ".".join([*parts, _folder_mark(message["folder"])]))


def _folder_mark(folder: str) -> str:
    return f"{zlib.crc32(folder.encode(errors='replace')):08x}"
