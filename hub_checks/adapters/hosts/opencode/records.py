"""The counts that plugin.js writes, one line an answer. opencode keeps its own in a database."""

from collections.abc import Iterator

from hub_checks.adapters.hosts.records import Answer, Line, Reader


class Opencode(Reader):
    marker = b'"tokens"'

    def answer(self, line: Line) -> Answer | None:
        if not line.text("id"):
            return None
        return Answer(
            line.text("id"),
            line.count("tokens.input", "tokens.cache.write"),
            line.count("tokens.cache.read"),
            line.count("tokens.output", "tokens.reasoning"),
        )

    def context(self, latest: Iterator[Line]) -> tuple[int, int]:
        for line in latest:
            if line.get("compacted"):
                break
            if not line.get("subagent") and (answer := self.answer(line)):
                return answer.input + answer.cached + answer.output, line.count("window")
        return 0, 0

    def is_rate_limited(self, latest: Iterator[Line]) -> bool:
        """Never known, since the file holds no errors."""
        return False


READER = Opencode()
