"""Small charts as text, which read in any Markdown viewer, and as the HTML that the page draws for them."""

import re
from collections.abc import Callable, Mapping
from html import escape

from .writing import Markdown

FENCE, BAR, WIDTH = "chart", "█", 20
UP, DOWN, PARTLY, UNKNOWN = "█", "✕", "▒", "·"
KINDS = {UP: "up", DOWN: "down", PARTLY: "partly", UNKNOWN: "unknown"}
NAMES = {UP: "up", DOWN: "down at some time", PARTLY: "partly checked", UNKNOWN: "not checked"}
LEGEND = Markdown(", ".join(f"`{mark}` {name}" for mark, name in NAMES.items()) + ".")
ROW = re.compile(rf"(\S.*?) +[{BAR} ]*?(\d{{1,9}})(?::([0-5]\d))?")


def bars(title: str, amounts: Mapping[str, float], shown: Callable[[int], str] = str) -> Markdown:
    """A bar for each amount. One bar alone says nothing, and makes no chart."""
    most, width = max(amounts.values()), max(map(len, amounts))
    if len(amounts) < 2 or most <= 0:
        return Markdown()
    rows = (
        f"{name:<{width}}  {BAR * round(WIDTH * amount / most):<{WIDTH}} {shown(max(round(amount), 0))}"
        for name, amount in amounts.items()
    )
    return Markdown("\n".join([f"```{FENCE}", title, *rows, "```"]))


def draw_bars(text: str) -> str:
    """The figure for what `bars` wrote, by its numbers, which may be edited. Empty for other text."""
    title, *lines = text.strip().split("\n")
    rows = [row for line in lines if (row := ROW.fullmatch(line.strip()))]
    if not rows or len(rows) < len(lines):
        return ""
    amounts = [int(row[2]) + int(row[3] or 0) / 60 for row in rows]
    columns = (
        f"<div><b>{row[0][row.start(2) :] if amount else ''}</b>"
        f'<i style="height:{3 * amount / (max(amounts) or 1):.2f}rem"></i><span>{escape(row[1])}</span></div>'
        for row, amount in zip(rows, amounts, strict=True)
    )
    caption = f"<figcaption>{escape(title)}</figcaption>"
    return f'<figure>{caption}<div class="bars">{"".join(columns)}</div></figure>\n'


def draw_strip(text: str) -> str:
    """A row of cells for a code span of marks. Empty for other text."""
    if not text or text.strip("".join(KINDS)):
        return ""
    cells = "".join(f'<i class="{KINDS[mark]}"></i>' for mark in text)
    label = ", ".join(f"{text.count(mark)} of {len(text)} {NAMES[mark]}" for mark in KINDS if mark in text)
    return f'<span class="{"strip" if text[1:] else "key"}" role="img" aria-label="{label}">{cells}</span>'
