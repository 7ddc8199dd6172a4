"""Codex's sessions: a rollout file for each thread, under sessions/ or archived_sessions/."""

from collections.abc import Iterator

import msgspec

from hub_checks.adapters.hosts import json_lines
from hub_checks.adapters.hosts.history import History, Wanted, files_in, marked_lines
from hub_checks.adapters.hosts.records import Answer, Fields
from hub_checks.adapters.hosts.steps import PastSession, Skipped, Step

from .records import READER, answer_of
from .transcript import Transcript

DEEPEST_SUBAGENT = 20


class Thread(msgspec.Struct):
    id: str = ""
    timestamp: str = ""
    cwd: str = ""
    source: object = None

    @property
    def is_subagent(self) -> bool:
        return isinstance(self.source, dict) and "subagent" in self.source

    @property
    def parent(self) -> str:
        """Empty for Codex's own helpers, such as the one that judges approvals."""
        return Fields(self.source).text("subagent.thread_spawn.parent_thread_id")


class Start(msgspec.Struct):
    payload: Thread = msgspec.field(default_factory=Thread)


START = msgspec.json.Decoder(Start)


class Codex(History):
    host = "codex"

    def find(self, folder: str, is_wanted: Wanted) -> Iterator[PastSession]:
        paths = files_in(folder, "sessions/**/*.jsonl") + files_in(folder, "archived_sessions/**/*.jsonl")
        threads = {path: _thread(path) for path in paths}
        parents = {thread.id: thread.parent for thread in threads.values() if thread.parent}
        files: dict[str, list[str]] = {}
        for path, thread in threads.items():
            if thread.parent or not thread.is_subagent:
                files.setdefault(_root(thread.id, parents), []).append(path)
        for path, thread in threads.items():
            if thread.cwd and not thread.is_subagent and is_wanted(thread.cwd):
                others = [other for other in files[thread.id] if other != path]
                yield self.in_files(thread.id, thread.cwd, [path, *others])

    def at(self, transcript: str) -> PastSession | None:
        thread = _thread(transcript)
        started = Fields({"timestamp": thread.timestamp}).time()
        if not (thread.cwd and started):
            return None
        others = [
            path for path in READER.subagent_files(transcript, thread.id, started) if _thread(path).parent
        ]
        return self.in_files(thread.id, thread.cwd, [transcript, *sorted(others)])

    def steps(self, session: PastSession, skipped: Skipped) -> Iterator[Step]:
        for path in session.files:
            yield from Transcript(session.directory, _thread(path).is_subagent, skipped).read(path)

    def answers(self, session: PastSession) -> Iterator[tuple[Answer, float]]:
        for path in session.files:
            found, older, model = [], [], ""
            for line in marked_lines(path, READER.marker, b'"token_count"', b'"turn_context"'):
                if answer := READER.answer(line):
                    found.append((answer._replace(model=answer.model or model), line.time()))
                elif line.text("type") == "turn_context":
                    model = line.text("payload.model")
                elif not found and line.text("payload.type") == "token_count":
                    older.append((_older_answer(line, model), line.time()))
            yield from older + found


def _older_answer(line: Fields, model: str) -> Answer:
    """An answer from before Codex gave each an id. It repeats this event, and copies it into forks."""
    last, total = (Fields(line.get(f"payload.info.{name}_token_usage")) for name in ("last", "total"))
    names = ("input_tokens", "cached_input_tokens", "output_tokens")
    return answer_of(
        "-".join(str(usage.count(name)) for usage in (total, last) for name in names), model, last
    )


def _thread(path: str) -> Thread:
    return next(json_lines.records(path, START, Skipped()), Start()).payload


def _root(thread_id: str, parents: dict[str, str]) -> str:
    for _ in range(DEEPEST_SUBAGENT):
        thread_id = parents.get(thread_id, thread_id)
    return thread_id


HISTORY = Codex()
