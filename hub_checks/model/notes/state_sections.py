"""What a STATE.md holds: its sections, and their items."""

FILE = "STATE.md"
BROKEN, LIVE, STAGED, OPEN = "Broken", "Live", "Staged", "Open"
WAITING, NEXT = "Waiting on", "Next session starts with"
SECTIONS = (BROKEN, LIVE, STAGED, OPEN, WAITING, NEXT)
# Starts an item that was drafted from a repo, and that nobody has confirmed.
DRAFT = "(draft)"
# What stands under no heading.
UNTITLED = "Notes"
# A section whose title starts with one of these words is about the past, or for looking things up.
BACKGROUND = (
    "done", "completed", "finished", "fixed", "resolved", "closed", "shipped", "archive", "history",
    "changelog", "decision", "background", "context", "link", "reference", "contact", "see also",
)  # fmt: skip


class State:
    """One folder's STATE.md. With a `problem`, it could not be read and has no sections."""

    def __init__(self, folder: str, sections: dict[str, list[str]] | None = None) -> None:
        self.folder, self.sections = folder, sections or {}
        self.problem: str | None = None
        # When its content changed, the day that it names, and which of the two is believed.
        self.changed, self.updated = 0.0, 0.0
        self.declared: float | None = None
        # Enough to tell later which lines are new, without keeping their text.
        self.signature, self.line_hashes = 0, ""

    def items(self, section: str) -> list[str]:
        return self.sections.get(section, [])

    def titles(self) -> list[str]:
        """The titles of its sections, the usual ones first."""
        usual = [title for title in SECTIONS if title in self.sections]
        return usual + [title for title in self.sections if title not in SECTIONS]

    def unranked(self) -> list[str]:
        """The titles of the sections whose items may be anything, even what is broken."""
        return [
            title
            for title, items in self.sections.items()
            if items and title not in SECTIONS and not title.lower().startswith(BACKGROUND)
        ]

    def lines(self) -> list[str]:
        if self.problem:
            return [f"BROKEN: {self.problem}"]
        return [f"{title}: {item}" for title, items in self.sections.items() for item in items]
