"""Opening a checkpoint before something changes a tree, and closing it afterwards.

The store knows every file as it was last seen. So a checkpoint holds only the changes that were found while
it was open, and whatever changed while none was belongs to nobody that the hub knows.
"""

import os
import time

from hub_checks.base.clock import HOUR
from hub_checks.base.errors import HubError, explain

from . import repo_state
from .attribution import Suspects
from .rows import OUTSIDE, Checkpoint
from .scanning import Change, Scan
from .store import Store

COLUMNS = "number, id, time, maker, session, folder, what, paths, is_open"
# A client tells of no call that it then refuses, so a checkpoint may never be closed.
LONGEST_OPEN = HOUR
LONGEST_COMMAND = 10_000


def new(maker: str, session: str, folder: str | None, what: str, paths: bytes = b"") -> Checkpoint:
    what = what.encode(errors="replace").decode()
    if len(what) > LONGEST_COMMAND:
        what = what[:LONGEST_COMMAND].rpartition(" ")[0]  # Half a secret could no longer be masked.
    return Checkpoint(0, f"c-{os.urandom(3).hex()}", 0, maker, session, folder, what, paths, True)


def select(store: Store, condition: str, *values: object) -> list[Checkpoint]:
    """The latest first."""
    query = f"SELECT {COLUMNS} FROM checkpoints WHERE {condition} ORDER BY number DESC"
    return [Checkpoint(*row) for row in store.db.execute(query, values)]


def open_one(store: Store, checkpoint: Checkpoint, deadline: float) -> Scan:
    scan = catch_up(store, deadline, checkpoint.folders())
    # A call that is tried again was refused, or has ended untold.
    same = (checkpoint.session, checkpoint.what, checkpoint.paths)
    for earlier in select(store, "is_open AND session = ? AND what = ? AND paths = ?", *same):
        mark_closed(store, earlier)
    _add(store, checkpoint)
    return scan


def close(store: Store, checkpoint: Checkpoint, deadline: float) -> Scan:
    """One that has changed nothing is dropped."""
    scan = catch_up(store, deadline, checkpoint.folders(), checkpoint)
    if store.one("SELECT 1 FROM changes WHERE checkpoint = ?", checkpoint.number):
        mark_closed(store, checkpoint)
    else:
        store.db.execute("DELETE FROM checkpoints WHERE number = ?", (checkpoint.number,))
    return scan


def mark_closed(store: Store, checkpoint: Checkpoint) -> None:
    store.db.execute("UPDATE checkpoints SET is_open = 0 WHERE number = ?", (checkpoint.number,))


def catch_up(
    store: Store,
    deadline: float,
    folders: list[bytes] | None = None,
    ending: Checkpoint | None = None,
    reads_until: float = 0,
) -> Scan:
    """Save what has changed, in those folders or anywhere, and put each change down to a checkpoint."""
    scan = Scan(store, deadline, reads_until or deadline)
    scan.run(folders)
    if folders is None:
        _scan_repo(store, scan)
    if scan.changes:
        running = select(store, "is_open AND time > ?", time.time() - LONGEST_OPEN)
        _attribute(store, scan.changes, Suspects(store, scan.changes, running, ending))
    return scan


def changes_of(store: Store, checkpoint: Checkpoint) -> list[Change]:
    """Each path that it changed, from its first version to its last."""
    found: dict[bytes, tuple[str, str]] = {}
    query = "SELECT path, before, after FROM changes WHERE checkpoint = ? ORDER BY id"
    for path, before, after in store.db.execute(query, (checkpoint.number,)):
        found[path] = (found[path][0] if path in found else before, after)
    return [(path, before, after) for path, (before, after) in sorted(found.items()) if before != after]


def git_changes_since(store: Store, checkpoint: Checkpoint) -> list[Change]:
    """What anybody has changed of git's state from that checkpoint on, the latest first."""
    query = "SELECT path, before, after FROM changes WHERE checkpoint >= ? ORDER BY id DESC"
    rows = store.db.execute(query, (checkpoint.number,))
    return [row for row in rows if row[0].startswith(repo_state.IN_GIT)]


def add_change(store: Store, checkpoint: Checkpoint, change: Change) -> None:
    store.db.execute("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?)", (checkpoint.number, *change))


def _scan_repo(store: Store, scan: Scan) -> None:
    """The files matter most, so trouble with git leaves only git's own state unprotected."""
    try:
        scan.changes += repo_state.scan(store, scan.deadline)
        if store.fact("owes a pack") and not store.fact("repo trouble"):
            repo_state.save_objects(store, scan.deadline)
    except (HubError, OSError) as error:
        store.set_fact("repo trouble", explain(error))
        scan.is_behind = True


def _attribute(store: Store, changes: list[Change], suspects: Suspects) -> None:
    outside = new(OUTSIDE, "", None, "")
    for path, before, after in changes:
        maker = suspects.maker_of(path, after) or outside
        if not maker.number:
            maker.is_open = False
            _add(store, maker)
        add_change(store, maker, (path, before, after))


def _add(store: Store, checkpoint: Checkpoint) -> None:
    checkpoint.time = time.time()
    values = [getattr(checkpoint, name) for name in COLUMNS.split(", ")[1:]]
    added = store.db.execute("INSERT INTO checkpoints VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", values)
    checkpoint.number = added.lastrowid or 0
