"""Deciding whom an event is for, handing it over once, and keeping it open until it is answered."""

import re
import time
from collections.abc import Callable
from hashlib import sha256

from hub_checks.adapters import chat, forges
from hub_checks.adapters.forges import links
from hub_checks.base import config, schema
from hub_checks.base.errors import HubError
from hub_checks.base.git_urls import host_and_path
from hub_checks.base.hub import Hub
from hub_checks.base.records.comms import HANDED, NEEDS_YOU, Event
from hub_checks.features.peers.messages import outside
from hub_checks.model.notes import access, folders
from hub_checks.model.notes.folder_lookup import resolve_folder
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.display import one_line

from . import event_log, threads, wording

NUMBERED_REPO = r"(?<![\w.-])([\w.-]+/[\w.-]+)#[0-9]"
# A busy channel that nobody answers must not fill the record. The log names each that drops out.
MOST_OPEN = 500


def folder_for(hub: Hub, event: Event) -> tuple[str, str]:
    """The folder and the session that an event is for. No folder means the owner."""
    if owner := threads.owned(hub).get(threads.place(event.channel, event.thread)):
        return existing(hub, owner.folder), owner.session
    routes = {key.casefold(): folder for key, folder in config.require(hub).comms.routes.items()}
    listed: dict[str, set[str]] = {}
    for folder, repo in access.all_repos(hub):
        # A URL goes by its path too, as in links and in OWNER/REPO#NUMBER.
        host, path = host_and_path(repo.name)
        for name in (f"{host}/{path}", path) if host else (repo.name,):
            listed.setdefault(name.casefold(), set()).add(folder)
    routes = {name: min(found) for name, found in listed.items() if len(found) == 1} | routes
    text = f"{event.url} {event.text}"
    named = re.findall(
        rf"{re.escape(forges.default().public_server)}/([\w.-]+/[\w.-]+)|{NUMBERED_REPO}", text
    )
    linked = links.find(text)
    repos = [f"{link.host.partition(':')[0]}/{link.repo}" for link in linked]
    repos += [*map("".join, named), *(link.repo for link in linked)]
    keys = [*repos, *wording.TICKET.findall(text), event.channel]
    return next(filter(None, (existing(hub, routes.get(key.casefold(), "")) for key in keys)), ""), ""


def existing(hub: Hub, name: str) -> str:
    try:
        return (resolve_folder(hub, name, Viewer(hub, None)) or folders.ROOT) if name else ""
    except HubError:
        return ""


def route(hub: Hub, event: Event, wants_answer: bool = True) -> None:
    folder, session = folder_for(hub, event)
    if not folder:
        _to_owner(hub, event)
        return
    head = f"{event.what}: {event.url}"
    if event.channel:
        head += f" (a draft in answer goes to: {event.channel} reply {event.thread})"
    if wants_answer:
        # First, so that no kill leaves an item delivered and forgotten.
        _keep_open(hub, schema.replace(event, folder=folder))
        head += f" (if it needs no answer: bin/hub comms drop {_name(event)})"
    if outside.deliver(hub, event.key, event.source, folder, f"{head}\n{event.text}", session):
        event_log.add(hub, event_log.ROUTED, one_line(f"{event.what} {event.url} to {folder}", 400), folder)


def _name(event: Event) -> str:
    return f"n-{sha256(event.key.encode()).hexdigest()[:8]}"


def _as_kept(event: Event) -> Event:
    return schema.replace(event, text=one_line(event.text, 300), at=time.time())


def _to_owner(hub: Hub, event: Event) -> None:
    with NEEDS_YOU.at(hub).edit() as items:
        if (name := _name(event)) not in items:
            event_log.add(hub, "needs-you", one_line(f"{event.what} {event.url}", 400))
            items[name] = _as_kept(event)


def _keep_open(hub: Hub, event: Event) -> None:
    with HANDED.at(hub).edit() as items:
        items.setdefault(_name(event), _as_kept(event))
        for name in list(items)[:-MOST_OPEN]:
            _log_end(hub, "unanswered", items.pop(name))


def close(hub: Hub, how: str, has_ended: Callable[[str, Event], bool]) -> list[Event]:
    """Clear each open item that has ended, whether the owner or a folder has it. `how` goes in the log."""
    ended = []
    for record in (NEEDS_YOU, HANDED):
        with record.at(hub).edit() as items:
            for name in [name for name, event in items.items() if has_ended(name, event)]:
                ended.append(items.pop(name))
                _log_end(hub, how, ended[-1])
    return ended


def _log_end(hub: Hub, how: str, event: Event) -> None:
    event_log.add(hub, how, event.url, event.folder)


def answered(hub: Hub, channel: str, thread: str, message_id: str) -> None:
    """Clear what waited in a thread where the owner, or the desk for the owner, has spoken.

    In a direct conversation, a top-level message answers those before it too.
    """
    answers_all = chat.of_hub(hub).is_direct(channel) and thread == message_id

    def is_answered(_: str, event: Event) -> bool:
        is_there = event.thread == thread or (answers_all and event.thread == event.ts)
        return event.channel == channel and is_there and event.ts < message_id

    close(hub, "answered", is_answered)


def dismiss(hub: Hub, name: str) -> bool:
    """Clear an open item. False if there is none of that name."""
    return bool(close(hub, "done", lambda other, _: other == name))
