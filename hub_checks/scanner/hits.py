"""What a rule reports, and the literal search that tells it where to look."""

from __future__ import annotations

# Where hits overlap, the lowest rank wins: it knows best where the value starts and ends.
RANK_KEY, RANK_VENDOR, RANK_PAYLOAD, RANK_SYNTAX, RANK_CONTEXT, RANK_GUESS = range(6)


class Hit:
    """A suspected secret. `value` differs from its span when the value was wrapped or encoded."""

    __slots__ = ("end", "rank", "rule", "start", "value")

    def __init__(self, rule: str, rank: int, start: int, end: int, value: bytes) -> None:
        self.rule = rule
        self.rank = rank
        self.start = start
        self.end = end
        self.value = value


def positions(text: bytes, *anchors: bytes) -> list[int]:
    """Where the anchors occur, in order. Several times faster than a regex, with nothing to compile."""
    found = []
    for anchor in anchors:
        at = text.find(anchor)
        while at >= 0:
            found.append(at)
            at = text.find(anchor, at + len(anchor))
    found.sort()
    return found


def line_end(text: bytes, at: int) -> int:
    end = text.find(b"\n", at)
    return len(text) if end < 0 else end


def line_before(text: bytes, at: int, reach: int) -> bytes:
    """The line up to `at`, cut to `reach` bytes so that one huge line costs no more than many short ones."""
    return text[max(0, at - reach) : at].rpartition(b"\n")[2]


def line_after(text: bytes, at: int, reach: int) -> bytes:
    return text[at : at + reach].partition(b"\n")[0]
