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
        # For each kind of line that is left out, how many in each place.
        self.left_out: dict[str, dict[str, int]] = {}
        # For a rank, how many lines `is_full` has looked at, and the room that they take up to that rank.
        self._used: dict[float, tuple[int, int]] = {}

    def add(
        self, rank: float, heading: str, text: str, kind: str, place: str = "", limit: int | None = None
    ) -> None:
        """Lower ranks are kept first. `kind` and `place` name the line if it is left out."""
        self.lines.append((rank, len(self.lines), heading, text, limit, kind, place))

    def is_full(self, cap: int, rank: float) -> bool:
        """Whether a line of this rank or a later one would be left out, if it were added now."""
        measured, used = self._used.get(rank, (0, 0))
        for its_rank, _, _, text, limit, _, _ in self.lines[measured:]:
            if its_rank <= rank and used <= cap:
                used += length(clip(text, limit))
        self._used[rank] = len(self.lines), used
        return used > cap

    def leave_out(self, kind: str, place: str, count: int) -> None:
        """Count lines that are not worth making, since they would never be kept."""
        if count:
            places = self.left_out.setdefault(kind, {})
            places[place] = places.get(place, 0) + count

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
        if summary := _summary(ranked[len(kept) :], self.left_out):
            output.append(f"\nLeft out: {clip(summary, FOOTER_ROOM - 60)}. To see it: {show_all}")
        return "\n".join(output)


def _summary(dropped: list[Line], left_out: dict[str, dict[str, int]]) -> str:
    places: dict[str, list[str]] = {}
    for _, _, _, _, _, kind, place in dropped:
        places.setdefault(kind, []).append(place)
    parts = []
    for kind in {**places, **left_out}:
        found, counted = places.get(kind, []), left_out.get(kind, {})
        names = [place for place in dict.fromkeys([*found, *counted]) if place]
        names[:NAMED_PLACES] = [clip(place, 40) for place in names[:NAMED_PLACES]]
        where = f" in {named(names, NAMED_PLACES)}" if names else ""
        parts.append(f"{kind} ({len(found) + sum(counted.values())}{where})")
    return "; ".join(parts)
