"""The counts that plugin.js writes, one line an answer. opencode keeps its own in a database."""

from collections.abc import Iterator

from hub_checks.adapters.hosts import records
from hub_checks.adapters.hosts.records import Answer, Failure, Fields, Line, Reader

CAUSES = {
    "MessageAbortedError": records.INTERRUPTED,
    "ProviderAuthError": records.SIGNED_OUT,
    "ContextOverflowError": records.REFUSED,
}


class Opencode(Reader):
    marker = b'"tokens"'

    def answer(self, line: Fields) -> Answer | None:
        return answer_of(line.text("id"), line.text("model"), line) if line.text("id") else None

    def context(self, latest: Iterator[Line]) -> tuple[int, int]:
        for line in latest:
            if line.get("compacted"):
                break
            if not line.get("subagent") and (answer := self.answer(line)):
                return answer.tokens, line.count("window")
        return 0, 0

    def failure(self, latest: Iterator[Line]) -> Failure | None:
        last = next((line for line in latest if not line.get("subagent")), None)
        if last is None or not last.get("error"):
            return None
        cause = CAUSES.get(last.text("error.name")) or records.cause_of(last.count("error.status"))
        return Failure(cause, last.text("error.message"), last.time())

    def is_subagents(self, line: Line) -> bool:
        return bool(line.get("subagent"))


def answer_of(key: str, model: str, part: Fields) -> Answer:
    return Answer(
        key,
        part.count("tokens.input", "tokens.cache.write"),
        part.count("tokens.cache.read"),
        part.count("tokens.output", "tokens.reasoning"),
        model,
        part.count("tokens.cache.write"),
    )


READER = Opencode()
