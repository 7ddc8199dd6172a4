"""Putting incoming files in place while agents may be writing to the same ones.

A file is exchanged for its new version in one step, and the old one is kept for a day. Whatever reaches it
late, through a handle that was already open, is merged back in.
"""

import contextlib
import errno
import os
import shutil
import stat
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from hub_checks.base import files, objects
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub
from hub_checks.base.records.sync import DISPLACED_FILE, DISPLACED_PLACES, DisplacedFile
from hub_checks.base.schema import Struct
from hub_checks.base.swap import swap

from . import file_merge, labels
from .gates.content import MAX_SCANNED_BYTES

# Time for a writer that read a file just before the exchange to save it.
SETTLE_SECONDS = 0.2
SETTLE_ROUNDS = 10
KEPT_SECONDS = DAY
DISPLACED = "displaced"


class _Write(Struct):
    path: str
    before: bytes | None
    after: bytes | None
    mode: str


def is_obstructed(hub: Hub, path: str, is_new: bool) -> bool:
    """Whether something else has the file's name or that of a directory above, or it is read-only."""
    target = hub.path(path)
    if os.path.lexists(target) and not os.path.islink(target) and not _can_be_merged(target):
        return True
    above = [
        parent for parent in (hub.path(str(above)) for above in Path(path).parents) if os.path.lexists(parent)
    ]
    is_free = all(os.path.isdir(parent) and not os.path.islink(parent) for parent in above)
    return (is_new and os.path.lexists(target)) or not is_free or not os.access(above[0], os.W_OK | os.X_OK)


def _can_be_merged(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK) and os.path.getsize(path) <= MAX_SCANNED_BYTES


def install(hub: Hub, changes: objects.Changes) -> None:
    """Write the changes into the work tree. Safe to repeat, as after a crash."""
    changes = {
        path: pair for path, pair in changes.items() if objects.SUBMODULE not in dict(filter(None, pair))
    }
    data = objects.read(hub.root, (entry[1] for pair in changes.values() for entry in pair if entry))
    writes = []
    # Deletions first: where case is ignored, a renamed file has both names.
    for path, (old, new) in sorted(changes.items(), key=lambda change: change[1][1] is not None):
        mode = new[0] if new else objects.PLAIN
        writes += _apply(hub, path, data[old[1]] if old else None, data[new[1]] if new else None, mode)
    for _ in range(SETTLE_ROUNDS):
        writes = [write for write in writes if write.before is not None and write.after is not None]
        if not writes:
            return
        time.sleep(SETTLE_SECONDS)
        stale = [write for write in writes if _read(hub.path(write.path)) not in (write.after, None)]
        writes = [
            redo for write in stale for redo in _apply(hub, write.path, write.before, write.after, write.mode)
        ]
        writes += collect_late_writes(hub)


def change(hub: Hub, path: str, base: bytes | None, target: bytes | None, mode: str | None = None) -> None:
    """Make one change that is no part of a commit, as safely as `install` does."""
    _apply(hub, path, base, target, mode)


def collect_late_writes(hub: Hub) -> list[_Write]:
    writes = []
    inside = map(hub.path, DISPLACED_PLACES.at(hub).read_or_empty().paths)
    for home in (hub.local(DISPLACED), hub.records(DISPLACED), *inside):
        for place in filter(Path.is_dir, (Path(home, name) for name in files.list_names(home))):
            writes += _collect(hub, place)
    return writes


def _collect(hub: Hub, place: Path) -> list[_Write]:
    writes = []
    old, expected = place / "file", place / "expected"
    about = DISPLACED_FILE.at_path(str(place / "about")).read() if expected.exists() else None
    # Until the exchange has happened, the file there is the one that we wrote.
    if about and os.path.lexists(old) and old.lstat().st_ino != about.our_inode:
        content = _read(str(old))
        if content is not None and content != expected.read_bytes():
            writes = _apply(hub, about.path, expected.read_bytes(), content, None)
            files.write_atomic(str(expected), content)
    if not about or time.time() - place.stat().st_mtime > KEPT_SECONDS:
        shutil.rmtree(place)
    return writes


def _apply(hub: Hub, path: str, base: bytes | None, target: bytes | None, mode: str | None) -> list[_Write]:
    """Make the change from `base` to `target` in whatever the file holds now."""
    full = hub.path(path)
    while True:
        current, current_mode = _read(full), _mode(full)
        wanted, mode = _wanted(hub, path, base, current, target), mode or current_mode
        if wanted == current and (wanted is None or mode == current_mode):
            return []
        # Someone made or removed the file since it was read; look again.
        with contextlib.suppress(_Raced):
            _replace(hub, path, current, wanted, mode)
            return [_Write(path, current, wanted, mode)]


def _wanted(
    hub: Hub, path: str, base: bytes | None, current: bytes | None, target: bytes | None
) -> bytes | None:
    if current in (base, target, None):
        return target
    if target is None or _already_has(base or b"", current, target):
        return current
    merged = file_merge.merge(path, base, current, target)
    if merged is None:
        files.write_atomic(hub.path(file_merge.copy_path(path, current)), current)
    return target if merged is None else merged


def _already_has(base: bytes, current: bytes, target: bytes) -> bool:
    versions = [side.decode(errors="surrogateescape").splitlines() for side in (base, current, target)]
    known = labels.Labels(*versions)
    old, now, new = (Counter(known.place(lines)) for lines in versions)
    return bool(new - old) and new - old <= now - old and old - new <= old - now


class _Raced(Exception):
    pass


def _replace(hub: Hub, path: str, current: bytes | None, wanted: bytes | None, mode: str) -> None:
    for home in _homes(hub, path):
        place = os.path.join(home, f"{time.time_ns()}-{os.getpid()}")
        try:
            return _swap_in(hub, place, path, current, wanted, mode)
        except OSError as error:
            if error.errno != errno.EXDEV:
                raise
            shutil.rmtree(place)
    raise OSError(errno.EXDEV, os.strerror(errno.EXDEV), hub.path(path))


def _homes(hub: Hub, path: str) -> Iterator[str]:
    """Where a displaced file may be kept, best first. Only one on the file's own file system will do."""
    yield hub.local(DISPLACED)
    yield hub.records(DISPLACED)
    for directory in reversed(Path(path).parents):
        home = str(directory / f".{DISPLACED}")
        files.write_atomic(hub.path(home, ".gitignore"), "*\n")
        with DISPLACED_PLACES.at(hub).edit() as known:
            known.paths = sorted({*known.paths, home})
        yield hub.path(home)


def _swap_in(hub: Hub, place: str, path: str, current: bytes | None, wanted: bytes | None, mode: str) -> None:
    full, ours = hub.path(path), os.path.join(place, "file")
    os.makedirs(place)
    if wanted is not None:
        _write(ours, wanted, mode)
        os.makedirs(os.path.dirname(full), exist_ok=True)
    if current is not None:
        files.write_atomic(os.path.join(place, "expected"), current)
        our_inode = None if wanted is None else os.lstat(ours).st_ino
        DISPLACED_FILE.at_path(os.path.join(place, "about")).write(DisplacedFile(path, our_inode))
    try:
        if current is None:
            os.link(ours, full, follow_symlinks=False)
            os.unlink(ours)
            os.rmdir(place)
        elif wanted is None:
            os.rename(full, ours)
            with contextlib.suppress(OSError):
                os.removedirs(os.path.dirname(full))
        else:
            swap(ours, full)
    except (FileExistsError, FileNotFoundError):
        raise _Raced from None


def _write(path: str, content: bytes, mode: str) -> None:
    if mode == objects.LINK:
        os.symlink(content, path)
    else:
        files.write_atomic(path, content, 0o777 if mode == objects.EXECUTABLE else 0o666)


def _read(path: str) -> bytes | None:
    try:
        return os.readlink(os.fsencode(path)) if os.path.islink(path) else Path(path).read_bytes()
    except FileNotFoundError:
        return None


def _mode(path: str) -> str:
    try:
        bits = os.lstat(path).st_mode
    except FileNotFoundError:
        return objects.PLAIN
    return (
        objects.LINK if stat.S_ISLNK(bits) else objects.EXECUTABLE if bits & stat.S_IXUSR else objects.PLAIN
    )
