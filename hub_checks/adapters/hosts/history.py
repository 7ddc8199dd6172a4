"""The sessions that the hosts have on disk, and the steps of each."""

import contextlib
import functools
import os
from collections.abc import Callable, Iterable, Iterator

from hub_checks.adapters import hosts
from hub_checks.base.hub import Hub

from .steps import PastSession, Skipped, Step

# Whether sessions that started in a directory are wanted.
Wanted = Callable[[str], bool]


class History:
    """How one host keeps its sessions."""

    host: str

    def folders(self, hub: Hub) -> list[str]:
        """Where to look: the hub's own config folder, and those of sessions started without the hub."""
        host = hosts.named(self.host)
        wiring = host.wiring()
        places = (wiring.place(hub), os.path.expanduser(os.environ.get(host.place_variable, "")), "")
        return [wiring.folder(place) for place in places]

    def find(self, folder: str, is_wanted: Wanted) -> Iterator[PastSession]:
        raise NotImplementedError

    def locate(self, hub: Hub, session_id: str, transcript: str) -> PastSession | None:
        """The session that a hook told of."""
        raise NotImplementedError

    def steps(self, session: PastSession, skipped: Skipped) -> Iterator[Step]:
        raise NotImplementedError

    def in_files(self, session_id: str, directory: str, files: Iterable[str]) -> PastSession:
        """A session whose signature is the size and age of its files."""
        paths, size, latest = tuple(files), 0, 0
        for path in paths:
            with contextlib.suppress(OSError):
                status = os.stat(path)
                size, latest = size + status.st_size, max(latest, status.st_mtime_ns)
        return PastSession(self.host, session_id, directory, paths, f"{len(paths)} {size} {latest}")


def past_sessions(hub: Hub, is_wanted: Wanted) -> Iterator[PastSession]:
    """Every host's sessions that started in a wanted directory. Each directory is asked about once."""
    is_wanted = functools.cache(is_wanted)
    for host in hosts.every():
        if history := host.history():
            seen = set()
            for folder in dict.fromkeys(map(os.path.realpath, history.folders(hub))):
                for session in history.find(folder, is_wanted):
                    if session.id not in seen:
                        seen.add(session.id)
                        yield session


def locate(hub: Hub, host: str, session_id: str, transcript: str) -> PastSession | None:
    """One session, from the id and the transcript's path that its hooks gave. The path may be empty."""
    history = hosts.named(host).history()
    return history.locate(hub, session_id, transcript) if history else None


def steps(session: PastSession, skipped: Skipped | None = None) -> Iterator[Step]:
    """The session's own steps in order, then each subagent's. What cannot be read is added to `skipped`."""
    history = hosts.named(session.host).history()
    return history.steps(session, Skipped() if skipped is None else skipped) if history else iter(())
