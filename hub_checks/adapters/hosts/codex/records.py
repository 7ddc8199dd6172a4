"""Codex's rollout file: sessions/YEAR/MONTH/DAY/rollout-*.jsonl, one for each thread."""

import contextlib
import glob
import os
import re
import time
from collections.abc import Iterator

from hub_checks.adapters.hosts import records
from hub_checks.adapters.hosts.long_lines import read_line
from hub_checks.adapters.hosts.records import Answer, Failure, Fields, Line, Reader
from hub_checks.base.clock import DAY

TURN_EDGES = ("task_started", "task_complete", "turn_aborted")
STATUS = re.compile(r"\b[45]\d\d\b")
CAUSES = {
    "usage_limit": records.LIMIT,
    "rate_limit": records.LIMIT,
    "unauthorized": records.SIGNED_OUT,
    "context_window": records.REFUSED,
    "bad_request": records.REFUSED,
}


class Codex(Reader):
    marker = b'"token_usage_record"'

    def answer(self, line: Fields) -> Answer | None:
        if line.text("type") != "token_usage_record":
            return None
        key = f"{line.text('payload.response_id', 'timestamp')} {line.text('payload.turn_id')}"
        return answer_of(key, line.text("payload.model"), Fields(line.get("payload.usage")))

    def context(self, latest: Iterator[Line]) -> tuple[int, int]:
        # After compaction Codex writes one of these with its estimate of what is left.
        for line in latest:
            if line.text("payload.type") == "token_count" and line.get("payload.info"):
                used = line.count("payload.info.last_token_usage.total_tokens")
                return used, line.count("payload.info.model_context_window")
        return 0, 0

    def failure(self, latest: Iterator[Line]) -> Failure | None:
        if (last := _last_edge(latest)) is None:
            return None
        if last.text("payload.type") == "turn_aborted":
            return Failure(records.INTERRUPTED, "", last.time())
        if not last.get("payload.error"):
            return None
        # A name, or an object under its name.
        info = str(last.get("payload.error.codex_error_info"))
        status = STATUS.search(info)
        named = (cause for name, cause in CAUSES.items() if name in info)
        cause = next(named, records.cause_of(int(status[0]) if status else 0))
        return Failure(cause, last.text("payload.error.message"), last.time())

    def has_subagent_at_work(self, transcript: str, session_id: str, since: float) -> bool:
        paths = self.subagent_files(transcript, session_id, since)
        edges = (_last_edge(records.latest_lines(path)) for path in paths)
        return any(edge and edge.text("payload.type") == "task_started" for edge in edges)

    def subagent_files(self, transcript: str, session_id: str, since: float) -> list[str]:
        """List a session's subagents' files.

        Each is filed under the day it began, and starts with the session.
        """
        sessions, found = glob.escape(transcript.rsplit("/", 4)[0]), []
        for day in range(int(since) - DAY, int(time.time()) + 2 * DAY, DAY):
            for path in glob.glob(f"{sessions}/{time.strftime('%Y/%m/%d', time.gmtime(day))}/*.jsonl"):
                with contextlib.suppress(OSError):
                    if path != transcript and os.path.getmtime(path) >= since:
                        with open(path, "rb") as file:
                            if Line(read_line(file)).text("payload.session_id") == session_id:
                                found.append(path)
        return found


def answer_of(key: str, model: str, usage: Fields) -> Answer:
    cached = usage.count("cached_input_tokens")
    fresh = max(usage.count("input_tokens") - cached, 0)
    return Answer(
        key, fresh, cached, usage.count("output_tokens"), model, usage.count("cache_write_input_tokens")
    )


def _last_edge(latest: Iterator[Line]) -> Line | None:
    return next((line for line in latest if line.text("payload.type") in TURN_EDGES), None)


READER = Codex()
