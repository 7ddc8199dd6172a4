"""Gemini CLI's chat file. A message is written again, whole, each time it changes."""

import glob
import os
import re
from collections.abc import Iterator

from hub_checks.adapters.hosts.records import Answer, Fields, Line, Reader

WINDOW, GEMMA_WINDOW = 1_048_576, 256_000
LIMIT = re.compile(r"quota|rate.?limit|resource.exhausted|exhausted your capacity|\b429\b", re.IGNORECASE)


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

    def is_rate_limited(self, latest: Iterator[Line]) -> bool:
        last = next((line for line in latest if line.text("type") in ("user", "gemini", "error")), None)
        return last is not None and last.text("type") == "error" and bool(LIMIT.search(last.text("content")))

    def subagent_files(self, transcript: str, session_id: str, since: float) -> list[str]:
        return glob.glob(f"{glob.escape(os.path.join(os.path.dirname(transcript), session_id))}/*.jsonl")


READER = Gemini()
