"""Claude Code's sessions: projects/FOLDER/ID.jsonl, with its subagents' files under projects/FOLDER/ID/."""

import glob
import itertools
import os
from collections.abc import Iterator

import msgspec

from hub_checks.adapters.hosts import json_lines
from hub_checks.adapters.hosts.history import History, Wanted, files_in
from hub_checks.adapters.hosts.steps import PastSession, Skipped, Step

from .records import READER
from .transcript import Transcript

# Titles and snapshots may come before the first record that has a directory.
MOST_BEFORE_START = 1000
# Before version 2.1, a subagent's file lay beside its session's.
OLD_SUBAGENT = "agent-"


class Start(msgspec.Struct, rename="camel"):
    cwd: str = ""
    session_id: str = ""


START = msgspec.json.Decoder(Start)


class Claude(History):
    host = "claude"

    def find(self, folder: str, is_wanted: Wanted) -> Iterator[PastSession]:
        for project in sorted(glob.glob(f"{glob.escape(folder)}/projects/*")):
            beside = None
            for path in files_in(project, "*.jsonl"):
                if os.path.basename(path).startswith(OLD_SUBAGENT):
                    continue
                if (directory := _start(path).cwd) and is_wanted(directory):
                    beside = _old_subagents(project) if beside is None else beside
                    yield self._session(path, directory, beside)

    def at(self, transcript: str) -> PastSession | None:
        directory = _start(transcript).cwd
        return (
            self._session(transcript, directory, _old_subagents(os.path.dirname(transcript)))
            if directory
            else None
        )

    def steps(self, session: PastSession, skipped: Skipped) -> Iterator[Step]:
        for index, path in enumerate(session.files):
            yield from Transcript(session.directory, index > 0, skipped).read(path)

    def _session(self, path: str, directory: str, beside: dict[str, list[str]]) -> PastSession:
        # The records of a fork may still carry the id of the session that they were copied from.
        session_id = os.path.basename(path).removesuffix(".jsonl")
        subagents = READER.subagent_files(path, session_id, 0) + beside.get(session_id, [])
        return self.in_files(session_id, directory, [path, *sorted(subagents)])


def _start(path: str) -> Start:
    first = itertools.islice(json_lines.records(path, START, Skipped()), MOST_BEFORE_START)
    return next((record for record in first if record.cwd), Start())


def _old_subagents(project: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in files_in(project, f"{OLD_SUBAGENT}*.jsonl"):
        found.setdefault(_start(path).session_id, []).append(path)
    return found


HISTORY = Claude()
