"""Finding the checkpoints that a caller is shown, and the one that they mean."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hub_checks.base.git_dirs import in_main_tree
from hub_checks.model.notes import access, folders
from hub_checks.model.notes.privacy import Viewer

from . import checkpoints, store
from .calls import holds
from .planning import Request
from .repo_state import STAGED
from .rows import OUTSIDE, UNDO, Checkpoint
from .store import Store

SECONDS = 600


def trees(viewer: Viewer) -> list[str]:
    """The tops that have checkpoints, without the checkouts that only private folders list."""
    hub = viewer.hub
    listed = [(folder, access.checkout(hub, repo)) for folder, repo in access.all_repos(hub)]

    def is_shown(top: str) -> bool:
        main = in_main_tree(top)
        listers = [folder for folder, path in listed if path and holds(main, os.path.realpath(path))]
        return top == hub.root or not listers or any(map(viewer.sees, listers))

    return list(filter(is_shown, store.tops(hub)))


def tree_at(tops: list[str], path: str) -> str | None:
    return max((top for top in tops if holds(top, path)), key=len, default=None)


@contextmanager
def up_to_date(viewer: Viewer, top: str) -> Iterator[Store]:
    with Store(viewer.hub, top) as opened:
        checkpoints.catch_up(opened, time.monotonic() + SECONDS)
        opened.commit()
        yield opened


def shown(viewer: Viewer, opened: Store) -> list[Checkpoint]:
    """The latest first. What the main session typed may name any folder."""
    return [
        checkpoint
        for checkpoint in checkpoints.select(opened, "is_open OR number IN (SELECT checkpoint FROM changes)")
        if viewer.sees(checkpoint.folder)
        if checkpoint.folder or not checkpoint.session or not viewer.is_limited()
    ]


def sees_path(viewer: Viewer, top: str, path: bytes) -> bool:
    """In the hub, a private folder's files are not shown."""
    name = os.fsdecode(path.removeprefix(STAGED))
    return top != viewer.hub.root or viewer.sees(folders.owning(f"{name}/"))


def last_change(viewer: Viewer, opened: Store, session: str, request: Request) -> Checkpoint | None:
    """That of the session, or without one of any. An undo that was cut off is not one."""
    known = {
        checkpoint.number: checkpoint
        for checkpoint in shown(viewer, opened)
        if checkpoint.maker != OUTSIDE and not (checkpoint.maker == UNDO and checkpoint.is_open)
        if session in ("", checkpoint.session)
    }
    rows = opened.db.execute("SELECT checkpoint, path FROM changes ORDER BY id DESC")
    return next((known[number] for number, path in rows if number in known and request.covers(path)), None)
