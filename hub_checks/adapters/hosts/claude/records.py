"""Claude Code's transcript. Each block of an answer has a line of its own, with the answer's counts."""

import glob
import re
from collections.abc import Iterator

from hub_checks.adapters.hosts import records
from hub_checks.adapters.hosts.records import Answer, Failure, Fields, Line, Reader, latest_lines

SHORT_WINDOW, LONG_WINDOW = 200_000, 1_000_000
# The transcript does not state the window. From these versions on, the long one is the default.
LONG_FROM = {"opus": (4, 7)}
OTHERS_LONG_FROM = (5, 0)
INTERRUPTED = "[Request interrupted by user"
CAUSES = {
    "rate_limit": records.LIMIT,
    "billing_error": records.LIMIT,
    "authentication_failed": records.SIGNED_OUT,
    "invalid_request": records.REFUSED,
}
MODEL = re.compile(r"claude-(?:([a-z]+)-)?(\d{1,2})(?:-(\d{1,2}))?(?!\d)")


class Claude(Reader):
    marker = b'"usage"'

    def answer(self, line: Fields) -> Answer | None:
        if line.text("type") != "assistant":
            return None
        request = line.text("requestId", "requestRef")
        # A gateway may leave out either id.
        name = line.text("message.id") or request or line.text("uuid", "timestamp")
        usage = Fields(line.get("message.usage"))
        return Answer(
            f"{name} {request}",
            usage.count("input_tokens", "cache_creation_input_tokens"),
            usage.count("cache_read_input_tokens"),
            usage.count("output_tokens"),
            line.text("message.model"),
            usage.count("cache_creation_input_tokens"),
            usage.count("cache_creation.ephemeral_1h_input_tokens"),
            usage.count("server_tool_use.web_search_requests"),
            usage.text("speed") == "fast",
        )

    def context(self, latest: Iterator[Line]) -> tuple[int, int]:
        compacted = None
        for line in _own(latest):
            if compacted is None and line.text("subtype") == "compact_boundary":
                compacted = line.count("compactMetadata.postTokens")
            # An error is written as an answer of no tokens.
            elif (answer := self.answer(line)) and (used := answer.tokens):
                model = f"{line.text('requestedModel')} {line.text('message.model')}"
                return used if compacted is None else compacted, _window(model, used)
        return 0, 0

    def failure(self, latest: Iterator[Line]) -> Failure | None:
        last = _last_said(_own(latest))
        if last is None or not (last.get("isApiErrorMessage") or last.text("error")):
            return None
        cause = CAUSES.get(last.text("error")) or records.cause_of(last.count("apiErrorStatus"))
        return Failure(
            cause, " ".join(block.text("text") for block in last.items("message.content")), last.time()
        )

    def has_subagent_at_work(self, transcript: str, session_id: str, since: float) -> bool:
        for path in self.subagent_files(transcript, session_id, since):
            last = _last_said(latest_lines(path)) if records.has_changed_since(path, since) else None
            if last and last.time() >= since and not _ends_turn(last):
                return True
        return False

    def interrupted_at(self, transcript: str, since: float) -> float:
        found = 0.0
        for line in (line for line in latest_lines(transcript) if line.text("type") == "user"):
            if line.time() < since:
                break
            if any(block.text("text").startswith(INTERRUPTED) for block in line.items("message.content")):
                found = line.time()
        return found

    def subagent_files(self, transcript: str, session_id: str, since: float) -> list[str]:
        folder = glob.escape(transcript.removesuffix(".jsonl"))
        return glob.glob(f"{folder}/subagents/**/*.jsonl", recursive=True)


def _last_said(latest: Iterator[Line]) -> Line | None:
    return next((line for line in latest if line.text("type") in ("user", "assistant")), None)


def _ends_turn(line: Line) -> bool:
    """Whether it is an answer that calls no tool, or an interruption."""
    blocks = line.items("message.content")
    if line.text("type") == "user":
        return any(block.text("text").startswith(INTERRUPTED) for block in blocks)
    return all(block.text("type") == "text" for block in blocks)


def _own(lines: Iterator[Line]) -> Iterator[Line]:
    return (line for line in lines if not line.get("isSidechain"))


def _window(model: str, used: int) -> int:
    if "[1m]" in model.lower() or used > SHORT_WINDOW:
        return LONG_WINDOW
    if not (found := MODEL.search(model)):
        return 0
    version = int(found[2]), int(found[3] or 0)
    return LONG_WINDOW if version >= LONG_FROM.get(found[1], OTHERS_LONG_FROM) else SHORT_WINDOW


READER = Claude()
