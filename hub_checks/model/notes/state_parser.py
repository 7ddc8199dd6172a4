"""From the text of a STATE.md to its sections and their items, and what a single line of one is."""

import time

from hub_checks.base.clock import DAY

from .state_layout import BULLET, Layout, date_after_label
from .state_titles import ALONE, read_title


def parse(text: str) -> tuple[dict[str, list[str]], float | None]:
    """The items of each section, and the start of the UTC day that the `Updated:` line names."""
    layout = Layout(text)
    sections: dict[str, list[str]] = {title: [] for title in layout.titles}
    for item in layout.items:
        if not item.is_placeholder:
            sections[item.section].append(item.text)
    return sections, _day(layout.updated)


def declared_day(line: str) -> float | None:
    """The day of an `Updated:` line; None for any other line."""
    return None if BULLET.match(line) else _day(date_after_label(line))


def heading_name(line: str) -> str | None:
    """The section that a line starts, by a name that does not depend on how it is typed."""
    if not line.startswith(("#", "**", "__")) and (not line.rstrip().endswith(":") or BULLET.match(line)):
        return None
    title = read_title(line)
    if title and title.form == ALONE:
        return title.section
    return line.strip("#*_: ").casefold() or None if line.startswith("#") else None


def is_top_item(text: str) -> bool:
    return not text[:1].isspace() and BULLET.match(text.partition("\n")[0]) is not None


def _day(text: str) -> float | None:
    """The start of the UTC day that a text names.

    Only year-first dates are read, since 01/02/2027 could be either; the file's own age stands in.
    """
    numbers = "".join(letter if "0" <= letter <= "9" else " " for letter in text[:40]).split()[:3]
    if len(numbers) < 3 or len(numbers[0]) != 4:
        return None
    year, month, day = map(int, numbers)
    if not (1970 <= year < 3000 and 1 <= month <= 12 and 1 <= day <= 31):
        return None
    # The calendar module would do this, at a tenth of a hook's time.
    noon = time.mktime((year, month, day, 12, 0, 0, 0, 0, -1))
    return (noon + time.localtime(noon).tm_gmtoff) // DAY * DAY
