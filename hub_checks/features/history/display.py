"""A past session, or a hit in one, as a line of text and as data."""

from __future__ import annotations

from hub_checks.base.clock import second_of, utc
from hub_checks.base.text import clip
from hub_checks.model.notes import folders

from .summary import Summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .search import Hit

TITLE = 60


def heading(summary: Summary) -> str:
    place = ",".join(summary.folders)
    parts = (summary.session, utc(summary.ended), summary.host, place, clip(summary.title, TITLE))
    return "  ".join(parts).rstrip()


def data(summary: Summary) -> dict[str, object]:
    return {
        "session": summary.session,
        "host": summary.host,
        "folder": summary.folder or folders.ROOT,
        "directory": summary.directory,
        "started": second_of(summary.started),
        "ended": second_of(summary.ended),
        "title": summary.title,
        "continues": summary.continues or None,
        "skipped": summary.skipped,
    }


def hit_text(hit: Hit) -> str:
    return "\n  ".join([heading(hit.summary), *f"line {hit.line}: {hit.snippet}".splitlines()])


def hit_data(hit: Hit) -> dict[str, object]:
    return data(hit.summary) | {"snippet": hit.snippet, "path": hit.path, "line": hit.line}
