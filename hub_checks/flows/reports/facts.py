"""The memories that may be passed on: current, about the work, and never both sides of a contradiction."""

import re
from collections.abc import Iterator

from hub_checks.base.text import clip
from hub_checks.model.notes import internal, memory, memory_doubts
from hub_checks.model.notes.memory import Memory

from . import excerpt, writing
from .screen import INTERNAL, Screen

PERSONAL_HEADING = re.compile(r"(?i)\W*(?:user|feedback|preferences|about (?:me|the (?:user|owner)))\b")


class Facts:
    def __init__(self, screen: Screen, scopes: list[str | None]) -> None:
        self.screen, hub = screen, screen.viewer.hub
        self._memories = {scope: memory.read_memories(screen.viewer, scope) for scope in scopes}
        # Why each is held back, by its key.
        self._contradicted: dict[str, str] = {}
        for scope, own in self._memories.items():
            shared = self._memories[None] if scope else []
            for pair in memory_doubts.pairs(hub, scope, [*own, *shared], is_hurried=False):
                if pair.is_contradiction:
                    self._contradicted[pair.older.key] = f"contradicted by {pair.newer.shown_path}"
                    # Of two that are as old, nothing says which holds.
                    if pair.newer.written == pair.older.written and pair.newer.path != pair.older.path:
                        self._contradicted[pair.newer.key] = f"contradicted by {pair.older.shown_path}"

    def of(self, scope: str | None) -> Iterator[str]:
        screen, memories = self.screen, self._memories[scope]
        doubts = memory_doubts.doubts(screen.viewer.hub, scope, memories, is_hurried=False)
        for fact in memories:
            if fact.problem:
                screen.problems.append(fact.problem)
            elif text := self._text(fact):
                reason = self._contradicted.get(fact.key)
                if not (reason and screen.holds(text, fact.shown_path, reason, fact.description)):
                    doubt = doubts.get(fact.path) and screen.passed(doubts[fact.path], fact.shown_path)
                    yield (
                        f"{text}\n\nRecheck: {doubt or 'its code has changed'}."
                        if fact.path in doubts
                        else text
                    )

    def _text(self, fact: Memory) -> str:
        if not fact.path.endswith(f"/{memory.INDEX}"):
            return self.screen.kept(fact.path, fact.signature, lambda: self._whole(fact))
        # A line that was typed into the index. It may stand in a comment, or under a heading that hides it.
        text = self.screen.without_comments(fact.description, fact.shown_path).strip()
        shown = self.screen.kept(fact.path, fact.signature, lambda: self._index(fact.path))
        return writing.inert(text) if text in shown else ""

    def _index(self, path: str) -> str:
        def may_head(title: str) -> bool:
            return not PERSONAL_HEADING.match(title) and self.screen.shows(title, path)

        def may_show(text: str) -> bool:
            # A link stands for a memory, which is screened by itself.
            return ".md)" not in text and self.screen.shows(text, path)

        return "\n".join(
            block.text for block in excerpt.blocks(self.screen.read(path).body, may_show, may_head)
        )

    def _whole(self, fact: Memory) -> str:
        """A fact is shown or left out whole, since each part may depend on another."""
        screen, (fields, body, lead) = self.screen, self.screen.read(fact.path)
        if (body or lead) and internal.is_personal(fact.name, fields):
            screen.left_out.append((INTERNAL, fact.shown_path))
            return ""
        text = "\n\n".join(filter(None, ["" if lead in clip(body, None) else lead, body.strip()]))
        return writing.inert(_as_item(text)) if text and screen.shows(text, fact.shown_path) else ""


def _as_item(text: str) -> str:
    """The text with no heading or open fence, which would break up the list that it goes into."""
    if not re.search(r"(?m)^\s*(?:#|```|~~~|===|---)", text):
        return text
    return "\n\n".join(block.text for block in excerpt.blocks(text, bool, bool))
