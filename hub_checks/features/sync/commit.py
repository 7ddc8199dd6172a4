"""Committing the hub's files, through the gates, while people and agents go on working in the same clone."""

import os
import re
import stat
import tempfile

from hub_checks.base import config, environment, files, fresh_edits, git, objects
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.schema import Struct
from hub_checks.base.text import named
from hub_checks.model import alerts
from hub_checks.model.alerts import new_alert
from hub_checks.model.notes import folders
from hub_checks.scanner.display import safe

from . import branch, kinds, moved_folders, moves, overlooked, removals, signing, stale_saves
from .gates import content
from .gates.content import Refusal

HELD_ALERTS = "held"
STATUS_HEAD = re.compile(r"# branch\.oid ([0-9a-f]+)")
# In the rows of `git status` for a changed and an unmerged file.
FIELDS_BEFORE_PATH = {"1": 8, "u": 10}


class Pending(Struct):
    head: str | None = None
    changed: list[str] = []
    # The rest stays on this machine.
    refused: list[Refusal] = []
    staged: list[str] = []
    foreign: list[str] = []
    ignored: list[str] = []
    # What looks like an accident, and the rest of a moved folder of which a file is refused.
    removed: objects.Changes = {}
    moving: list[str] = []

    def left_out(self) -> set[str]:
        refused = (refusal.path for refusal in self.refused if refusal.path)
        return {*self.staged, *self.foreign, *self.ignored, *self.removed, *self.moving, *refused}


def commit(hub: Hub, paths: list[str], message: str, is_removal_confirmed: bool = False) -> Pending:
    """Commit what has changed under `paths`, or anywhere if there are none. Hold `branch.exclusive`."""
    config.refuse_newer_format(hub)
    moved_folders.gather_strays(hub)
    pending = list_pending(hub, paths)
    removals.look_over_own_commits(hub, pending.head)
    if pending.changed:
        parent = git.head(hub.root)
        changes = vet(hub, parent, pending, is_removal_confirmed)
        if stale_saves.put_back(hub, changes):
            pending = list_pending(hub, paths)
            changes = vet(hub, parent, pending, is_removal_confirmed)
        if made := _commit_changes(hub, parent, changes, removals.with_forgotten(hub, message, changes)):
            branch.move(hub, parent, made, f"commit: {message}", with_files=False)
            removals.pass_over(hub, made)
            for path in changes:
                fresh_edits.forget(hub, hub.path(path))
            if parent:
                moved_folders.remember(hub, parent, changes)
    _record_held(hub, pending.refused, paths)
    removals.raise_offers(hub)
    return pending


def settle_removal(hub: Hub, is_meant: bool) -> list[str]:
    """Confirm or undo what is held back as an accident, or else what was last said to be gone.

    Returns the paths.
    """
    with branch.exclusive(hub):
        pending = list_pending(hub, [])
        removals.look_over_own_commits(hub, pending.head)
        vet(hub, pending.head, pending)
        # What `git rm` took waits for a commit by hand, but can be undone with the rest.
        staged = {} if is_meant else removals.staged_accident(hub, pending.head)
        changes = staged | pending.removed or removals.offered(hub)
        if not changes:
            raise HubError("no removal waits for a decision; git log --stat shows older ones")
        paths = list(changes) if is_meant else removals.restore(hub, changes)
        removals.withdraw_offers(hub, changes)
        commit(hub, [], "Remove notes" if is_meant else "Restore notes", is_removal_confirmed=is_meant)
    return paths


def list_pending(hub: Hub, paths: list[str]) -> Pending:
    pending = Pending()
    options = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--untracked-files=no", "--no-renames")
    for row in git.paths(hub.root, "status", *options, "--ignore-submodules=all", "--", *paths):
        if head := STATUS_HEAD.fullmatch(row):
            pending.head = head[1]
        elif row[0] in FIELDS_BEFORE_PATH:
            is_staged, path = row[2] != ".", row.split(" ", FIELDS_BEFORE_PATH[row[0]])[-1]
            (pending.staged if is_staged and not branch.is_journal(path) else pending.changed).append(path)
    listing = overlooked.list_files(hub, paths)
    new, pending.ignored = listing.new, listing.skipped
    pending.changed += listing.assumed_unchanged
    ours = [path for path in new if _is_ours(hub, path)]
    ignored = overlooked.ignored(hub, new)
    staying = overlooked.staying(hub, ignored.intersection(ours))
    pending.changed += [path for path in ours if path not in staying]
    pending.ignored += sorted(filter(overlooked.is_missed, staying))
    pending.foreign = sorted({*new} - {*ours} - ignored)
    pending.changed = [path for path in dict.fromkeys(pending.changed) if path not in pending.staged]
    return pending


def snapshot(hub: Hub, parent: str | None, pending: Pending, message: str) -> str | None:
    """A commit on no branch. What a gate refuses moves from `pending.changed` to `pending.refused`."""
    return _commit_changes(hub, parent, vet(hub, parent, pending), message)


def _commit_changes(hub: Hub, parent: str | None, changes: objects.Changes, message: str) -> str | None:
    entries = {path: new for path, (_, new) in changes.items()}
    tree = objects.edit_tree(hub.root, parent, entries) if entries else None
    return commit_tree(hub, tree, [parent] if parent else [], message) if tree else None


def vet(
    hub: Hub, parent: str | None, pending: Pending, is_removal_confirmed: bool = False
) -> objects.Changes:
    """The changes that may be committed. The gates see the very blobs, however the files change meanwhile."""
    base = parent or objects.empty_tree(hub.root)
    changes = _read_changes(hub, base, pending.changed, pending)
    moved = moves.moved_folders(hub.root, base, changes)
    if brought_along := _brought_along(hub, changes, moved):
        pending.foreign = [path for path in pending.foreign if path not in brought_along]
        pending.ignored = [path for path in pending.ignored if path not in brought_along]
        changes |= _read_changes(hub, base, brought_along, pending)
    _leave_out_unreadable(hub, changes, pending)
    pending.refused += content.check_changes(hub, changes)
    refused_places = {moves.place_of(refusal.path or "") for refusal in pending.refused}
    waiting_places = {place for move in moved.items() if move[1] in refused_places for place in move}
    pending.moving = [path for path in changes if moves.place_of(path) in waiting_places]
    pending.refused += _deletions_that_wait(hub, changes, pending.left_out())
    if not is_removal_confirmed:
        _hold_accident(hub, base, changes, pending)
    held = pending.left_out()
    pending.changed = [path for path in changes if path not in held]
    return {path: changes[path] for path in pending.changed}


def _read_changes(hub: Hub, base: str, paths: list[str], pending: Pending) -> objects.Changes:
    pending.refused += filter(None, (_check_on_disk(hub, path) for path in paths))
    too_big = pending.left_out()
    listing = os.fsencode("".join(f"{path}\0" for path in paths if path not in too_big))
    with tempfile.TemporaryDirectory() as scratch:
        index = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        git.run(hub.root, "read-tree", base, env=index)
        add = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        # Git gives up on a file that shrinks while it is read, as one being rewritten does.
        if all(git.attempt(hub.root, *add, env=index, stdin=listing).returncode for _ in range(3)):
            git.run(hub.root, *add, env=index, stdin=listing)
        return objects.staged(hub.root, base, index["GIT_INDEX_FILE"])


def _brought_along(hub: Hub, changes: objects.Changes, moved: dict[str, str]) -> list[str]:
    """The files of a moved folder that were once committed by hand, and would not be sent as new ones."""
    targets = (moves.relocated(path, moved) for path, (_, new) in changes.items() if not new)
    return [path for path in targets if path not in changes and os.path.isfile(hub.path(path))]


def _leave_out_unreadable(hub: Hub, changes: objects.Changes, pending: Pending) -> None:
    """Leave out packed or binary data, in which the scanner finds nothing. A commit by hand sends it."""
    committed = {old[1] for old, _ in changes.values() if old}
    paths_of: dict[str, list[str]] = {}
    for path, (_, new) in changes.items():
        if new and new[1] not in committed and new[0] != objects.SUBMODULE:
            paths_of.setdefault(new[1], []).append(path)
    sizes = {oid: size for oid, _, size in objects.describe(hub.root, paths_of).values()}
    for oid, data in objects.stream(hub.root, sizes):
        for path in (path for path in paths_of[oid] if not kinds.is_sendable(path, data)):
            if changes[path][0] is None:
                pending.foreign.append(path)
            else:
                text = f"{safe(path)} is not text, so it cannot be scanned; restore it, or commit it yourself"
                pending.refused.append(Refusal(content.PATHS, text, path))


def _hold_accident(hub: Hub, base: str, changes: objects.Changes, pending: Pending) -> None:
    held = pending.left_out()
    lost = [path for path in removals.accidental(hub, base, changes) if path not in held]
    pending.removed = {path: changes[path] for path in lost}
    for paths in removals.by_folder(lost).values():
        text = f"{len(paths)} file(s) were deleted or emptied ({removals.CHOICE}): {safe(named(paths, 3))}"
        pending.refused.append(Refusal(content.PATHS, text, paths[0]))


def _is_ours(hub: Hub, path: str) -> bool:
    try:
        is_script = files.read_bytes(hub.path(path), end=2) == b"#!"
    except (FileNotFoundError, files.Unreadable):
        is_script = False
    return kinds.is_sent(path, is_script) and not _links_outside(hub, path)


def _check_on_disk(hub: Hub, path: str) -> Refusal | None:
    """Refuse a file before git reads it: a huge one takes long, and an unreadable one fails them all."""
    try:
        status = os.lstat(hub.path(path))
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISREG(status.st_mode) and not os.access(hub.path(path), os.R_OK):
        return Refusal(content.PATHS, f"{safe(path)} cannot be read; fix its permissions", path)
    if stat.S_IFMT(status.st_mode) not in (stat.S_IFREG, stat.S_IFLNK, stat.S_IFDIR):
        return Refusal(content.PATHS, f"{safe(path)} is not a regular file; replace it with one", path)
    return content.check_size(hub, path, status.st_size)


def _deletions_that_wait(hub: Hub, changes: objects.Changes, held: set[str]) -> list[Refusal]:
    """A note that was moved, and is held back at its new path, must not vanish from the other clones."""
    added = {path: new[1] for path, (old, new) in changes.items() if path in held and new and not old}
    deleted = {
        path: old[1]
        for path, (old, new) in changes.items()
        if old and not new and old[0] == objects.PLAIN
        if path not in held
    }
    if not held or not deleted:
        return []
    data = objects.read(hub.root, [*added.values(), *deleted.values()])
    names = {os.path.basename(path) for path in held if path in added or path not in changes}
    held_lines = {line for oid in added.values() for line in data[oid].splitlines()}
    waiting = []
    for path, oid in deleted.items():
        lines = set(data[oid].splitlines()) - {b""}
        if os.path.basename(path) in names or len(lines & held_lines) * 2 > len(lines):
            waiting.append(
                Refusal(content.PATHS, f"the removal of {safe(path)} waits for its new copy", path)
            )
    return waiting


def _links_outside(hub: Hub, path: str) -> bool:
    """Whether it is a link out of the hub, which would send a path of this machine and no note."""
    return os.path.islink(hub.path(path)) and not os.path.realpath(hub.path(path)).startswith(f"{hub.root}/")


def _record_held(hub: Hub, refused: list[Refusal], paths: list[str]) -> None:
    looked_at = tuple(f"{path}/" for path in paths) or ("",)
    others = [
        alert for alert in alerts.recorded(hub, HELD_ALERTS) if not f"{alert.path}/".startswith(looked_at)
    ]
    first_of_each = {refusal.path or "": refusal.text for refusal in reversed(refused)}
    held = [
        new_alert(
            "held-back",
            safe(path),
            f"held back: {text}",
            folder=folders.owning(path),
            path=path if _can_be_watched(hub, path) else "",
        )
        for path, text in first_of_each.items()
    ]
    alerts.replace(hub, HELD_ALERTS, list({alert.text: alert for alert in others + held}.values()))


def _can_be_watched(hub: Hub, path: str) -> bool:
    """An alert with a path ends when that file is gone, and keeps the name."""
    return os.path.lexists(hub.path(path)) and safe(path) == path


def commit_tree(hub: Hub, tree: str, parents: list[str], message: str) -> str:
    return signing.commit_tree(hub, tree, parents, safe(message) + "\n", identity(hub))


def identity(hub: Hub) -> dict[str, str]:
    """The hub's pinned git identity, else this machine's, else the owner's name: a commit must not fail."""
    pinned = {
        name: value for name, value in environment.pins(hub).items() if name.startswith("GIT_") and value
    }
    known = git.attempt(hub.root, "-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT", env=pinned)
    if known.returncode == 0:
        return pinned
    owner = config.load(hub).answers.get("owner", "")
    name = git.ask(hub.root, "config", "user.name") or (
        owner if any(map(str.isalnum, owner)) else "Hub owner"
    )
    email = git.ask(hub.root, "config", "user.email") or "owner@hub.invalid"
    return git.identity(name, email) | pinned
