"""Each folder's STATE.md: its items and its age."""

from __future__ import annotations

from hub_checks.base import files
from hub_checks.base.cache import open_cache
from hub_checks.base.clock import DAY
from hub_checks.base.hub import Hub

from .state_sections import SECTIONS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FILE = "STATE.md"
# A section whose title starts with one of these words is about the past, or for looking things up.
BACKGROUND = (
    "done", "completed", "finished", "fixed", "resolved", "closed", "shipped", "archive", "history",
    "changelog", "decision", "background", "context", "link", "reference", "contact", "see also",
)  # fmt: skip


class State:
    def __init__(self, folder: str, record: dict[str, Any]) -> None:
        self.folder = folder
        self.sections: dict[str, list[str]] = record.get("sections", {})
        self.updated: float = record.get("updated", 0.0)
        self.problem: str | None = record.get("problem")
        # Enough to tell later which lines are new, without keeping their text.
        self.signature: int = record.get("signature", 0)
        self.line_hashes: str = record.get("line_hashes", "")

    def items(self, section: str) -> list[str]:
        return self.sections.get(section, [])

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

    def hash_lines(self) -> list[str]:
        import zlib

        return [f"{zlib.crc32(line.encode()):x}" for line in self.lines()]


def signature(hub: Hub, folder: str) -> int:
    return files.signature(f"{hub.root}/{folder}/{FILE}")


def read_states(hub: Hub, folders: list[str]) -> list[State]:
    cache = open_cache(hub, "state")
    signatures = {folder: signature(hub, folder) for folder in folders}
    records = {folder: cache.get(folder, signatures[folder]) for folder in folders}
    if stale := [folder for folder, record in records.items() if record is None]:
        from hub_checks.base.last_change import changed_at

        times = changed_at(hub, [hub.path(folder, FILE) for folder in stale])
        for folder in stale:
            record = _read(hub, folder, times.get(hub.path(folder, FILE), 0.0), cache.earlier(folder))
            hashes = " ".join(State(folder, record).hash_lines())
            record |= {"signature": signatures[folder], "line_hashes": hashes}
            records[folder] = cache.put(folder, signatures[folder], record)
    return [State(folder, record) for folder, record in records.items()]


def _read(hub: Hub, folder: str, changed: float, earlier: dict[str, Any] | None) -> dict[str, Any]:
    from .masking import read_masked
    from .state_parser import parse

    try:
        sections, declared = parse(read_masked(hub, f"{folder}/{FILE}"))
    except FileNotFoundError:
        return {"problem": f"{folder}/{FILE} is missing; bin/new {folder} makes one"}
    except files.Unreadable as error:
        return {"problem": f"{folder}/{FILE} {error.cause}"}
    record = {"sections": sections, "declared": declared, "changed": changed, "updated": changed}
    if declared is None or changed < declared + 2 * DAY:
        return record
    # The file is younger than it says: either it was copied here, or someone forgot the line.
    if earlier and earlier.get("declared") == declared:
        return {**record, "updated": earlier["updated"]} if earlier["changed"] == changed else record
    if not earlier and _edited_after_its_date_line(hub, folder):
        return record
    return {**record, "updated": declared + DAY - 1}


def _edited_after_its_date_line(hub: Hub, folder: str) -> bool:
    from hub_checks.base import git

    path = f"{folder}/{FILE}"
    diff = git.glean(hub.root, "diff", "--no-ext-diff", "-U0", "HEAD", "--", path) or git.glean(
        hub.root, "log", "-1", "--format=", "--no-ext-diff", "-U0", "--", path
    )
    return bool(diff) and not any(
        line[:1] == "+" and "updated" in line[:24].lower() for line in str(diff).split("\n")
    )
