"""Raising the secrets that reach the remote past the gates, as from a clone that was never set up."""

import os
import time
from collections.abc import Iterator

from hub_checks.base import objects
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.base.records.sync import ARRIVALS, Arrival
from hub_checks.model import alerts
from hub_checks.model.alerts import Alert, new_alert
from hub_checks.model.notes import folders
from hub_checks.model.notes.privacy import Viewer
from hub_checks.scanner.allow_list import AllowList
from hub_checks.scanner.display import safe
from hub_checks.scanner.records import scan_file
from hub_checks.scanner.scan import Finding

from . import remote, rewrites
from .gates import content, outgoing

# How long a secret that is only in the history stays raised, unless it is purged or allowed sooner.
HISTORY_SECONDS = 7 * DAY
NAME, MESSAGE, FILE = "name", "message", "file"


def look(hub: Hub, theirs: str, pushed: str | None = None) -> list[Alert]:
    """Scan what is new in `theirs` and update the alerts. Returns all but the notices.

    `pushed` is what this clone has just put on top of it, through the gates.
    """
    with ARRIVALS.at(hub).edit() as record:
        checked, tip = record.checked, pushed or theirs
        new = _flagged(hub, _new_items(hub, checked, theirs)) if checked != theirs else []
        items = {item.key(): item for item in record.flagged}
        for item, _ in new:
            item.commit, item.last_seen = theirs, time.time()
            items[item.key()] = item
        raised = _in_files(hub, list(items.values()), tip)
        in_files = {item.key() for item, _ in raised}
        raised += _in_history(hub, [item for key, item in items.items() if key not in in_files], tip)
        shown = [alert for _, alert in raised[: content.SHOWN]]
        alerts.replace(hub, "arrivals", shown)
        record.checked, record.flagged = tip, [item for item, _ in raised]
    return [alert for alert in shown if not alert.is_notice]


def look_at_last_fetch(hub: Hub) -> list[str]:
    """Check what git brought in without sync. Returns what to tell the caller."""
    target = remote.find(hub)
    if target is None or (tip := target.tip()) is None:
        return []
    rewrites.remember(hub, target)
    viewer = Viewer.of_caller(hub)
    return [alert.text for alert in look(hub, tip) if viewer.sees(alert.folder)]


def _new_items(hub: Hub, checked: str, tip: str) -> list[Arrival]:
    """All that the commits since `checked` hold, oldest first. The first time, the files as they are."""
    if checked and objects.describe(hub.root, [checked]):
        commits = objects.commits(hub.root, [tip], [checked])[::-1]
        entries = [(path, oid) for path, _, oid in outgoing.new_files(hub.root, commits)]
    else:
        commits, tree = [], objects.diff(hub.root, None, tip)
        # The runtime is most of a young hub, and every clone is set up before its first use.
        entries = [(path, new[1]) for path, (_, new) in tree.items() if new and not path.startswith(".hub/")]
    files_and_names = [Arrival(kind, path, oid) for path, oid in entries for kind in (FILE, NAME)]
    return files_and_names + [Arrival(MESSAGE, "", commit) for commit in commits]


def _flagged(hub: Hub, items: list[Arrival]) -> list[tuple[Arrival, Finding | None]]:
    """Those that hold a secret, in their order, each with the first. None is for one too big to read."""
    allowed, found = AllowList(hub), dict[int, Finding | None]()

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
    sizes = {}
    for oid, _, size in objects.describe(hub.root, numbers).values():
        if size > objects.BATCH_BYTES and content.check_size(hub, items[numbers[oid][0]].path, size):
            found |= dict.fromkeys(numbers[oid])
        else:
            sizes[oid] = size
    for oid, data in objects.stream(hub.root, sizes):
        for number in numbers[oid]:
            check(number, data, items[number].path)
    return [(items[number], found[number]) for number in sorted(found)]


def _in_files(hub: Hub, items: list[Arrival], tip: str) -> list[tuple[Arrival, Alert]]:
    """Those whose file is still flagged as it is now."""
    now = objects.describe(hub.root, (f"{tip}:{item.path}" for item in items if item.path.isprintable()))
    current = [
        Arrival(item.kind, item.path, now[name][0], tip, time.time(), was_current=True)
        for item in items
        if item.path and (name := f"{tip}:{item.path}") in now
    ]
    return [
        (item, _alert(item, finding, "was pushed past the gates", "take it out"))
        for item, finding in _flagged(hub, current)
    ]


def _in_history(hub: Hub, items: list[Arrival], tip: str) -> Iterator[tuple[Arrival, Alert]]:
    """Those that are not purged or allowed. One that was raised and then taken out is only a notice."""
    recent = [item for item in items if abs(time.time() - item.last_seen) < HISTORY_SECONDS]
    kept = {oid for oid in {item.commit for item in recent} if objects.is_ancestor(hub.root, oid, tip)}
    for item, finding in _flagged(hub, [item for item in recent if item.commit in kept]):
        if finding:
            alert = _alert(item, finding, "is still in the remote's history", "purge it")
            alert.is_notice = item.was_current
            yield item, alert


def _alert(item: Arrival, finding: Finding | None, news: str, cure: str) -> Alert:
    place, folder = item.path or f"the commit {item.oid[:9]}", folders.owning(item.path)
    subject = safe(item.path) or item.oid
    if finding is None:
        problem = safe(f"{place} on the remote is too big to check for secrets")
        return new_alert("unchecked-file", subject, problem, "have it removed", folder=folder, is_notice=True)
    allow = f"{item.oid[:12]}:{finding.line}"
    if item.kind == NAME:
        place, allow = f"the name {item.path}", "PATH:0"
    elif item.kind == FILE:
        place = f"{item.path}:{finding.line}"
    remedy = f"rotate it and {cure}. If it is no secret, the owner can run: bin/hub allow {allow}"
    problem = safe(f"a secret ({finding.rule}) in {place} {news}")
    return new_alert("pushed-secret", subject, problem, remedy, folder=folder)
