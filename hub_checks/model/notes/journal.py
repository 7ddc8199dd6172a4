"""The timeline: journal/<UTC date>.<clone>.md, append-only, read as one across clones."""

from __future__ import annotations

import os
import time

from hub_checks.base import config, files
from hub_checks.base.cache import open_cache
from hub_checks.base.clock import DAY, day_of, minute_of
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.scanner.cached import labels_for, masked, masked_with_label, note_masked

from . import folders
from .folders import ROOT
from .journal_files import list_files as list_files
from .journal_parser import ENDED, heading, parse
from .journal_parser import Entry as Entry
from .journal_parser import entry_starts as entry_starts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from .privacy import Viewer

MAX_ENTRY_CHARACTERS = 50_000
FULL_FILE_BYTES = 500_000
MAX_FILE_BYTES = 20_000_000
# How many files are searched for the last write-up of a folder, and of the whole hub.
FOLDER_FILES, HUB_FILES = 30, 4


def write(hub: Hub, folder: str | None, text: str) -> Entry:
    """Add one entry, with any secret masked, and return it as readers will see it."""
    from . import writable

    config.refuse_newer_format(hub)
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").strip()
    if not text:
        raise UsageError("the journal entry is empty")
    if len(text) > MAX_ENTRY_CHARACTERS:
        raise HubError(
            f"the entry is over {MAX_ENTRY_CHARACTERS} characters", next_step="put it in a note and name that"
        )
    rules: list[str] = []
    text = writable.masked(hub, text, rules, labels_for(folder or ROOT, text))
    # Such lines would read back as a second entry, or have the gates hold back the day's journal.
    lines = (
        f"\\{line}" if heading(line) or line.startswith("<<<<<<< ") else line for line in text.split("\n")
    )
    now = time.gmtime()
    entry = Entry(
        time.strftime("%Y-%m-%d", now), time.strftime("%H:%M", now), folder or ROOT, "\n".join(lines)
    )
    entry.masked = rules
    files.append(_open_file(hub, entry.day), f"\n## {entry.clock} UTC · {entry.folder}\n{entry.text}\n")
    note_masked(hub, entry.folder, entry.text)
    return entry


def _open_file(hub: Hub, day: str) -> str:
    """The file to append to. A full one gets a sequel, well before the size gate would hold it back."""
    stem, part = hub.path("journal", f"{day}.{hub.clone_id()}"), 1
    path = f"{stem}.md"
    while os.path.exists(path) and os.path.getsize(path) > FULL_FILE_BYTES:
        part += 1
        path = f"{stem}_{part:03}.md"
    return path


def entries_since(newest_first: Iterable[Entry], since: float) -> Iterator[Entry]:
    start = minute_of(since)
    for entry in newest_first:
        if f"{entry.day} {entry.clock}" < start:
            return
        yield entry


def read_file(viewer: Viewer, name: str, start: int = 0, end: int | None = None) -> list[Entry]:
    """The entries that reach into a range of the file's bytes. Raises Unreadable."""
    hub = viewer.hub
    if start and not _is_between_entries(hub, name, start):
        # Someone added to an entry by hand. Cut off, it would lose its folder, and a secret its label.
        earlier = files.read_bytes(hub.path("journal", name), 0, start, MAX_FILE_BYTES)
        known = {entry.text for entry in parse(name[:10], earlier.decode(errors="replace").replace("\r", ""))}
        entries = [entry for entry in _entries(hub, name, 0, end) if entry.text not in known]
    else:
        entries = _entries(hub, name, start, end)
    return list(_as_shown(viewer, entries))


def problem(hub: Hub, name: str, cause: str) -> str:
    return masked(hub, f"journal/{name} {cause}")


def newest_first(
    viewer: Viewer,
    problems: list[str],
    folder: str | None = None,
    with_write_ups: bool = True,
    among: list[str] | None = None,
) -> Iterator[Entry]:
    """The timeline or one folder's, read a day at a time. What is amiss goes into `problems`.

    `among` names the files to read, oldest first.
    """
    hub = viewer.hub
    names = list_files(hub)
    if names and names[-1][:10] > day_of(time.time() + DAY):
        problems.append(
            problem(hub, names[-1], "is dated in the future; correct the clock, or the file's name")
        )
    day: list[Entry] = []
    if among is None:
        among = _mentioning(hub, names, folder) if folder else names
    for name in reversed(among):
        if day and day[0].day != name[:10]:
            yield from _as_shown(viewer, latest_first(day))
            day = []
        try:
            own = (entry for entry in _entries(hub, name) if folder in (None, entry.folder))
            day[:0] = [entry for entry in own if with_write_ups or not entry.is_write_up]
        except files.Unreadable as error:
            problems.append(problem(hub, name, error.cause))
    yield from _as_shown(viewer, latest_first(day))


def up_to(viewer: Viewer, problems: list[str], folder: str | None, last_day: str) -> Iterator[Entry]:
    """The timeline from a day back. It looks at every file's time, so it finds what an old one has gained."""
    names = files_by_folder(viewer.hub).get(folder, []) if folder else list_files(viewer.hub)
    return newest_first(viewer, problems, folder, among=[name for name in names if name[:10] <= last_day])


def files_by_folder(hub: Hub) -> dict[str, list[str]]:
    """The files with an entry of each folder, oldest first. One that cannot be read may have any folder's."""
    cache, present = open_cache(hub, "journal-folders"), folders.list_folders(hub)
    found: dict[str, list[str]] = {}
    for name in list_files(hub):
        signature = files.signature(f"{hub.root}/journal/{name}")
        if (named := cache.get(name, signature)) is None:
            try:
                named = cache.put(name, signature, list({entry.folder for entry in _entries(hub, name)}))
            except files.Unreadable:
                named = present
        for folder in named:
            found.setdefault(folder, []).append(name)
    return found


def last_write_up(viewer: Viewer, folder: str | None) -> Entry | None:
    """The latest write-up of a folder's session, or with None of any."""
    hub, found = viewer.hub, list[Entry]()
    names = (
        _mentioning(hub, list_files(hub), folder)[-FOLDER_FILES:] if folder else list_files(hub)[-HUB_FILES:]
    )
    for name in reversed(names):
        if found and found[0].day != name[:10]:
            break
        try:
            text = _text(hub, name)
        except files.Unreadable:
            continue  # The timeline names it.
        if f"{folder or ''}\n{ENDED}" in text:
            own = (entry for entry in parse(name[:10], text) if folder in (None, entry.folder))
            found[:0] = [entry for entry in own if entry.is_write_up and viewer.sees(entry.folder)]
    return next(_as_shown(viewer, latest_first(found)), None)


def latest_first(entries: list[Entry]) -> list[Entry]:
    """Sort entries. Within one minute, the one written last comes first."""
    return sorted(entries, key=lambda entry: (entry.day, entry.clock))[::-1]


def _entries(hub: Hub, name: str, start: int = 0, end: int | None = None) -> list[Entry]:
    """A file's entries, not masked yet, since most are never shown."""
    entries = parse(name[:10], _text(hub, name, start, end))
    for entry in entries:
        if entry.folder != ROOT and (" " in entry.folder or entry.folder.count("/") != 1):
            _find_folder(hub, entry)
    return entries


def _find_folder(hub: Hub, entry: Entry) -> None:
    """Set the folder that a typed heading means. It may give a short name, or go on after the name."""
    present = folders.list_folders(hub)
    name, _, remark = entry.folder.partition(" ")
    meant = [folder for folder in present if folders.is_called(folder, name)]
    if len(meant) == 1 and entry.folder not in present:
        entry.text = remark if entry.text == entry.folder else f"{remark}\n{entry.text}".strip()
        entry.folder = meant[0]


def _as_shown(viewer: Viewer, entries: list[Entry]) -> Iterator[Entry]:
    """Those that the viewer may see, masked. Every entry leaves this module through here."""
    for entry in entries:
        if viewer.sees(entry.folder):
            if "\x1b" in entry.text or "\xa0" in entry.text or "\u200b" in entry.text:
                from .markdown import plain

                entry.text = plain(entry.text)
            entry.folder, entry.text = masked_with_label(viewer.hub, entry.folder, entry.text)
            yield entry


def _is_between_entries(hub: Hub, name: str, offset: int) -> bool:
    try:
        around = files.read_bytes(hub.path("journal", name), offset - 1, offset + 200)
    except FileNotFoundError:
        return True
    found = heading(around.decode(errors="replace").lstrip().partition("\n")[0])
    return around.startswith(b"\n") and found is not None and all(found[:2])


def _mentioning(hub: Hub, names: list[str], folder: str) -> list[str]:
    """The files that may name a folder, which spares a quiet one years of reading. Only recent files grow."""
    recent = day_of(time.time() - 2 * DAY)
    older = [name for name in names if name < recent]
    cache, signature = open_cache(hub, "journal"), files.signature(hub.path("journal")) + len(older)
    hits = cache.get(folder, signature)
    if hits is None:
        hits = []
        for name in reversed(older):
            try:
                if folder.partition("/")[2] in _text(hub, name):
                    hits.insert(0, name)
            except files.Unreadable:
                hits.insert(0, name)
            if len(hits) == 30:
                break
        cache.put(folder, signature, hits)
    unsearched = [name for name in older if name < hits[0]] if len(hits) == 30 else []
    return [*unsearched, *hits, *names[len(older) :]]


def _text(hub: Hub, name: str, start: int = 0, end: int | None = None) -> str:
    try:
        return files.read_text(f"{hub.root}/journal/{name}", start, end, MAX_FILE_BYTES)
    except FileNotFoundError:
        return ""
