"""Notes that were deleted or emptied in a way that looks like an accident, and bringing them back."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterable

from hub_checks.base import files, fresh_edits, git, objects
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.base.objects import Changes
from hub_checks.base.records.sync import REMOVALS, Removal
from hub_checks.base.text import named
from hub_checks.model import alerts
from hub_checks.model.alerts import new_alert
from hub_checks.model.notes import folders, memory
from hub_checks.scanner.display import safe

from . import file_merge, kinds, moves, work_tree

FEATURE = "removals"
# Holds the last commit that was looked over for losses.
LOOKED_OVER = "looked-over"
OFFERED_SECONDS = 7 * DAY
# A trailer of a commit, which tells other clones that a command removed this path.
FORGETS = "Forgets"
CHOICE = "run bin/sync --undo-removal, or --confirm-removal"
MANY_NOTES = 5
MANY_IN_A_DIRECTORY = 3
MANY_LINES = 10
JOURNAL, LEDGERS = "journal/", ("ledger/", "goals/")
TOTALS = "usage/"
ENTRY_START = re.compile(rb"(?=\n## )")
FOLDER_NOTES = ("STATE.md", "ACCESS.md")


def accidental(hub: Hub, base: str, changes: Changes) -> list[str]:
    """The paths that lose their content, if it looks like an accident. Text that moved is not lost."""
    repo, meant = hub.root, _forgotten(hub, changes)
    changes = {path: pair for path, pair in changes.items() if path not in meant}
    shrunk = _shrunk(repo, changes)
    if not shrunk:
        return []
    data = moves.read_small(repo, (entry for pair in changes.values() for entry in pair))
    texts = {
        path: [data.get(entry[1], b"") if entry else b"" for entry in pair] for path, pair in changes.items()
    }
    added = {line for old, new in texts.values() for line in _lines(new) - _lines(old)}
    kept_blobs = {new[1] for _, new in changes.values() if new}
    moved = moves.moved_folders(repo, base, changes)
    tidied, lost, is_damage = _tidied(texts), [], False
    for path, oid in shrunk.items():
        (old, new), is_deleted = texts[path], changes[path][1] is None
        if is_deleted and path != (new_path := moves.relocated(path, moved)) and new_path in changes:
            continue
        missing = _lines(old) - _lines(new)
        if path in tidied or oid in kept_blobs or _holds_most(added, missing):
            continue
        if _is_damaged(path, old, None if is_deleted else new):
            is_damage = True
        elif not is_deleted and (path.startswith(TOTALS) or not _is_gutted(old, new)):
            continue
        lost.append(path)
    if not is_damage and not _are_many(repo, base, lost):
        return []
    # Rules and code that went in the same accident stay too, and so does the whole of a deleted folder.
    places = {moves.place_of(path) for path in lost} - {None, *moved}
    deleted = {path: old[1] for path, (old, new) in changes.items() if old and not new}
    lost += [path for path, oid in deleted.items() if path not in shrunk and oid not in kept_blobs]
    return sorted({*lost, *(path for path in deleted if moves.place_of(path) in places)})


def staged_accident(hub: Hub, head: str | None) -> Changes:
    changes = objects.staged(hub.root, head)
    return {path: changes[path] for path in accidental(hub, head, changes)} if head else {}


def by_folder(paths: Iterable[str]) -> dict[str | None, list[str]]:
    """Group paths by folder, so that what is said of a private folder's files stays with that folder."""
    grouped: dict[str | None, list[str]] = {}
    for path in paths:
        grouped.setdefault(folders.owning(path), []).append(path)
    return grouped


def look_over(hub: Hub, before: str, after: str, cause: str) -> None:
    """Offer back what these commits have lost, but not what a purge has taken out of the history."""
    if objects.is_ancestor(hub.root, before, after):
        changes = objects.diff(hub.root, before, after)
        if lost := accidental(hub, before, changes):
            trailers = f"--format=%(trailers:key={FORGETS},valueonly)"
            meant = set(git.run(hub.root, "log", trailers, f"{before}..{after}", "--").splitlines())
            if meant:
                lost = accidental(hub, before, {path: changes[path] for path in changes.keys() - meant})
        offer(hub, {path: changes[path] for path in lost}, cause)
    pass_over(hub, after)


def with_forgotten(hub: Hub, message: str, changes: Changes) -> str:
    """A commit's message, with a trailer for each of its memories that a command removed."""
    paths = sorted(filter(str.isprintable, _forgotten(hub, changes) & changes.keys()))
    return "\n".join([f"{message}\n", *(f"{FORGETS}: {path}" for path in paths)]) if paths else message


def pass_over(hub: Hub, commit: str) -> None:
    """Count the history up to this commit as looked over."""
    files.write_atomic(hub.records(LOOKED_OVER), commit)


def look_over_own_commits(hub: Hub, head: str | None) -> None:
    """Offer back what was lost in commits and pulls with git itself, which nothing checked for accidents."""
    try:
        last = files.read_text(hub.records(LOOKED_OVER))
    except (FileNotFoundError, files.Unreadable):
        last = ""
    if head is None or head == last:
        return
    is_known = re.fullmatch(r"[0-9a-f]+", last) and objects.describe(hub.root, [last])
    look_over(hub, last if is_known else head, head, "a git commit or pull deleted or emptied notes")


def offer(hub: Hub, changes: Changes, cause: str) -> None:
    """Say that these committed changes took something away."""
    with REMOVALS.at(hub).edit() as record:
        record |= {path: Removal(old, new, cause, time.time()) for path, (old, new) in changes.items() if old}
    raise_offers(hub)


def offered(hub: Hub) -> Changes:
    return {path: (removal.old, removal.new) for path, removal in REMOVALS.at(hub).read_or_empty().items()}


def withdraw_offers(hub: Hub, paths: Iterable[str]) -> None:
    with REMOVALS.at(hub).edit() as record:
        for path in paths:
            record.pop(path, None)
    raise_offers(hub)


def raise_offers(hub: Hub) -> None:
    """Keep the notices current. An offer ends after a week, or once what was lost is back."""
    record = REMOVALS.at(hub).read_or_empty()
    present = [removal for path, removal in record.items() if os.path.lexists(hub.path(path))]
    data = moves.read_small(hub.root, (side for removal in present for side in (removal.old, removal.new)))
    current = {
        path: removal
        for path, removal in record.items()
        if time.time() - removal.at < OFFERED_SECONDS and not _is_back(hub, path, removal, data)
    }
    if current != record:
        REMOVALS.at(hub).write(current)
    notices = [
        new_alert(
            "notes-removed",
            folder or "",
            safe(f"{cause} ({CHOICE}): {named(paths, 3)}"),
            folder=folder,
            is_notice=True,
        )
        for cause in dict.fromkeys(removal.cause for removal in current.values())
        for folder, paths in by_folder(path for path in current if current[path].cause == cause).items()
    ]
    alerts.replace(hub, FEATURE, notices)


def _is_back(hub: Hub, path: str, removal: Removal, data: dict[str, bytes]) -> bool:
    """Whether a file holds what it lost. A new one of the same name, such as today's journal, does not."""
    if not os.path.lexists(hub.path(path)):
        return False
    try:
        now = _lines(files.read_bytes(hub.path(path)))
    except (FileNotFoundError, files.Unreadable):
        return not removal.new
    entries = [removal.old, removal.new]
    old, new = (_lines(data.get(entry[1], b"") if entry else b"") for entry in entries)
    return _holds_most(now, old - new) if old - new else not removal.new


def restore(hub: Hub, changes: Changes) -> list[str]:
    """Undo these changes in the files, and keep what has been written since. Returns the paths."""
    present = objects.describe(hub.root, (entry[1] for pair in changes.values() for entry in pair if entry))
    restored = []
    for path, (old, new) in changes.items():
        if not old or any(entry and entry[1] not in present for entry in (old, new)):
            continue
        data = objects.read(hub.root, [entry[1] for entry in (old, new) if entry])
        if new:
            work_tree.change(hub, path, data[new[1]], _with_what_was_lost(path, data[old[1]], data[new[1]]))
        else:
            work_tree.change(hub, path, None, data[old[1]], old[0])
        restored.append(path)
    # A removal that stayed staged would come back with the next commit by hand.
    if staged := objects.staged(hub.root, None).keys() & restored:
        listing = os.fsencode("\0".join(staged))
        git.run(hub.root, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=listing)
    return restored


def _with_what_was_lost(path: str, old: bytes, new: bytes) -> bytes:
    if old.startswith(new) or not new.strip():
        return old
    if path.startswith(JOURNAL):
        entries = ENTRY_START.split(b"\n" + new)
        return old + b"".join(entry for entry in entries if entry.strip() not in old)
    # What both have is the base, so that each side only adds.
    old_lines = set(old.splitlines())
    shared = b"".join(line + b"\n" for line in new.splitlines() if line in old_lines)
    return file_merge.merge(path, shared, new, old) or old


def _shrunk(repo: str, changes: Changes) -> dict[str, str]:
    """The notes and folder files that are deleted or shorter, each with its old id.

    A journal file is always looked at, since one that was deleted may have grown again.
    """
    watched = {
        path: (old[1], new and new[1])
        for path, (old, new) in changes.items()
        if old and not path.startswith("monitors/") and (kinds.is_note(path) or moves.place_of(path))
    }
    found = objects.describe(repo, (oid for pair in watched.values() if pair[1] for oid in pair if oid))
    return {
        path: old
        for path, (old, new) in watched.items()
        if not new
        or path.startswith(JOURNAL)
        or (old in found and new in found and found[new][2] < found[old][2])
    }


def _forgotten(hub: Hub, changes: Changes) -> set[str]:
    """The memories that a command removed, and each index that nothing has saved since."""
    gone = {
        path
        for path, (_, new) in changes.items()
        if not new and fresh_edits.is_removal_meant(hub, hub.path(path))
    }
    indexes = {f"{memory.directory(folders.owning(path))}/{memory.INDEX}" for path in gone}
    return gone | {path for path in indexes if fresh_edits.is_last_write(hub, hub.path(path))}


def _tidied(texts: dict[str, list[bytes]]) -> set[str]:
    """The memories whose lines were taken out of their index too, and that index. No accident does both."""
    tidied = set()
    for path, (_, new) in texts.items():
        directory, name = os.path.split(path)
        index = f"{directory}/{memory.INDEX}"
        if new or index not in texts:
            continue
        listed, still_listed = texts[index]
        # One that was deleted and started again shares no line with the old one.
        is_edited = any(map(bytes.strip, set(listed.splitlines()) & set(still_listed.splitlines())))
        link = os.fsencode(f"({name})")
        if is_edited and link in listed and link not in still_listed:
            tidied |= {path, index}
    return tidied


def _is_damaged(path: str, old: bytes, new: bytes | None) -> bool:
    """Whether even one such change is unlikely to be meant. `new` is None for a deleted file."""
    if path.startswith(TOTALS):
        return not new
    if path.startswith(LEDGERS):
        return new is None or (old.rstrip().startswith(new) and new.rstrip() != old.rstrip())
    if path.startswith(JOURNAL):
        before, after = (Counter(text.splitlines()) for text in (old, new or b""))
        missing = [line for line in (before - after).elements() if line.strip()]
        entries = sum(line.startswith(b"## ") for line in missing)
        return new is None or entries > 1 or len(missing) * 2 > before.total() - before[b""]
    if new is None or os.path.basename(path) == "REMINDERS.md":
        return False
    is_cut_in_a_line = not new.endswith(b"\n") and old[len(new) : len(new) + 1] not in b"\r\n"
    is_cut_far = is_cut_in_a_line and old.count(b"\n", len(new)) >= MANY_LINES
    return bool(old.strip()) and (
        not new.strip() or (old.startswith(new) and (is_cut_far or _is_gutted(old, new)))
    )


def _is_gutted(old: bytes, new: bytes) -> bool:
    return len(new) * 4 < len(old) and old.count(b"\n") - new.count(b"\n") >= MANY_LINES


def _are_many(repo: str, base: str, lost: list[str]) -> bool:
    if len(lost) >= MANY_NOTES or sum(os.path.basename(path) in FOLDER_NOTES for path in lost) > 1:
        return True
    counts = Counter(os.path.dirname(path) for path in lost)
    suspects = [directory for directory, count in counts.items() if directory and count > 1]
    sizes = Counter(map(os.path.dirname, moves.tracked(repo, base, suspects))) if suspects else {}
    return any(
        counts[directory] == sizes[directory]
        or (counts[directory] >= MANY_IN_A_DIRECTORY and counts[directory] * 2 > sizes[directory])
        for directory in suspects
    )


def _holds_most(lines: set[bytes], wanted: set[bytes]) -> bool:
    return len(lines & wanted) * 2 > len(wanted)


def _lines(text: bytes) -> set[bytes]:
    """The lines that tell notes apart: no headings, and no list's marks, which a move may add."""
    return {line.strip(b"-*+ \t") for line in text.splitlines() if not line.startswith(b"#")} - {b""}
