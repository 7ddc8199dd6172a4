"""The part of the brief that says where the last session stopped."""

from hub_checks.base.text import clip
from hub_checks.model.notes import journal
from hub_checks.model.notes.privacy import Viewer

from .page import Page

COMMITS = 3
LINE = 560
# The whole hub's brief has many folders to tell of.
LINE_AT_ROOT = 240


def add_to(page: Page, viewer: Viewer, folder: str | None, rank: float, is_whole: bool) -> None:
    """Add the latest write-up of a folder, or with None of any. Unless `is_whole`, with a few commits."""
    entry = journal.last_write_up(viewer, folder)
    if entry is None:
        return
    place = "" if folder else f"{entry.folder}, "
    heading = (
        f"## Where the last session stopped ({place}as of {entry.day} {entry.clock} UTC; not checked since)"
    )
    lines: list[tuple[str, list[str]]] = []
    for line in entry.text.split("\n"):
        if line.startswith("- ") and lines:
            lines[-1][1].append(line[2:])
        else:
            lines.append((line, []))
    for line, commits in lines:
        shown = commits if is_whole else [clip(commit, 90) for commit in commits[-COMMITS:]]
        earlier = [f"{len(commits) - len(shown)} earlier"] if len(shown) < len(commits) else []
        text = f"- {line} {'; '.join([*earlier, *shown])}"
        page.add(rank, heading, text, "lines on the last session", limit=LINE if folder else LINE_AT_ROOT)
