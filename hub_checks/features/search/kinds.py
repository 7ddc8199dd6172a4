"""What kind of text a passage is, where it is not simply a note that someone wrote."""

from __future__ import annotations

import os

from hub_checks.base import files
from hub_checks.base.hub import Hub
from hub_checks.model.notes import journal_parser, memory

NOTE, STOCK, WRITE_UP, MONITOR, RETIRED = "", "stock", "write-up", "monitor", "retired"
# The template starts these off in each folder.
FORMS = ("STATE.md", "ACCESS.md", "MEMORY.md", "AGENTS.md")
BLANK = "{{"


class Kinds:
    def __init__(self, hub: Hub) -> None:
        self.hub = hub
        self._form_lines: tuple[str, ...] | None = None

    def of_note(self, path: str, text: str) -> str:
        if path in ("AGENTS.md", "README.md") or path.startswith("roles/"):
            return STOCK
        if memory.RETIRED in path.split("/"):
            return RETIRED
        return STOCK if path.endswith(FORMS) and self._is_unfilled(text, path.endswith("MEMORY.md")) else NOTE

    def _is_unfilled(self, text: str, is_list: bool) -> bool:
        """Whether part of a form holds only the template's lines, an empty table, or links to memories."""
        if self._form_lines is None:
            self._form_lines = _form_lines(self.hub)
        lines = [line for line in text.split("\n") if line.strip()]
        ruled = {at - above for at, line in enumerate(lines) if line.startswith("|--") for above in (0, 1)}
        return all(
            at in ruled or line.startswith(self._form_lines) or (is_list and line.startswith("- ["))
            for at, line in enumerate(lines)
        )


def of_entry(text: str) -> str:
    """The kind of a journal entry, from its text."""
    if journal_parser.is_write_up(text):
        return WRITE_UP
    return MONITOR if monitor_of(text) else NOTE


def monitor_of(text: str) -> str:
    """The name of the monitor that wrote a journal entry; empty for any other entry."""
    first, name, news = [*text.split(" ", 2), "", ""][:3]
    is_news = name.endswith(":") or news.startswith(("recovered:", "is snoozed", "is no longer", "is gone"))
    return name.removesuffix(":") if first == "monitor" and is_news else ""


def _form_lines(hub: Hub) -> tuple[str, ...]:
    """How each line of a folder's templates starts, up to its first blank."""
    starts = set()
    for directory, _, names in os.walk(hub.path(".hub", "folder")):
        for name in names:
            try:
                lines = files.read_text(os.path.join(directory, name)).split("\n")
            except (OSError, files.Unreadable):
                continue
            starts |= {line.partition(BLANK)[0] for line in lines}
    return tuple(start for start in starts if len(start) >= len("Updated: "))
