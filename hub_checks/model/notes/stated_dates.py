"""The date that a note's front matter gives."""

from __future__ import annotations

import time

from hub_checks.base import files
from hub_checks.base import quick_re as re
from hub_checks.base.clock import DAY, second_of

from . import markdown

KEYS = ("modified", "updated", "last_modified", "last_updated", "lastmod", "date", "created")
DATE = r"(\d{4})-(\d\d)-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?"
FRONT_BYTES = 8000


def of_file(path: str) -> float | None:
    try:
        start = files.read_bytes(path, 0, FRONT_BYTES).decode("utf-8-sig", errors="replace")
    except (FileNotFoundError, files.Unreadable):
        return None
    return of_text(start.replace("\r\n", "\n"))


def of_text(text: str) -> float | None:
    """The latest of the dates, read as UTC. A bare day counts as its noon."""
    fields = markdown.split_front_matter(text)[0]
    found = (re.match(DATE, str(fields[key])) for key in KEYS if key in fields)
    return max(filter(None, (_seconds(match) for match in found if match)), default=None)


def with_date(text: str, when: float) -> str:
    """The text with `modified` in its front matter, so that every clone knows its age."""
    stated = of_text(text.removeprefix("\ufeff").replace("\r\n", "\n"))
    if stated and stated > when - DAY:
        return text
    ending = "\r\n" if "\r\n" in text else "\n"
    mark, body = ("\ufeff", text[1:]) if text.startswith("\ufeff") else ("", text)
    fields, line = markdown.split_front_matter(body.replace("\r\n", "\n"))[0], second_of(when) + ending
    if not fields:
        return f"{mark}---{ending}modified: {line}---{ending}{body}"
    key = next((key for key in KEYS if key not in fields), None)
    at = body.index("\n", body.index("---")) + 1
    return f"{mark}{body[:at]}{key}: {line}{body[at:]}" if key else text


def _seconds(match: re.Match[str]) -> float | None:
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
    if not (year >= 1970 and 1 <= month <= 12 and 1 <= day <= 31):
        return None
    # The `calendar` module would do this, and takes a hook milliseconds to import.
    local = time.mktime((year, month, day, hour if match[4] else 12, minute, second, 0, 0, -1))
    return local + time.localtime(local).tm_gmtoff
