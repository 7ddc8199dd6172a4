"""A page of text that keeps its most needed lines when it must fit a cap, and says what it left out."""

from __future__ import annotations

from hub_checks.base.text import clip, length, named

FOOTER_ROOM = 700
NAMED_PLACES = 6
NEVER = 99
# rank, position, heading, text, the text's limit, kind, place
Line = tuple[float, int, str, str, int | None, str, str]


class Page:
    def __init__(self, title: str) -> None:
        self.title = title
        self.lines: list[Line] = []

    def add(
        self, rank: float, heading: str, text: str, kind: str, place: str = "", limit: int | None = None
    ) -> None:
        """Lower ranks are kept first. `kind` and `place` name the line if it is left out."""
        self.lines.append((rank, len(self.lines), heading, text, limit, kind, place))

    def render(self, cap: int | None, show_all: str) -> str:
        """The page as text that fits `cap`. Without a cap, nothing is cut or left out."""
        room = (cap or float("inf")) - length(self.title) - length(show_all) - FOOTER_ROOM
        ranked, headings, kept = sorted(self.lines), set(), []
        for rank, position, heading, whole, limit, _, _ in ranked:
            text = clip(whole, limit if cap else None)
            room -= length(text) + 1 + (0 if heading in headings else length(heading) + 2)
            if room < 0 or (cap and rank >= NEVER):
                break
            headings.add(heading)
            kept.append((position, heading, text))
        output, current = [self.title], ""
        for _, heading, text in sorted(kept):
            output += filter(None, [f"\n{heading}" if heading != current else "", text])
            current = heading
        if dropped := ranked[len(kept) :]:
            output.append(f"\nLeft out: {clip(_summary(dropped), FOOTER_ROOM - 60)}. To see it: {show_all}")
        return "\n".join(output)


def _summary(dropped: list[Line]) -> str:
    places: dict[str, list[str]] = {}
    for _, _, _, _, _, kind, place in dropped:
        places.setdefault(kind, []).append(place)
    parts = []
    for kind, found in places.items():
        names = [clip(place, 40) for place in dict.fromkeys(found) if place]
        where = f" in {named(names, NAMED_PLACES)}" if names else ""
        parts.append(f"{kind} ({len(found)}{where})")
    return "; ".join(parts)
