"""Carrying out an undo's plan. With a checkpoint of its own, it can be undone, or finished if cut off."""

import contextlib
import os
import stat
import time
from collections.abc import Iterator

from hub_checks.base import files
from hub_checks.base.errors import HubError, explain

from . import checkpoints, repo_restoring, versions
from .attribution import UNFINISHED
from .planning import Step, is_locked_away
from .repo_state import IN_GIT
from .rows import UNDO, Checkpoint
from .store import Store

SECONDS = 600


def unlock(store: Store, checkpoint: Checkpoint, steps: list[Step]) -> bool:
    """Make readable what the checkpoint's call made unreadable. Returns whether more can now be seen."""
    has_unlocked = False
    for step in (step for step in steps if is_locked_away(store, step)):
        needed = stat.S_IRWXU if versions.is_folder(step.now) else stat.S_IRUSR
        with contextlib.suppress(OSError, HubError):
            if (mode := stat.S_IMODE(versions.mode(step.now))) & needed != needed:
                os.chmod(_without_links(os.fsencode(store.top), step.path), mode | needed)
                has_unlocked = True
    if has_unlocked:
        checkpoints.catch_up(store, time.monotonic() + SECONDS, ending=checkpoint)
    return has_unlocked


def restore(store: Store, undo: Checkpoint, steps: list[Step]) -> dict[bytes, str]:
    """Returns each path that could not be restored, with why. The store must be up to date."""
    deadline, failed = time.monotonic() + SECONDS, {}
    undo.paths = b"\0".join(b"%s\0%s" % (step.path, versions.content(step.wanted).encode()) for step in steps)
    checkpoints.open_one(store, undo, deadline)
    store.commit()
    top = os.fsencode(store.top)
    os.makedirs(top, exist_ok=True)
    own = sorted((step for step in steps if not step.path.startswith(IN_GIT)), key=lambda step: step.path)
    # A folder is emptied before it goes, and is filled before it may become read-only again.
    there, wanted = [step for step in own if step.now], [step for step in own if step.wanted]
    for action, in_order in ((_clear, there[::-1]), (_write, wanted), (_set_folder_mode, wanted[::-1])):
        for step in (step for step in in_order if step.path not in failed):
            try:
                with _writable_above(path := _without_links(top, step.path)):
                    action(store, path, step)
            except (OSError, HubError) as error:
                failed[step.path] = getattr(error, "strerror", "") or explain(error)
    failed |= repo_restoring.restore(store, [(step.path, step.wanted) for step in steps], deadline)
    checkpoints.catch_up(store, deadline, ending=undo)
    # No scan sees a file in a folder that has outgrown checkpoints.
    seen = {path for path, _, _ in checkpoints.changes_of(store, undo)} | failed.keys()
    for step in own:
        if step.path not in seen and any(map(versions.content, (step.now, step.wanted))):
            checkpoints.add_change(store, undo, (step.path, step.now, step.wanted))
    store.db.execute("UPDATE checkpoints SET is_open = 0, paths = x'' WHERE maker = ?", (UNDO,))
    return failed


def _without_links(top: bytes, path: bytes) -> bytes:
    """The full path. Through a link, an undo could write outside the tree."""
    full = os.path.join(top, path)
    if os.path.realpath(os.path.dirname(full)) != os.path.dirname(full):
        raise HubError("a folder above it has become a link")
    return full


@contextlib.contextmanager
def _writable_above(path: bytes) -> Iterator[None]:
    """A command can overwrite a file in a read-only folder, where it cannot be replaced."""
    folder = os.path.dirname(path)
    is_read_only = os.path.isdir(folder) and not os.access(folder, os.W_OK)
    if is_read_only:
        os.chmod(folder, (mode := stat.S_IMODE(os.stat(folder).st_mode)) | stat.S_IWUSR)
    try:
        yield
    finally:
        if is_read_only:
            os.chmod(folder, mode)


def _clear(store: Store, path: bytes, step: Step) -> None:
    """Remove what is in the way. A file is replaced by another in one step."""
    if versions.is_folder(step.now) and versions.is_folder(step.wanted):
        os.chmod(path, stat.S_IMODE(versions.mode(step.wanted)) | stat.S_IRWXU)
    elif versions.is_folder(step.now):
        # It may hold what is left alone, or what can be rebuilt.
        if step.wanted or not os.listdir(path):
            os.rmdir(path)
    elif not step.wanted or versions.is_folder(step.wanted):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path)


def _write(store: Store, path: bytes, step: Step) -> None:
    mode = versions.mode(step.wanted)
    os.makedirs(path if stat.S_ISDIR(mode) else os.path.dirname(path), exist_ok=True)
    if stat.S_ISDIR(mode):
        return
    content = store.load(versions.content(step.wanted))
    # A name of its own, since the file's may be as long as a name can be.
    temporary = os.path.join(os.path.dirname(path), UNFINISHED + os.urandom(6).hex().encode())
    try:
        if stat.S_ISLNK(mode):
            os.symlink(content, temporary)
        else:
            with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(content)
            os.chmod(temporary, stat.S_IMODE(mode))
        os.replace(temporary, path)
    finally:
        with contextlib.suppress(OSError):
            files.remove(os.fsdecode(temporary))


def _set_folder_mode(store: Store, path: bytes, step: Step) -> None:
    if versions.is_folder(step.wanted):
        os.chmod(path, stat.S_IMODE(versions.mode(step.wanted)))
