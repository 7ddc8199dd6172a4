"""Which folders a session is shown. This is filtering: only walls keep an agent from the files.

A folder is private if it holds the mark, or if `private` lists it in hub.yml or in a waiting change to it.
"""

from __future__ import annotations

import os

from hub_checks.base import config, environment, files, store
from hub_checks.base.errors import HubError
from hub_checks.base.hub import Hub
from hub_checks.base.records.hearsay import PRIVATE
from hub_checks.base.records.settings import WAITING_PRIVATE, WaitingPrivate

from . import folders

MARK = "PRIVATE.md"
MARK_TEXT = """# {folder} is private

Other folders' sessions are not shown it, on any clone and under any name.
To end that, delete this file and take the folder out of `private` in `hub.yml`.
"""


class Viewer:
    """A session in `folder`, or with None the main session at the hub root, which is shown everything."""

    def __init__(self, hub: Hub, folder: str | None) -> None:
        self.hub = hub
        self.folder = folder
        self._private: PrivateFolders | None = None

    @classmethod
    def of_caller(cls, hub: Hub) -> Viewer:
        """The session that runs this command."""
        return cls(hub, environment.session_folder())

    @classmethod
    def of_owner(cls, hub: Hub) -> Viewer:
        """The owner, who is shown everything. For bookkeeping, and for what no folder's session reads."""
        return cls(hub, None)

    @property
    def private(self) -> PrivateFolders:
        if self._private is None:
            self._private = PrivateFolders(self.hub)
        return self._private

    def is_limited(self) -> bool:
        return self.folder is not None and bool(self.private.names or self.private.doubt)

    def list_folders(self, inside: str = ".") -> list[str]:
        return list(filter(self.sees, folders.list_folders(self.hub, inside)))

    def hidden_folders(self, inside: str = ".") -> list[str]:
        return [folder for folder in folders.list_folders(self.hub, inside) if not self.sees(folder)]

    def require(self, folder: str | None) -> None:
        """Raise if the folder is not shown."""
        if not self.sees(folder):
            raise HubError(self.why_hidden(folder))

    def sees(self, folder: str | None) -> bool:
        if folder is None or folder in (folders.ROOT, self.folder) or not self.is_limited():
            return True
        # A journal entry of no present folder may be a private one's, from before it was renamed.
        places = (self.hub.path(folder), self.hub.path(folders.ARCHIVE, folder))
        return not self.private.doubt and any(map(os.path.isdir, places)) and not self.private.holds(folder)

    def why_hidden(self, folder: str | None) -> str:
        if self.private.doubt:
            return f"{folder} is not shown here, since {self.private.doubt}"
        return f"{folder} is private, and is not shown to a session of {self.folder}"


class PrivateFolders:
    """The `names` of the private folders. While there is a `doubt`, any other folder may be private too."""

    def __init__(self, hub: Hub) -> None:
        loaded = config.load(hub)
        listed = loaded.values.private if loaded.values else []
        waiting = _waiting_names(hub)
        # Other clones report their sessions, and which folders of those are private, ahead of any sync.
        reported = heard.names if (heard := PRIVATE.at(hub).read()) else []
        self.names = [*listed, *(waiting or []), *reported, *_marks(hub)]
        self.doubt = ""
        if loaded.error or loaded.values is None:
            self.doubt = "hub.yml cannot be read; run bin/doctor"
        elif waiting is None:
            self.doubt = "a change to hub.yml that cannot be read waits; run bin/sync --accept"
        elif listed and unknown_names(hub):
            self.doubt = "a private folder is not where hub.yml says; correct `private` there"

    def holds(self, folder: str) -> bool:
        return any(
            folders.is_called(folder, name)
            or folders.is_called(name, folder)
            or _is_archived_again(folder, name)
            for name in self.names
        )


def mark(hub: Hub, folder: str) -> bool:
    """Make a folder private wherever its notes go. Returns whether the mark is new."""
    path = hub.path(folder, MARK)
    if is_new := not os.path.lexists(path):
        files.write_atomic(path, MARK_TEXT.format(folder=folder))
    return is_new


def record_waiting(hub: Hub, names: list[str] | None) -> None:
    """Keep the names that a hub.yml which waits for the owner adds, or None if it cannot be read."""
    if names == []:
        WAITING_PRIVATE.at(hub).remove()
    else:
        WAITING_PRIVATE.at(hub).write(WaitingPrivate(names))


def unknown_names(hub: Hub) -> list[str]:
    """The entries of `private` that fit no folder, as after a typo or when one with no mark was renamed."""
    values = config.load(hub).values
    known = folders.list_folders(hub) + folders.list_folders(hub, inside=folders.ARCHIVE)
    unknown = [name for name in (values.private if values else []) if not _fits(name, known)]
    first_names = [_first_name(path) for path in _marks(hub).values()] if unknown else []
    return [name for name in unknown if not _fits(name, first_names)]


def _marks(hub: Hub) -> dict[str, str]:
    """The path of each marked folder's mark."""
    paths = (
        (f"{kind}/{name}", f"{directory}/{name}/{MARK}")
        for kind in folders.KINDS
        for directory in (f"{hub.root}/{kind}", f"{hub.root}/{folders.ARCHIVE}/{kind}")
        for name in files.list_names(directory)
    )
    return {folder: path for folder, path in paths if os.access(path, os.F_OK, follow_symlinks=False)}


def _first_name(mark_path: str) -> str:
    """What the folder was called when it was marked."""
    try:
        return files.read_text(mark_path).removeprefix("# ").partition(" ")[0]
    except (FileNotFoundError, files.Unreadable):
        return ""


def _fits(name: str, known: list[str]) -> bool:
    return any(folders.is_called(folder, name) for folder in known)


def _waiting_names(hub: Hub) -> list[str] | None:
    try:
        waiting = WAITING_PRIVATE.at(hub).load()
    except store.Unusable:
        return None
    return waiting.names if waiting else []


def _is_archived_again(folder: str, name: str) -> bool:
    """Whether `folder` is `name` with the number that it gets when it is archived a second time."""
    stem, _, number = folder.rpartition("-")
    return number.isdecimal() and folders.is_called(stem, name)
