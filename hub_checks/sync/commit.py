"""Committing the hub's files, through the gates, while people and agents go on working in the same clone."""

import os
import stat
import tempfile
from dataclasses import dataclass, field

from ..core import config, environment, git, objects
from ..core.hub import Hub
from ..gates import content
from ..gates.content import Refusal
from ..notes import folders
from ..records import alerts
from ..scanner.display import safe
from . import branch, kinds, signing

HELD_ALERTS = "held"


@dataclass
class Pending:
    changed: list[str] = field(default_factory=list)
    # The rest stays on this machine.
    refused: list[Refusal] = field(default_factory=list)
    staged: list[str] = field(default_factory=list)
    foreign: list[str] = field(default_factory=list)

    def left_out(self) -> set[str]:
        return {*self.staged, *self.foreign, *(refusal.path for refusal in self.refused if refusal.path)}


def commit(hub: Hub, paths: list[str], message: str) -> Pending:
    """Inside `branch.exclusive`: commit what has changed under `paths`, or anywhere if there are none."""
    config.refuse_newer_format(hub)
    pending = list_pending(hub, paths)
    if pending.changed:
        parent = git.head(hub.root)
        if made := snapshot(hub, parent, pending, message):
            branch.move(hub, parent, made, f"commit: {message}", with_files=False)
    _record_held(hub, pending.refused, paths)
    return pending


def list_pending(hub: Hub, paths: list[str]) -> Pending:
    pending = Pending()
    options = ("--porcelain", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
    for row in git.paths(hub.root, "status", *options, "--", *paths):
        in_index, path = row[0], row[3:]
        if in_index == "?":
            is_ours = kinds.is_sent(path) and not _links_outside(hub, path)
            (pending.changed if is_ours else pending.foreign).append(path)
        else:
            (pending.changed if in_index == " " or branch.is_journal(path) else pending.staged).append(path)
    pending.changed = [path for path in dict.fromkeys(pending.changed) if path not in pending.staged]
    return pending


def snapshot(hub: Hub, parent: str | None, pending: Pending, message: str) -> str | None:
    """A commit on no branch. What a gate refuses moves from `pending.changed` to `pending.refused`."""
    changes = vet(hub, parent, pending)
    entries = {path: new for path, (_, new) in changes.items()}
    tree = objects.edit_tree(hub.root, parent, entries) if entries else None
    return commit_tree(hub, tree, [parent] if parent else [], message) if tree else None


def vet(hub: Hub, parent: str | None, pending: Pending) -> objects.Changes:
    """The gates see the very blobs that would be committed, however the files change meanwhile."""
    pending.refused += filter(None, (_check_on_disk(hub, path) for path in pending.changed))
    base, too_big = parent or objects.empty_tree(hub.root), pending.left_out()
    listing = os.fsencode("".join(f"{path}\0" for path in pending.changed if path not in too_big))
    with tempfile.TemporaryDirectory() as scratch:
        index = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        git.run(hub.root, "read-tree", base, env=index)
        add = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
        # Git gives up on a file that shrinks while it is read, as one being rewritten does.
        if all(git.attempt(hub.root, *add, env=index, stdin=listing).returncode for _ in range(3)):
            git.run(hub.root, *add, env=index, stdin=listing)
        changes = objects.staged(hub.root, base, index["GIT_INDEX_FILE"])
    pending.refused += content.check_changes(hub, changes)
    pending.refused += _deletions_that_wait(hub, changes, pending.left_out())
    held = pending.left_out()
    pending.changed = [path for path in changes if path not in held]
    return {path: changes[path] for path in pending.changed}


def _check_on_disk(hub: Hub, path: str) -> Refusal | None:
    """Before git reads the file, which takes long for a huge one and fails for all if one is unreadable."""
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
        path: old[1] for path, (old, new) in changes.items() if old and not new and old[0] == objects.PLAIN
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
    """Only the link would be sent: a path of this machine, and none of the notes behind it."""
    return os.path.islink(hub.path(path)) and not os.path.realpath(hub.path(path)).startswith(f"{hub.root}/")


def _record_held(hub: Hub, refused: list[Refusal], paths: list[str]) -> None:
    looked_at = tuple(f"{path}/" for path in paths) or ("",)
    others = [each for each in alerts.recorded(hub, HELD_ALERTS) if not f"{each.path}/".startswith(looked_at)]
    first_of_each = {refusal.path or "": refusal.text for refusal in reversed(refused)}
    held = [
        alerts.Alert(f"held back: {text}", folders.owning(path), path=path if safe(path) == path else "")
        for path, text in first_of_each.items()
    ]
    alerts.replace(hub, HELD_ALERTS, others + held)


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
