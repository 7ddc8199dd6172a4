"""Deciding whom an event is for, and handing it over once."""

import re
import time
from dataclasses import dataclass
from hashlib import sha256

from hub_checks.base import config
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.features.peers.messages import outside
from hub_checks.model.notes import access, folders
from hub_checks.model.notes.folder_lookup import resolve_folder
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.display import one_line

from . import desk, markup, pull_links

REPO = re.compile(r"github\.com/([\w.-]+/[\w.-]+)|(?<![\w.-])([\w.-]+/[\w.-]+)#[0-9]")


@dataclass
class Event:
    key: str
    source: str
    # In the desk's words, so that the brief can show it.
    what: str
    url: str
    text: str
    channel: str = ""
    thread: str = ""
    ts: str = ""


def folder_for(hub: Hub, event: Event) -> tuple[str, str]:
    """The folder and the session. No folder means the owner."""
    if owner := desk.owned_threads(hub).get(desk.place(event.channel, event.thread)):
        return existing(hub, owner["folder"]), owner["session"]
    routes = {key.casefold(): folder for key, folder in config.require(hub).comms.routes.items()}
    listed: dict[str, set[str]] = {}
    for folder, repo in access.all_repos(hub):
        listed.setdefault(repo.name.casefold(), set()).add(folder)
    routes = {name: min(found) for name, found in listed.items() if len(found) == 1} | routes
    text = f"{event.url} {event.text}"
    repos = [*map("".join, REPO.findall(text)), *(link.repo for link in pull_links.find(text))]
    keys = [*repos, *markup.TICKET.findall(text), event.channel]
    return next(filter(None, (existing(hub, routes.get(key.casefold(), "")) for key in keys)), ""), ""


def existing(hub: Hub, name: str) -> str:
    try:
        return (resolve_folder(hub, name, Viewer(hub, None)) or folders.ROOT) if name else ""
    except HubError:
        return ""


def route(hub: Hub, event: Event) -> None:
    folder, session = folder_for(hub, event)
    if not folder:
        _to_owner(hub, event)
        return
    head = f"{event.what}: {event.url}"
    if event.channel:
        head += f" (a draft in answer goes to: {event.channel} reply {event.thread})"
    if outside.deliver(hub, event.key, event.source, folder, f"{head}\n{event.text}", session):
        desk.log(hub, "routed", one_line(f"{event.what} {event.url} to {folder}", 400))


def _to_owner(hub: Hub, event: Event) -> None:
    name = f"n-{sha256(event.key.encode()).hexdigest()[:8]}"
    with desk.editing(hub, desk.NEEDS_YOU) as items:
        if name not in items:
            desk.log(hub, "needs-you", one_line(f"{event.what} {event.url}", 400))
            items[name] = {**vars(event), "text": one_line(event.text, 300), "at": time.time()}


def answered(hub: Hub, channel: str, thread: str, ts: str) -> None:
    """The owner has spoken in a thread. In a DM, a top-level message answers those before it too."""
    is_direct = channel.startswith("D") and thread == ts
    with desk.editing(hub, desk.NEEDS_YOU) as items:
        for name, item in list(items.items()):
            is_there = item["thread"] == thread or (is_direct and item["thread"] == item["ts"])
            if item["channel"] == channel and is_there and item["ts"] < ts:
                desk.log(hub, "answered", items.pop(name)["url"])
