"""What the brief and the doctor say about sync between its runs."""

import contextlib
import os
import time
from typing import TypeVar

from hub_checks.base import files, git
from hub_checks.base.clock import DAY, minute_of
from hub_checks.base.errors import HubError, explain
from hub_checks.base.git_dirs import common_dir
from hub_checks.base.hub import Hub
from hub_checks.base.text import named
from hub_checks.features.monitors import waiting
from hub_checks.model import alerts, damage
from hub_checks.model.alerts import Alert
from hub_checks.model.notes import folders
from hub_checks.scanner import allow_list
from hub_checks.scanner.display import safe

from . import arrivals, file_merge, item_merge
from .branch import Busy, Overlap
from .gates import dropped
from .outcome import NAMED, NO_REMOTE, TOO_BIG, Outcome
from .remote import Refused

Value = TypeVar("Value")
OR_IGNORE = "or add it to .gitignore"
SKIPPED = "sync was skipped"
# One byte for each sync that was skipped since the last that ran.
SKIPS, MOST_SKIPS = "sync-skips", 3


def record(hub: Hub, outcome: Outcome) -> None:
    if isinstance(outcome.error, Busy):
        _record_skip(hub, outcome.error)
    else:
        files.remove(hub.records(SKIPS))
        _record_run(hub, outcome)
    # Last, since it needs a git that works.
    if not isinstance(outcome.error, Overlap):
        _record_clashes(hub)


def _record_skip(hub: Hub, reason: Busy) -> None:
    """A notice at first, and an alert once it keeps happening. Two syncs that overlap are no news."""
    files.append(hub.records(SKIPS), ".")
    count = os.path.getsize(hub.records(SKIPS))
    if count >= MOST_SKIPS or not isinstance(reason, Overlap):
        times = f" {count} times in a row" if count > 1 else ""
        skip = Alert(safe(f"{SKIPPED}{times}: {reason}"), is_notice=count < MOST_SKIPS)
        earlier = [alert for alert in alerts.recorded(hub, "sync") if not alert.text.startswith(SKIPPED)]
        alerts.replace(hub, "sync", [skip, *earlier])


def _record_run(hub: Hub, outcome: Outcome) -> None:
    reached = _remember(hub, "reached", time.time()) if not (outcome.error or outcome.has_no_remote) else None
    found = [
        _no_remote(hub) if outcome.has_no_remote else _overdue(hub, reached, is_failing=bool(outcome.error))
    ]
    if outcome.error:
        text = safe(f"sync {outcome.status}: {explain(outcome.error)}")
        found.append(Alert(text, is_notice=not isinstance(outcome.error, Refused)))
    if outcome.side_branch:
        found.append(Alert(safe(outcome.side_branch), is_notice=True))
    for path in outcome.declined[:NAMED]:
        text = f"held back: the remote declines {path}; bin/sync --yes says why"
        found.append(Alert(safe(text), folders.owning(path)))
    kept = {
        "is staged, so sync leaves it; commit or unstage it": outcome.pending.staged,
        f"is not a note, or not text, so sync leaves it; commit it, {OR_IGNORE}": outcome.pending.foreign,
        f"is kept here by your own git settings; git add --force and commit it, {OR_IGNORE}": (
            outcome.pending.ignored
        ),
        "has a newer version from another clone, which a local file or folder keeps out": outcome.blocked,
        TOO_BIG: outcome.too_big,
    }
    for problem, paths in kept.items():
        by_folder: dict[str | None, list[str]] = {}
        for path in paths:
            by_folder.setdefault(folders.owning(path), []).append(path)
        for folder, inside in by_folder.items():
            found.append(Alert(safe(f"{named(inside)} {problem}"), folder, True))
    alerts.replace(hub, "sync", found)
    if outcome.incoming or not outcome.error:
        text = f"{len(outcome.waiting)} file(s) from another clone wait for the owner: bin/sync --accept"
        alerts.replace(hub, "incoming", [Alert(text, is_notice=True)] if outcome.waiting else [])
        waiting.note(hub, outcome.waiting)


def record_at_setup(hub: Hub) -> None:
    _record_clashes(hub)
    allow_list.keep_trusting(hub)
    with contextlib.suppress(HubError):
        dropped.keep_reflogs(hub)
        arrivals.look_at_last_fetch(hub)
    if not alerts.recorded(hub, "sync"):
        has_remote = git.run(hub.root, "remote")
        alerts.replace(
            hub, "sync", [_overdue(hub, None, is_failing=False) if has_remote else _no_remote(hub)]
        )


def _no_remote(hub: Hub) -> Alert:
    assert hub.git_dir
    settings = os.path.relpath(os.path.join(common_dir(hub.git_dir), "config"), hub.root)
    return Alert(NO_REMOTE, is_notice=True, path=settings, until_text='[remote "')


def _overdue(hub: Hub, reached: float | None, is_failing: bool) -> Alert:
    """Raised a day from now unless a sync replaces it, so it shows even when sync has stopped running."""
    since = reached or files.read_record(hub.records("sync.json")).get("reached")
    # A time in the future would put the alert off for as long as the clock was wrong.
    if not isinstance(since, (int, float)) or not 0 < since <= time.time():
        since = _remember(hub, "reached", time.time())
    when = minute_of(since)
    text = f"no sync has succeeded since {when} UTC; run bin/sync --yes"
    return Alert(text, is_notice=not is_failing, not_before=since + DAY)


def _record_clashes(hub: Hub) -> None:
    """Read from the committed notes, so every clone raises a clash until someone settles it."""
    head = git.head(hub.root)
    is_searched = files.read_record(hub.records("sync.json")).get("searched") == head
    if head is None or (is_searched and not damage.problem(hub, "alerts/clashes.json")):
        return
    marked = git.decide(hub.root, "grep", "-lzF", "-e", item_merge.CLASH) or ""
    found = [
        Alert(
            safe(f"two clones changed {path} at once; settle its CLASH line"),
            folders.owning(path),
            True,
            path=path,
            while_text=item_merge.CLASH,
        )
        for path in marked.split("\0")
        if path and not path.startswith((".hub/", "journal/"))
    ]
    found += [
        Alert(
            safe(f"two clones changed one file at once; take what is right from {path}, then delete it"),
            folders.owning(path),
            True,
            path=path,
        )
        for path in git.paths(hub.root, "ls-files")
        if file_merge.COPY_MARK in os.path.basename(path)
    ]
    alerts.replace(hub, "clashes", found)
    _remember(hub, "searched", head)


def _remember(hub: Hub, key: str, value: Value) -> Value:
    files.write_record(hub.records("sync.json"), {**files.read_record(hub.records("sync.json")), key: value})
    return value
