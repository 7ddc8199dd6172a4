"""Raising the secrets that reach the remote past the gates, as from a clone that was never set up."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass

from ..core import files, objects
from ..core.clock import DAY
from ..core.hub import Hub
from ..gates import content, outgoing
from ..notes import folders
from ..records import alerts
from ..records.alerts import Alert
from ..scanner.allow_list import AllowList
from ..scanner.display import safe
from ..scanner.records import scan_file
from ..scanner.scan import Finding
from . import remote, rewrites

RECORD = "arrivals.json"
# How long a secret that is only in the history stays raised, unless it is purged or allowed sooner.
HISTORY_SECONDS = 7 * DAY
NAME, MESSAGE, FILE = "name", "message", "file"


@dataclass
class Item:
    """A file's content or name, or a commit's message, and the commit that brought it."""

    kind: str
    path: str
    oid: str
    commit: str = ""
    last_seen: float = 0
    was_current: bool = False


def look(hub: Hub, theirs: str, pushed: str | None = None) -> list[str]:
    """Scan what is new in `theirs` and update the alerts. Returns their texts.

    `pushed` is what this clone has just put on top of it, through the gates.
    """
    with hub.lock("arrivals"):
        record, tip = files.read_record(hub.kept(RECORD)), pushed or theirs
        checked = record.get("checked", "")
        new = _flagged(hub, _new_items(hub, checked, theirs)) if checked != theirs else []
        known = [files.from_record(Item, fields) for fields in record.get("flagged", [])]
        items = {(item.kind, item.path or item.oid): item for item in known}
        for item, _ in new:
            item.commit, item.last_seen = theirs, time.time()
            items[item.kind, item.path or item.oid] = item
        raised = list(_still_there(hub, list(items.values()), tip))
        shown = [alert for _, alert in raised[: content.SHOWN]]
        alerts.replace(hub, "arrivals", shown)
        files.write_record(hub.kept(RECORD), {"checked": tip, "flagged": [vars(item) for item, _ in raised]})
    return [alert.text for alert in shown if not alert.is_notice]


def look_at_last_fetch(hub: Hub) -> list[str]:
    """For what git brought in without sync."""
    target = remote.find(hub)
    if target is None or (tip := target.tip()) is None:
        return []
    rewrites.remember(hub, target)
    return look(hub, tip)


def _new_items(hub: Hub, checked: str, tip: str) -> list[Item]:
    """All that the commits since `checked` hold, oldest first. The first time, the files as they are."""
    if checked and objects.describe(hub.root, [checked]):
        commits = objects.commits(hub.root, [tip], [checked])[::-1]
        entries = [(path, oid) for path, _, oid in outgoing.new_files(hub.root, commits)]
    else:
        commits, tree = [], objects.diff(hub.root, None, tip)
        # The runtime is most of a young hub, and every clone is set up before its first use.
        entries = [(path, new[1]) for path, (_, new) in tree.items() if new and not path.startswith(".hub/")]
    files_and_names = [Item(kind, path, oid) for path, oid in entries for kind in (FILE, NAME)]
    return files_and_names + [Item(MESSAGE, "", commit) for commit in commits]


def _flagged(hub: Hub, items: list[Item]) -> list[tuple[Item, Finding]]:
    """Those that hold a secret, in their order, each with the first one."""
    allowed, found = AllowList(hub), {}

    def check(number: int, data: bytes, path: str) -> None:
        for finding in scan_file(data, allowed, path):
            # The remote's list of false alarms may still wait for the owner.
            if finding.digest not in allowed.trusted():
                found.setdefault(number, finding)

    numbers: dict[str, list[int]] = {}
    for number, item in enumerate(items):
        if item.kind == NAME:
            check(number, os.fsencode(item.path), "")
        else:
            numbers.setdefault(item.oid, []).append(number)
    sizes = {
        oid: size
        for oid, _, size in objects.describe(hub.root, numbers).values()
        if size <= objects.BATCH_BYTES or not content.check_size(hub, items[numbers[oid][0]].path, size)
    }
    for oid, data in objects.stream(hub.root, sizes):
        for number in numbers[oid]:
            check(number, data, items[number].path)
    return [(items[number], found[number]) for number in sorted(found)]


def _still_there(hub: Hub, items: list[Item], tip: str) -> Iterator[tuple[Item, Alert]]:
    """Those that are not allowed or purged by now, each with its alert."""
    paths = {item.path for item in items if item.path and "\n" not in item.path}
    now = objects.describe(hub.root, (f"{tip}:{path}" for path in paths))
    current, gone = [], []
    for item in items:
        version = now.get(f"{tip}:{item.path}") if item.path else None
        if version:
            current.append(Item(item.kind, item.path, version[0], tip, time.time(), was_current=True))
    for item, finding in (in_files := _flagged(hub, current)):
        yield item, _alert(item, finding, "", "rotate it and take it out")
    raised = {(item.kind, item.path) for item, _ in in_files}
    for item in items:
        is_recent = abs(time.time() - item.last_seen) < HISTORY_SECONDS
        if (item.kind, item.path) not in raised and is_recent:
            gone.append(item)
    kept = {commit for commit in {item.commit for item in gone} if objects.is_ancestor(hub.root, commit, tip)}
    for item, finding in _flagged(hub, [item for item in gone if item.commit in kept]):
        alert = _alert(item, finding, " is still in the remote's history, and", "rotate it, and purge it")
        alert.is_notice = item.was_current
        yield item, alert


def _alert(item: Item, finding: Finding, where: str, remedy: str) -> Alert:
    place, allow = f"{item.path}:{finding.line}", f"{item.oid[:12]}:{finding.line}"
    if item.kind == NAME:
        place, allow = f"the name {item.path}", "PATH:0"
    elif item.kind == MESSAGE:
        place = f"the commit {item.oid[:9]}"
    text = (
        f"a secret ({finding.rule}) in {place}{where} was pushed past the gates; {remedy}. "
        f"If it is no secret, the owner can run: bin/hub allow {allow}"
    )
    return Alert(safe(text), folders.owning(item.path))
