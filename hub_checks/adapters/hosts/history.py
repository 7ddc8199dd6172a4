"""The sessions that the hosts have on disk, and the steps of each."""

import contextlib
import functools
import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator

from hub_checks.adapters import hosts
from hub_checks.base.hub import Hub

from . import json_lines, long_lines
from .records import Answer, Fields
from .steps import PastSession, Skipped, Step

# Whether sessions that started in a directory are wanted.
Wanted = Callable[[str], bool]
ABSOLUTE_PATH = re.compile(r'(?:"|- )(/[^"\\\n]{1,1000})')
SEARCHED_FOR_PATHS = 256 * 1024


class History:
    """How one host keeps its sessions."""

    host: str
    # Whether its records tell a headless run's task from a person's prompt.
    tells_tasks = True

    def folders(self, hub: Hub) -> list[str]:
        """Where to look: the hub's own config folder, and those of sessions started without the hub."""
        host = hosts.named(self.host)
        wiring = host.wiring()
        places = (wiring.place(hub), os.path.expanduser(os.environ.get(host.place_variable, "")), "")
        return [wiring.folder(place) for place in places]

    def find(self, folder: str, is_wanted: Wanted) -> Iterator[PastSession]:
        raise NotImplementedError

    def at(self, transcript: str) -> PastSession | None:
        """The session in that file, where one can be opened without a search."""
        return None

    def every(self, hub: Hub, is_wanted: Wanted) -> Iterator[PastSession]:
        seen = set()
        for folder in dict.fromkeys(map(os.path.realpath, self.folders(hub))):
            for session in self.find(folder, is_wanted):
                if session.id not in seen:
                    seen.add(session.id)
                    yield session

    def steps(self, session: PastSession, skipped: Skipped) -> Iterator[Step]:
        raise NotImplementedError

    def answers(self, session: PastSession) -> Iterator[tuple[Answer, float]]:
        """The token counts of a session and its subagents, each with its time. May raise OSError."""
        if reader := hosts.named(self.host).reader():
            for path in session.files:
                for line in marked_lines(path, reader.marker):
                    if answer := reader.answer(line):
                        yield answer, line.time()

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
            yield from history.every(hub, is_wanted)


def locate(hub: Hub, host: str, session_id: str, transcript: str) -> PastSession | None:
    """One session, from the id and the transcript's path that its hooks gave. The path may be empty."""
    if not (history := hosts.named(host).history()):
        return None
    searched = (session for session in history.every(hub, bool) if session.id == session_id)
    return (history.at(transcript) if os.path.isfile(transcript) else None) or next(searched, None)


def steps(session: PastSession, skipped: Skipped | None = None) -> Iterator[Step]:
    """The session's own steps in order, then each subagent's. What cannot be read is added to `skipped`."""
    history = hosts.named(session.host).history()
    return history.steps(session, Skipped() if skipped is None else skipped) if history else iter(())


def marked_lines(path: str, *markers: bytes) -> Iterator[Fields]:
    """The lines of a file that hold any of the markers. Raises OSError and `long_lines.TooLarge`."""
    with open(path, "rb", buffering=64 * 1024) as file:
        while raw := long_lines.read_line(file, markers[0]):
            if any(map(raw.__contains__, markers)):
                yield json_lines.fields(raw, Skipped())


def files_in(folder: str, pattern: str) -> list[str]:
    """The files that match. A pipe is left out, since reading it would never end."""
    return sorted(filter(os.path.isfile, glob.glob(f"{glob.escape(folder)}/{pattern}", recursive=True)))


def directory_among_paths(files: list[str], is_it: Callable[[str], bool]) -> str:
    """The directory of sessions whose host keeps only a digest of it, from the paths that they mention."""
    tried = set()
    for path in files:
        with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
            for directory in ABSOLUTE_PATH.findall(file.read(SEARCHED_FOR_PATHS)):
                while directory not in tried:
                    if is_it(directory):
                        return str(directory)
                    tried.add(directory)
                    directory = os.path.dirname(directory)
    return ""
