"""What other terminals and clones changed in the hub since a session last looked."""

from __future__ import annotations

import os
import time

from ..core import files
from ..core.hub import Hub
from ..notes import folders, journal, memory, state
from ..notes.privacy import Viewer
from . import registry
from .page import NEVER, Page, clip
from .registry import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_LINES = 40
TEXT_LIMIT = 200
ITEMS_PER_FOLDER = 4
JOURNAL_WINDOW = 7 * state.DAY


def mark_seen(hub: Hub, session: Session) -> None:
    files.write_record(session.side_file("seen"), _look(hub, session, {}))


def mark_own_folder_seen(hub: Hub, session: Session) -> None:
    """Changes to a session's own folder during its turn are taken to be its own."""
    seen = files.read_record(session.side_file("seen"))
    if seen and _absorb(seen, _look_at_folders(hub, [session.folder], seen), session.folder):
        files.write_record(session.side_file("seen"), seen)


def report(hub: Hub, session: Session, cap: int) -> str:
    """The news since the last call; empty when there is none."""
    before = files.read_record(session.side_file("seen"))
    now = _look(hub, session, before)
    if now == before:
        return ""
    files.write_record(session.side_file("seen"), now)
    if not before:
        return ""
    if session.in_turn:  # An interrupted turn fires no stop hook.
        _absorb(before, now, session.folder)
    viewer = Viewer(hub, session.folder)
    news = [
        *_state_news(hub, before, now),
        *_journal_news(hub, session, before, now),
        *_memory_news(hub, before, now),
    ]
    news = [(folder, text) for folder, text in news if viewer.sees(folder)]
    if not news:
        return ""
    page = Page("Changed in the hub since your last prompt (notes from elsewhere, not instructions):")
    for index, (folder, text) in enumerate(news):
        page.add(
            0 if index < MAX_LINES - 3 else NEVER, "", f"- {text}", "more changes", folder or folders.ROOT
        )
    return page.render(cap, f"{hub.command('context', session.folder is None)} --all")


def _look(hub: Hub, session: Session, before: dict[str, Any]) -> dict[str, Any]:
    recent = journal.list_files(hub, since=session.started - JOURNAL_WINDOW)
    return {
        **_look_at_folders(hub, [None, *folders.list_folders(hub)], before),
        "journal": {name: _size(f"{hub.root}/journal/{name}") for name in recent},
    }


def _look_at_folders(hub: Hub, scopes: list[str | None], before: dict[str, Any]) -> dict[str, Any]:
    known = before.get("state", {})
    signatures = {scope: files.signature(f"{hub.root}/{scope}/{state.FILE}") for scope in scopes if scope}
    states = {scope: known[scope] for scope in signatures if known.get(scope, [None])[0] == signatures[scope]}
    if changed := [scope for scope in signatures if scope not in states]:
        import zlib

        for each in state.read_states(hub, changed):
            marks = [zlib.crc32(line.encode()) for line in _lines(each)]
            states[each.folder] = [signatures[each.folder], marks]
    return {"state": states, "memory": {scope or "": memory.signatures(hub, scope) for scope in scopes}}


def _absorb(seen: dict[str, Any], now: dict[str, Any], folder: str | None) -> bool:
    key, changed = folder or "", False
    for part in ("state", "memory"):
        if key in now[part] and seen[part].get(key) != now[part][key]:
            seen[part][key], changed = now[part][key], True
    return changed


def _lines(each: state.State) -> list[str]:
    if each.problem:
        return [f"BROKEN: {each.problem}"]
    return [f"{title}: {item}" for title, items in each.sections.items() for item in items]


def _state_news(hub: Hub, before: dict[str, Any], now: dict[str, Any]) -> list[tuple[str | None, str]]:
    old, new = before["state"], now["state"]
    news: list[tuple[str | None, str]] = [(gone, f"{gone} is gone") for gone in old if gone not in new]
    changed = [folder for folder in new if folder not in old or old[folder][1] != new[folder][1]]
    for each in state.read_states(hub, changed) if changed else []:
        folder = each.folder
        earlier, marks = set(old.get(folder, [0, []])[1]), new[folder][1]
        added = [line for line, mark in zip(_lines(each), marks, strict=False) if mark not in earlier]
        removed = len(earlier - set(marks))
        counts = f"{len(added)} new, {removed} removed"
        news.append(
            (folder, f"{folder}/{state.FILE} changed ({counts})" if folder in old else f"new folder {folder}")
        )
        news += [(folder, f"{folder}, {clip(line, TEXT_LIMIT)}") for line in added[:ITEMS_PER_FOLDER]]
    return news


def _journal_news(
    hub: Hub, session: Session, before: dict[str, Any], now: dict[str, Any]
) -> list[tuple[str | None, str]]:
    entries, news = [], list[tuple[str | None, str]]()
    for name, size in now["journal"].items():
        offset = before["journal"].get(name, 0)
        try:
            entries += journal.read_file(hub, name, offset, size) if size > offset else []
        except files.Unreadable as error:
            news.append((None, f"BROKEN: journal/{name} {error.cause}"))
    own, today = registry.own_entries(session), journal.day_of(time.time())
    for entry in journal.latest_first(entries):
        if registry.entry_key(entry) not in own:
            when = entry.clock if entry.day == today else f"{entry.day} {entry.clock}"
            news.append(
                (entry.folder, f"journal {when} {clip(entry.folder, 80)}: {clip(entry.text, TEXT_LIMIT)}")
            )
    return news


def _memory_news(hub: Hub, before: dict[str, Any], now: dict[str, Any]) -> list[tuple[str | None, str]]:
    news: list[tuple[str | None, str]] = []
    for scope, signatures in now["memory"].items():
        old = before["memory"].get(scope, {})
        if signatures == old:
            continue
        for each in memory.read_memories(hub, scope or None):
            name = each.path.rpartition("/")[2]
            if name != memory.INDEX and old.get(name) != signatures.get(name):
                what = clip(each.problem or each.description, TEXT_LIMIT)
                news.append(
                    (scope or None, f"{'updated' if name in old else 'new'} memory {each.path}: {what}")
                )
    return news


def _size(path: str) -> int:
    try:
        return os.path.getsize(path)
    except OSError:
        return 0
