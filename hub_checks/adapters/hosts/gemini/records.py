"""Gemini CLI's chat file. A message is written again, whole, each time it changes."""

import glob
import os
import re
from collections.abc import Iterator

from hub_checks.adapters.hosts import records
from hub_checks.adapters.hosts.records import Answer, Failure, Fields, Line, Reader

WINDOW, GEMMA_WINDOW = 1_048_576, 256_000
LIMIT = re.compile(r"quota|rate.?limit|resource.exhausted|exhausted your capacity|\b429\b", re.IGNORECASE)
STATUS = re.compile(r"(?:code|status)\W{1,5}([45]\d\d)\b", re.IGNORECASE)


class Gemini(Reader):
    marker = b'"tokens"'

    def answer(self, line: Fields) -> Answer | None:
        if line.text("type") != "gemini":
            return None
        cached = line.count("tokens.cached")
        return Answer(
            line.text("id"),
            max(line.count("tokens.input", "tokens.tool") - cached, 0),
            cached,
            line.count("tokens.output", "tokens.thoughts"),
            line.text("model"),
        )

    def context(self, latest: Iterator[Line]) -> tuple[int, int]:
        """How full the context is.

        Compression and rewinding drop messages, and leave no count of what remains.
        """
        dropped: list[object] = []
        for line in latest:
            if isinstance(ids := line.get("$patch.removeIds"), list):
                dropped += ids
            if line.get("$rewindTo") or line.get("$set.messages"):
                break
            if used := line.count("tokens.input", "tokens.output"):
                window = GEMMA_WINDOW if line.text("model").startswith("gemma-4") else WINDOW
                return (0, 0) if line.text("id") in dropped else (used, window)
        return 0, 0

    def failure(self, latest: Iterator[Line]) -> Failure | None:
        """Read the cause from the error's words, which are all that Gemini keeps of it."""
        last = next((line for line in latest if line.text("type") in ("user", "gemini", "error")), None)
        if last is None or last.text("type") != "error":
            return None
        status = STATUS.search(text := last.text("content"))
        cause = records.LIMIT if LIMIT.search(text) else records.cause_of(int(status[1]) if status else 0)
        return Failure(cause, text, last.time())

    def subagent_files(self, transcript: str, session_id: str, since: float) -> list[str]:
        return glob.glob(f"{glob.escape(os.path.join(os.path.dirname(transcript), session_id))}/*.jsonl")


READER = Gemini()
