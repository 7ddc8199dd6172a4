"""Find the rules' literal anchors in a text, whatever their case.

One search per anchor is fastest for a note or two. In bulk, RE2 repays its import: it tells in one pass
which anchors each block holds. The positions are the same either way.
"""

from __future__ import annotations

from hub_checks.base.quick_functools import lru_cache

from .hits import positions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

BULK = 500_000  # Bytes seen by this process.
_BLOCK = 2048
_LONGEST_ANCHOR = 32
_seen = 0


class Anchors:
    """Where the anchors are in one text. `known` lists every anchor that will be asked for."""

    def __init__(self, text: bytes, known: tuple[bytes, ...]) -> None:
        global _seen
        _seen += len(text)
        self.lowered = text.lower()
        self._blocks: dict[bytes, list[int]] | None = None
        if _seen > BULK and (match := _matcher(known)):
            self._blocks = {}
            for block in range(0, len(text), _BLOCK):
                for number in match(self.lowered[block : block + _BLOCK + _LONGEST_ANCHOR]) or ():
                    self._blocks.setdefault(known[number], []).append(block)

    def has_any(self, anchors: tuple[bytes, ...]) -> bool:
        if self._blocks is None:
            return any(at >= 0 for at in map(self.lowered.find, anchors))
        return not self._blocks.keys().isdisjoint(anchors)

    def positions(self, *anchors: bytes) -> list[int]:
        if self._blocks is None:
            return positions(self.lowered, *anchors)
        found: list[int] = []
        for anchor in filter(self._blocks.__contains__, anchors):
            for block in self._blocks[anchor]:
                end = block + _BLOCK + len(anchor) - 1
                at = self.lowered.find(anchor, block, end)
                while at >= 0:
                    found.append(at)
                    at = self.lowered.find(anchor, at + len(anchor), end)
        return sorted(found)


@lru_cache(maxsize=None)
def _matcher(known: tuple[bytes, ...]) -> Callable[[bytes], list[int] | None] | None:
    from importlib import import_module

    try:
        re2 = import_module("re2")
    except ImportError:
        return None
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.literal = True
    literals = re2.Set.SearchSet(options)
    for anchor in known:
        literals.Add(anchor)
    literals.Compile()
    match: Callable[[bytes], list[int] | None] = literals.Match
    return match
