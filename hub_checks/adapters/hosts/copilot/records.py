"""Copilot CLI's events.jsonl, which holds its subagents' events too."""

from collections.abc import Iterator

from hub_checks.adapters.hosts import records
from hub_checks.adapters.hosts.records import Answer, Failure, Fields, Line, Reader

COMPACTED = "session.compaction_complete"
# Where each kind of event keeps its counts.
COUNTS = {"session.usage_record": "data.usage", COMPACTED: "data.compactionTokensUsed"}
TURN_EDGES = ("user.message", "assistant.message", "session.error", "abort")
CAUSES = {
    "rate_limit": records.LIMIT,
    "quota": records.LIMIT,
    "authentication": records.SIGNED_OUT,
    "context_limit": records.REFUSED,
    "abort": records.INTERRUPTED,
}


class Copilot(Reader):
    marker = b'"inputTokens"'

    def answer(self, line: Fields) -> Answer | None:
        if not (counts := COUNTS.get(line.text("type"))):
            return None
        cached = line.count(f"{counts}.cacheReadTokens")
        fresh = max(line.count(f"{counts}.inputTokens") - cached, 0)
        return Answer(
            line.text("id"),
            fresh,
            cached,
            line.count(f"{counts}.outputTokens"),
            line.text(f"{counts}.model"),
            line.count(f"{counts}.cacheWriteTokens"),
        )

    def context(self, latest: Iterator[Line]) -> tuple[int, int]:
        for line in _own(latest):
            if line.text("type") == COMPACTED and line.get("data.success"):
                return line.count("data.postCompactionTokens"), line.count("data.tokenLimit")
            if line.text("data.usage.interactionType") == "conversation-agent":
                used = line.count("data.usage.inputTokens", "data.usage.outputTokens")
                return used, line.count("data.usage.maxPromptTokens")
        return 0, 0

    def failure(self, latest: Iterator[Line]) -> Failure | None:
        last = next((line for line in _own(latest) if line.text("type") in TURN_EDGES), None)
        if last is None or last.text("type") not in ("session.error", "abort"):
            return None
        cause = CAUSES.get(last.text("data.errorType", "type")) or records.cause_of(
            last.count("data.statusCode")
        )
        return Failure(cause, last.text("data.message"), last.time())

    def is_subagents(self, line: Line) -> bool:
        return bool(line.get("agentId"))


def _own(lines: Iterator[Line]) -> Iterator[Line]:
    return (line for line in lines if not line.get("agentId"))


READER = Copilot()
