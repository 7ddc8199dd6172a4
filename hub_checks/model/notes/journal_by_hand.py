"""The parts of a journal file that only a person writes: a heading in any form, and text above the first."""

from __future__ import annotations

from hub_checks.base import quick_re as re

from .folders import KINDS
from .markdown import plain, split_front_matter, without_comments, without_markup

CLOCK = (
    r"(\d\d?):(\d\d)(?::\d\d)?(?: ?([AaPp])\.?[Mm]\b\.?)?"
    r"(?: ?[-–] ?\d\d?:\d\d)?(?: ?(?:UTC|GMT|Z|[A-Z]{1,2}[SDE]T)\b)?"
)
DAY = r"\d{4}-\d\d-\d\d[ T,]*"
PUNCTUATION = " \t·•|:-–—/#_,"
REMARKS = (" (", ": ", " · ", " - ", " — ", " – ", " | ")


def heading(line: str) -> tuple[str, str, str] | None:
    """A heading's time, folder and other words, or None for a line that starts no entry."""
    typed = plain(line).lstrip("# \t")
    # A link's target names the folder, whatever text it shows.
    words = without_markup(re.sub(r"\[\[([^][|#/]+/[^][|#/]+)[^][]*\]\]", r"\1", typed))
    clock = re.match(rf"[\W_]*(?:{DAY})?{CLOCK}", words) or re.search(rf"[ (]{CLOCK}\)?$", words)
    rest = (words.replace(clock[0], "", 1) if clock else words).strip(PUNCTUATION)
    folder = rest
    for mark in REMARKS:
        folder = folder.partition(mark)[0].rstrip(PUNCTUATION)
    is_folder = folder.startswith(tuple(f"{kind}/" for kind in KINDS))
    is_timed = clock and (is_folder or not rest or re.match(CLOCK, typed))
    is_only_a_folder = is_folder and line.startswith("## ") and re.fullmatch(r"\w+/[\w-]+", rest)
    if not (is_timed or is_only_a_folder):
        return None  # It is part of an entry.
    return _clock(clock) if clock else "", folder, rest[len(folder) :].strip(PUNCTUATION)


def _clock(match: re.Match[str]) -> str:
    hours = int(match[1])
    if match[3] and hours <= 12:
        hours = hours % 12 + (12 if match[3] in "Pp" else 0)
    return f"{hours:02}:{match[2]}"


def opening(lines: list[str]) -> str:
    """What the lines above the first heading say, without a title, front matter or comments."""
    body = without_comments(split_front_matter("\n".join(lines))[1])
    return "\n".join(line for line in body.split("\n") if not line.startswith("# ")).strip()
