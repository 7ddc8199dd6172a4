"""The briefing's five parts, and fitting them into its lines."""

import re

from hub_checks.base.errors import HubError
from hub_checks.base.text import clip

MAX_LINES = 25
LINE_CHARACTERS = 300
LIVE, BROKEN, WAITING, UPCOMING, TASKS = PARTS = ("Live", "Broken", "Waiting", "Upcoming", "Top tasks")
# A heading, and the lines under it.
Part = tuple[str, list[str]]
# Models decorate a heading, as in "## 2. BROKEN" or "**Waiting on you:** ...".
HEADING = re.compile(
    r"(?i)(?![-*•] (?!\*\*))[\W\d_]*(?:what(?:['’]s| is) )?(?:top (?:5 |five )?)?"
    r"(live|broken|waiting|upcoming|tasks)(?: (?:and|on|for|today|[&/(])[^:]{0,30}?)?"
    r"[\W_]{0,4}(?::| [–—-] |$)"
)
BY_LAST_WORD = {title.split()[-1].lower(): title for title in PARTS}
LEAST_PARTS = 3


def split(text: str) -> dict[str, Part]:
    """The parts that a text has, by title. A preamble is dropped."""
    parts: dict[str, Part] = {}
    lines: list[str] = []
    for line in map(str.strip, text.split("\n")):
        title = BY_LAST_WORD.get(match[1].lower()) if (match := HEADING.match(line)) else None
        if title and title not in parts:
            lines = []
            parts[title] = (line.lstrip("# "), lines)
        elif line.strip("-=`"):
            lines.append(line)
    return parts


def from_reply(reply: str, plain: list[Part]) -> list[Part]:
    """The briefing's parts, from the model's reply.

    A part that the model left out is taken from the plain briefing.
    """
    written = split(reply)
    if len(written) < LEAST_PARTS:
        raise HubError(f"its reply is no briefing: {clip(reply, 80)}")
    return [written.get(title, part) for title, part in zip(PARTS, plain, strict=True)]


def fit(title: str, parts: list[Part]) -> str:
    """The longest part gives way first, so that each of the five keeps its first lines."""
    room = MAX_LINES - 1 - len(parts)
    kept = [min(len(lines), room) for _, lines in parts]
    while sum(kept) > room:
        kept[kept.index(max(kept))] -= 1
    output = [title]
    for (heading, lines), count in zip(parts, kept, strict=True):
        shown = [clip(line, LINE_CHARACTERS) for line in (heading, *lines[:count])]
        if count < len(lines):
            shown[-1] += f" (and {len(lines) - count} more)"
        output += shown
    return "\n".join(output)
