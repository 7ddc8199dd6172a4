"""What is recalled, and the few lines that the agent is given."""

from __future__ import annotations

import zlib

from hub_checks.base.control_codes import harmless
from hub_checks.base.text import clip, length

MOST_ITEMS, MOST_CHARACTERS = 3, 900
SHORTEST_QUOTE = 60


class Item:
    """A masked text, with the place and the day that it is from."""

    def __init__(self, path: str, line: int, day: str, folder: str | None, text: str, name: str = "") -> None:
        self.path, self.line, self.day, self.folder, self.text = path, line, day, folder, text
        # What tells it from others. Its text, unless it has a better name, since lines move.
        self.name = name or text
        # The sentence that it is recalled for, and the word that a short quote must still hold.
        self.start, self.end, self.focus = 0, len(text), 0
        # What goes before the quote, and what goes beside the day.
        self.title, self.remark = "", ""
        # The headings above it and its file's name, whose words count as its own.
        self.heading = ""
        # Of a note: its id in the index, and its score there.
        self.passage, self.score = 0, 0.0
        self.strength, self.share, self.why = 0.0, 0.0, ""

    @property
    def key(self) -> str:
        return f"{zlib.crc32(self.name.encode(errors='replace')):08x}"

    def sentence(self) -> str:
        return self.text[self.start : self.end]

    def place(self) -> str:
        line = self.line + self.text.count("\n", 0, self.start)
        return f"{self.path}:{line}"

    def label(self) -> str:
        return clip(harmless(f"{self.place()} ({'; '.join(filter(None, [self.day, self.remark]))})"), None)

    def quote(self, room: int) -> str:
        """All of the text if it fits, or else its sentence and what follows."""
        title = f"{clip(self.title, room // 4)}: " if self.title else ""
        room, start = room - length(title), 0
        if length(clip(self.text, None)) > room:
            start = self.start if self.focus - self.start < room * 2 // 3 else self.focus - room // 3
            start = max(min(start, len(self.text) - room + 1), 0)
        if start and start != self.start:
            start = self.text.find(" ", start, self.focus) + 1 or start
        # On one line, so that no part of a note can pass for the hub's own words.
        text = harmless(title + ("…" if start else "") + self.text[start:])
        # Nor can it end its quotation, or the tag that a client puts around a hook's words.
        text = text.replace('"', "'").replace("</", "< /")
        return clip(text, room + length(title))


def fitted(title: str, items: list[Item]) -> list[tuple[Item, str]]:
    """The first items that fit under a title, each with its line. A short one leaves its room to the rest."""
    room, kept = MOST_CHARACTERS - length(title), list[Item]()
    for item in items:
        frame = length(_line(item, "")) + 1
        if len(kept) < MOST_ITEMS and room - frame >= SHORTEST_QUOTE * (len(kept) + 1):
            room -= frame
            kept.append(item)
    quotes = {}
    for number, item in enumerate(sorted(kept, key=lambda item: len(item.title) + len(item.text))):
        quotes[item] = item.quote(room // (len(kept) - number))
        room -= length(quotes[item])
    return [(item, _line(item, quotes[item])) for item in kept]


def _line(item: Item, quote: str) -> str:
    return f'- {item.label()}: "{quote}"'
