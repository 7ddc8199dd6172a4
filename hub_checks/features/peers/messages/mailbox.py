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
from hub_checks.base.records import mail
from hub_checks.base.records.mail import Mail
from hub_checks.model.notes import folders
from hub_checks.model.sessions import registry, seats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from hub_checks.base.store import Stored

QUEUED, DELIVERED, REPLIED = "queued", "delivered", "replied"
# Its team was cleaned up first.
UNDELIVERED = "undelivered"
LOCK = mail.QUEUED.lock
KEPT_SECONDS = 30 * DAY
MOST_QUEUED = 5000


def queued_names(hub: Hub) -> list[str]:
    return [name for name in files.list_names(hub.records("mail", QUEUED)) if name.count(".") == 4]


def delivered_ids(hub: Hub) -> list[str]:
    return [name for name in files.list_names(hub.records("mail", DELIVERED)) if "." not in name]


def queued(hub: Hub) -> list[Mail]:
    return mail.QUEUED.read_all(hub)


def delivered(hub: Hub) -> list[Mail]:
    found = (_read_delivered(hub, name) for name in delivered_ids(hub))
    return sorted(filter(None, found), key=lambda message: message["order"])


def find(hub: Hub, message_id: str) -> Mail | None:
    done = _read_delivered(hub, registry.file_name(message_id))
    names = [] if done else [name for name in queued_names(hub) if name.split(".")[1] == message_id]
    return done or (_read_queued(hub, names[0]) if names else None)


def waiting_for(hub: Hub, address: str, folder: str | None) -> Iterator[Mail]:
    """The queued messages that a caller may take, oldest first. `folder` is empty if it is in none."""
    folder = "" if seats.exists(hub, address) else folder
    own_folder, live = _folder_mark(folders.ROOT if folder is None else folder), None
    for name in queued_names(hub):
        _, _, to, clone, mark = name.split(".")
        if to != address:
            if mark != own_folder or folder == "" or clone not in ("", hub.clone_id()):
                continue
            live = {session.address for session in registry.live(hub)} if live is None and to else live
            if live and to in live:
                continue
        if (message := _read_queued(hub, name)) and (to == address or message["sender"] != address):
            yield message


def next_order(hub: Hub) -> int:
    """A time in nanoseconds for a new message, rising even when the clock is set back."""
    stored = mail.LAST_ORDER.at(hub)
    order = max(time.time_ns(), stored.read_or_empty().last + 1)
    stored.write(mail.LastOrder(order))
    return order


def put(hub: Hub, message: Mail) -> None:
    os.makedirs(hub.records("mail", DELIVERED), exist_ok=True)
    _in_queue(hub, message).write(message)


def withdraw(hub: Hub, message: Mail) -> None:
    _in_queue(hub, message).remove()


def mark(hub: Hub, message: Mail, state: str, delivered_to: str = "") -> None:
    """Take a message out of the queue, or change its state. When and to whom it first went stays."""
    record: Mail = {"delivered": int(time.time()), "delivered_to": delivered_to, **message, "state": state}
    stored = mail.DELIVERED.at(hub, message["id"])
    # The move needs no space. On a full disk, every tool call would otherwise bring the message again.
    if "state" not in message:
        os.replace(_in_queue(hub, message).path, stored.path)
    stored.write(record)


def mark_replied(hub: Hub, reply: Mail) -> None:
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


def _read_delivered(hub: Hub, message_id: str) -> Mail | None:
    """A delivered message. Its file lacks the state if the disk was full when it was handed over."""
    message = mail.DELIVERED.at(hub, message_id).read()
    return {"state": DELIVERED, "delivered_to": "", **message} if message else None


def _read_queued(hub: Hub, name: str) -> Mail | None:
    return mail.QUEUED.at(hub, *name.split(".")).read()


def _in_queue(hub: Hub, message: Mail) -> Stored[Mail]:
    order, folder = f"{message['order']:020}", _folder_mark(message["folder"])
    return mail.QUEUED.at(hub, order, message["id"], message["to"], message["clone"], folder)


def _folder_mark(folder: str) -> str:
    return f"{zlib.crc32(folder.encode(errors='replace')):08x}"
