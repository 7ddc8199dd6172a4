"""What the brief and the doctor say about sync between its runs."""

import contextlib
import os
import time

from hub_checks.base import files, git
from hub_checks.base.clock import DAY, minute_of
from hub_checks.base.errors import HubError, explain
from hub_checks.base.git_dirs import common_dir
from hub_checks.base.hub import Hub
from hub_checks.base.records.sync import LAST_SYNC
from hub_checks.base.text import named
from hub_checks.features.monitors import waiting
from hub_checks.model import alerts, damage
from hub_checks.model.alerts import Alert, new_alert
from hub_checks.model.notes import folders
from hub_checks.scanner import allow_list
from hub_checks.scanner.display import safe

from . import arrivals, file_merge, item_merge, removals
from .gates import dropped
from .outcome import NAMED, NO_REMOTE, TOO_BIG, Outcome
from .remote import Refused
from .repo_state import Busy, Overlap

OR_IGNORE = "or add it to .gitignore"
SKIPPED = "sync-skipped"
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
    """Raise a skipped sync: as a notice at first, and as an alert once it keeps happening.

    Two syncs that overlap are no news.
    """
    files.append(hub.records(SKIPS), ".")
    count = os.path.getsize(hub.records(SKIPS))
    if count >= MOST_SKIPS or not isinstance(reason, Overlap):
        times = f" {count} times in a row" if count > 1 else ""
        skip = new_alert(
            SKIPPED, "", safe(f"sync was skipped{times}: {reason}"), is_notice=count < MOST_SKIPS
        )
        earlier = [alert for alert in alerts.recorded(hub, "sync") if alert.kind != SKIPPED]
        alerts.replace(hub, "sync", [skip, *earlier])


def _record_run(hub: Hub, outcome: Outcome) -> None:
    if outcome.has_no_remote:
        found = [_no_remote(hub)]
    else:
        found = [_overdue(hub, has_worked=not outcome.error, is_failing=bool(outcome.error))]
    if outcome.error:
        text = safe(f"sync {outcome.status}: {explain(outcome.error)}")
        found.append(new_alert("sync-failed", "", text, is_notice=not isinstance(outcome.error, Refused)))
    if outcome.side_branch:
        found.append(new_alert("side-branch", "", safe(outcome.side_branch), is_notice=True))
    for path in outcome.declined[:NAMED]:
        problem, step = safe(f"held back: the remote declines {path}"), "bin/sync --yes says why"
        found.append(new_alert("declined", safe(path), problem, step, folder=folders.owning(path)))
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
        for folder, inside in removals.by_folder(paths).items():
            text = safe(f"{named(inside)} {problem}")
            found.append(new_alert("not-synced", folder or "", text, folder=folder, is_notice=True))
    alerts.replace(hub, "sync", found)
    if outcome.incoming or not outcome.error:
        text = f"{len(outcome.waiting)} file(s) from another clone wait for the owner: bin/sync --accept"
        notice = new_alert("incoming-code", "", text, is_notice=True)
        alerts.replace(hub, "incoming", [notice] if outcome.waiting else [])
        waiting.note(hub, outcome.waiting)


def record_at_setup(hub: Hub) -> None:
    _record_clashes(hub)
    allow_list.keep_trusting(hub)
    with contextlib.suppress(HubError):
        dropped.keep_reflogs(hub)
        arrivals.look_at_last_fetch(hub)
    # Before the first sync there is no alert, or only the one that waits for a remote.
    if all(alert.until_text for alert in alerts.recorded(hub, "sync")):
        has_remote = git.run(hub.root, "remote")
        alerts.replace(
            hub,
            "sync",
            [_overdue(hub, has_worked=False, is_failing=False) if has_remote else _no_remote(hub)],
        )


def _no_remote(hub: Hub) -> Alert:
    assert hub.git_dir
    settings = os.path.relpath(os.path.join(common_dir(hub.git_dir), "config"), hub.root)
    return new_alert("no-remote", "", NO_REMOTE, is_notice=True, path=settings, until_text='[remote "')


def _overdue(hub: Hub, has_worked: bool, is_failing: bool) -> Alert:
    """An alert that opens a day after the last sync that worked, so it shows even when none runs any more."""
    with LAST_SYNC.at(hub).edit() as last:
        # A time in the future would put the alert off for as long as the clock was wrong.
        if has_worked or not 0 < last.reached <= time.time():
            last.reached = time.time()
    problem, due = f"no sync has succeeded since {minute_of(last.reached)} UTC", last.reached + DAY
    return new_alert(
        "sync-overdue", "", problem, "run bin/sync --yes", is_notice=not is_failing, not_before=due
    )


def _record_clashes(hub: Hub) -> None:
    """Raise each clash in the committed notes, so that every clone does until someone settles it."""
    head = git.head(hub.root)
    is_searched = LAST_SYNC.at(hub).read_or_empty().searched == head
    if head is None or (
        is_searched and all(alert.kind != damage.KIND for alert in alerts.recorded(hub, "clashes"))
    ):
        return
    marked = git.decide(hub.root, "grep", "-lzF", "-e", item_merge.CLASH) or ""
    found = [
        _clash(path, f"two clones changed {path} at once", "settle its CLASH line", item_merge.CLASH)
        for path in marked.split("\0")
        if path and not path.startswith((".hub/", "journal/"))
    ]
    found += [
        _clash(path, "two clones changed one file at once", f"take what is right from {path}, then delete it")
        for path in git.paths(hub.root, "ls-files")
        if file_merge.COPY_MARK in os.path.basename(path)
    ]
    alerts.replace(hub, "clashes", found)
    with LAST_SYNC.at(hub).edit() as last:
        last.searched = head


def _clash(path: str, problem: str, next_step: str, while_text: str = "") -> Alert:
    return new_alert(
        "clash",
        safe(path),
        safe(problem),
        safe(next_step),
        folder=folders.owning(path),
        is_notice=True,
        path=path,
        while_text=while_text,
    )
