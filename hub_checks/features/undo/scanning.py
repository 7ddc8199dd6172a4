"""Bringing a store up to date with its work tree's files, and noting what has changed."""

import os
import stat
import time

from hub_checks.model import rebuildable

from . import places, sorting, staleness, versions
from .sorting import IGNORED, LARGE, PLAIN, REBUILT
from .store import Store
from .versions import MISSING, NEVER, NOT_YET

# A path, and its versions before and after.
Change = tuple[bytes, str, str]
# An entry's stamp, kind and version.
Entry = tuple[int, str, str]
NOTHING: Entry = (0, "", MISSING)
# The hub's runtime is in git and guarded, and .local is safe to delete.
SKIPPED_IN_HUB = (b".git", b".hub", b".local")
# Files that have not changed yet may fill this much of the cap, which leaves room for those that do.
SHARE_OF_OLD_FILES = 0.5


class Scan:
    """One look at the tree. Files that there is no time or room to save are left for a later one."""

    def __init__(self, store: Store, deadline: float, reads_until: float) -> None:
        self.store, self.db, self.deadline, self.reads_until = store, store.db, deadline, reads_until
        self.top = os.fsencode(store.top).rstrip(b"/") + b"/"
        self.sorter = sorting.Sorter(self.top, deadline)
        self.started = time.time_ns()
        self.changes: list[Change] = []
        self.has_read = self.is_behind = self.is_full = False
        self._wanted: set[bytes] = set()
        self._unread: list[tuple[os.stat_result, bytes, bytes, str | None]] = []

    def run(self, folders: list[bytes] | None = None) -> None:
        """Look at these folders, each with its final slash, or else at all. Raises TooSlow."""
        is_first = not self.store.one("SELECT 1 FROM folders")
        if folders is None:
            rows = self.db.execute("SELECT path, names, digest FROM folders").fetchall()
            folders = staleness.changed_folders(self.top, rows, self.deadline)
        for folder in folders:
            while folder not in self._wanted:
                self._wanted.add(folder)
                folder = folder[: folder.rfind(b"/", 0, -1) + 1]
        waiting = [(b"", False, is_first)] if self._wanted or is_first else []
        while waiting:
            if time.monotonic() > self.deadline:
                raise staleness.TooSlow
            waiting += self._visit(*waiting.pop())
        # The newest files are the likeliest to be in no commit.
        for unread in sorted(self._unread, key=lambda unread: -unread[0].st_mtime_ns):
            self._read(*unread)

    def _visit(self, folder: bytes, is_ignored: bool, is_new: bool) -> list[tuple[bytes, bool, bool]]:
        """Compare a folder's entries with the store's, and return the subfolders that need the same.

        With `is_new`, nothing is known of how they were, so they have not changed.
        """
        try:
            found = self._list(folder)
        except (FileNotFoundError, NotADirectoryError):
            found = {}
        except OSError:
            return []  # It stays as it was last seen.
        query = "SELECT name, stamp, kind, version FROM entries WHERE folder = ?"
        known: dict[bytes, Entry] = {row[0]: row[1:] for row in self.db.execute(query, (folder,))}
        is_settled = all(versions.is_settled(status, self.started) for status in found.values())
        digest = staleness.digest([status.st_ctime_ns for status in found.values()]) if is_settled else 0
        names = staleness.SEPARATOR.join(found or [b"."])
        self.db.execute("REPLACE INTO folders VALUES (?, ?, ?)", (folder, names, digest))
        found.pop(b".", None)
        for name in known.keys() - found.keys():
            self._forget_inside(folder + name, known[name])
            self.db.execute("DELETE FROM entries WHERE folder = ? AND name = ?", (folder, name))
            self._note(folder + name, known[name][2], MISSING)
        below = []
        for name, status in found.items():
            old, path = known.get(name, NOTHING), folder + name
            is_same = old[0] == self._stamp(status) != 0
            if not stat.S_ISDIR(status.st_mode):
                if not is_same or versions.content(old[2]).startswith(NOT_YET):
                    self._file(folder, name, status, old, is_ignored, is_new)
            elif not is_same or path + b"/" in self._wanted:
                kind = self._folder(folder, name, status, old, is_ignored, is_new)
                if kind in (PLAIN, IGNORED):
                    was_left_out = old[1] == LARGE or (old[1] == REBUILT and kind == IGNORED)
                    below.append((path + b"/", kind == IGNORED, is_new or was_left_out))
        return below

    def _list(self, folder: bytes) -> dict[bytes, os.stat_result]:
        path = self.top + folder
        skipped = SKIPPED_IN_HUB if not folder and self.store.top == self.store.hub.root else (b".git",)
        found = {b".": os.lstat(path + b".")}
        for name in os.listdir(path):
            # A submodule's .git is a small file, which says where its history is.
            is_wanted = name not in skipped or (folder and os.path.isfile(path + name))
            if is_wanted and (status := places.status(path + name)):
                found[name] = status
        return found

    def _folder(
        self, folder: bytes, name: bytes, status: os.stat_result, old: Entry, is_ignored: bool, is_new: bool
    ) -> str:
        path, was_folder = folder + name, versions.is_folder(old[2])
        kind = PLAIN if was_folder and old[1] == PLAIN else self.sorter.of_folder(path, is_ignored)
        version = {REBUILT: MISSING, LARGE: versions.of(status, NEVER)}.get(kind, versions.of(status))
        if kind in (REBUILT, LARGE):
            self._leave_out(path, old)
        self._put(folder, name, status, kind, version)
        # A folder that only moves into or out of the checkpoints has not changed.
        has_moved = was_folder and old[1] != kind and not {old[1], kind} <= {PLAIN, IGNORED}
        if not is_new and not has_moved:
            self._note(path, old[2], version)
        return kind

    def _file(
        self, folder: bytes, name: bytes, status: os.stat_result, old: Entry, is_ignored: bool, is_new: bool
    ) -> None:
        path = folder + name
        self._forget_inside(path, old)
        is_output = old[1] == REBUILT and name.endswith(rebuildable.FILE_ENDINGS)
        kind = REBUILT if is_output else self.sorter.of_file(path, status, is_ignored)
        if kind == PLAIN:
            self._unread.append((status, folder, name, None if is_new else old[2]))
            return
        version = MISSING if kind == REBUILT else versions.unsaved(status, NEVER)
        self._put(folder, name, status, kind, version)
        if not is_new:
            self._note(path, old[2], version)

    def _read(self, status: os.stat_result, folder: bytes, name: bytes, before: str | None) -> None:
        path, waiting = folder + name, versions.unsaved(status, NOT_YET)
        share = SHARE_OF_OLD_FILES if before in (None, waiting) else 1
        if self.has_read and time.monotonic() > self.reads_until:
            version, self.is_behind = waiting, True
        elif not self.store.has_room(status.st_size, share):
            version, self.is_full = waiting, True
        elif (data := content(self.top + path, status)) is None:
            version = versions.unsaved(status, NEVER)
        else:
            version = versions.of(status, self.store.save(data))
        self.has_read |= version != waiting
        self._put(folder, name, status, PLAIN, version)
        if before == waiting != version:
            self.db.execute("UPDATE changes SET after = ? WHERE after = ?", (version, waiting))
        elif before is not None:
            self._note(path, before, version)

    def _leave_out(self, path: bytes, old: Entry) -> None:
        """Forget a folder that has outgrown checkpoints, but note what the same call destroyed in it."""
        for inner, stamp, version in self._take_inside(path, old):
            status = places.status(self.top + inner)
            if status is None:
                self._note(inner, version, MISSING)
            elif versions.content(version) and (not stamp or stamp != self._stamp(status)):
                fits = status.st_size <= sorting.MOST_IGNORED_BYTES and self.store.has_room(status.st_size)
                data = content(self.top + inner, status) if fits else None
                saved = None if data is None else versions.of(status, self.store.save(data))
                self._note(inner, version, saved or versions.unsaved(status, NEVER))

    def _forget_inside(self, path: bytes, old: Entry) -> None:
        for inner, _, version in self._take_inside(path, old):
            self._note(inner, version, MISSING)

    def _take_inside(self, path: bytes, old: Entry) -> list[tuple[bytes, int, str]]:
        """Drop what the store has below a folder, and return each path with its stamp and version."""
        if not versions.is_folder(old[2]):
            return []
        span = (path + b"/", path + b"0")  # The next byte after the slash.
        inside = "FROM entries WHERE folder >= ? AND folder < ?"
        rows = self.db.execute(f"SELECT folder, name, stamp, version {inside}", span).fetchall()
        self.db.execute(f"DELETE {inside}", span)
        self.db.execute("DELETE FROM folders WHERE path >= ? AND path < ?", span)
        return [(folder + name, stamp, version) for folder, name, stamp, version in rows]

    def _stamp(self, status: os.stat_result) -> int:
        return versions.stamp(status, self.started)

    def _put(self, folder: bytes, name: bytes, status: os.stat_result, kind: str, version: str) -> None:
        row = (folder, name, self._stamp(status), kind, version)
        self.db.execute("REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", row)

    def _note(self, path: bytes, before: str, after: str) -> None:
        if before != after:
            self.changes.append((path, before, after))


def content(path: bytes, status: os.stat_result) -> bytes | None:
    try:
        if stat.S_ISLNK(status.st_mode):
            return os.readlink(path)
        # It may have become a link or a pipe meanwhile.
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            return file.read(status.st_size + 1)
    except OSError:
        return None
