"""Gemini CLI's sessions: tmp/PROJECT/chats/session-*.jsonl, with its subagents' files in chats/ID/."""

import contextlib
import glob
import hashlib
import os
import re
from collections.abc import Iterator

from hub_checks.adapters.hosts.history import History, Wanted, directory_among_paths, files_in
from hub_checks.adapters.hosts.steps import PastSession, Skipped, Step

from .records import READER
from .transcript import Transcript

# The first field of both the file of lines and the older file of one object.
SESSION_ID = re.compile(r'"sessionId":\s*"([\w-]+)"')


class Gemini(History):
    host = "gemini"
    tells_tasks = False

    def find(self, folder: str, is_wanted: Wanted) -> Iterator[PastSession]:
        # It copies a project from its old folder, named by a digest, to a new one. So those come last.
        for project in sorted(glob.glob(f"{glob.escape(folder)}/tmp/*"), key=lambda path: (len(path), path)):
            if (directory := _directory(project)) and is_wanted(directory):
                yield from self._sessions(project, directory)

    def at(self, transcript: str) -> PastSession | None:
        project = os.path.dirname(os.path.dirname(transcript))
        sessions = self._sessions(project, _directory(project))
        return next((session for session in sessions if transcript in session.files), None)

    def steps(self, session: PastSession, skipped: Skipped) -> Iterator[Step]:
        transcript = Transcript(session.directory, skipped)
        for path in session.files:
            yield from transcript.read(path)

    def _sessions(self, project: str, directory: str) -> Iterator[PastSession]:
        files: dict[str, list[str]] = {}
        for path in _chats(project):
            if found := SESSION_ID.search(_start(path)):
                files.setdefault(found[1], []).append(path)
        for session_id, own in files.items():
            yield self.in_files(
                session_id, directory, own + sorted(READER.subagent_files(own[0], session_id, 0))
            )


def _chats(project: str) -> list[str]:
    return [path for path in files_in(project, "chats/session-*") if path.endswith((".json", ".jsonl"))]


def _directory(project: str) -> str:
    name = os.path.basename(project)
    return _start(f"{project}/.project_root").strip() or directory_among_paths(
        _chats(project), lambda path: hashlib.sha256(path.encode()).hexdigest() == name
    )


def _start(path: str) -> str:
    with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
        return file.read(4096)
    return ""


HISTORY = Gemini()
