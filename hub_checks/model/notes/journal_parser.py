"""From the text of a journal file to its entries, whether the hub wrote them or a person typed them."""

import re

from .folders import KINDS, ROOT

CLOCK = (
    r"(\d\d?):(\d\d)(?::\d\d)?(?: ?([AaPp])\.?[Mm]\b\.?)?"
    r"(?: ?[-–] ?\d\d?:\d\d)?(?: ?(?:UTC|GMT|Z|[A-Z]{1,2}[SDE]T)\b)?"
)
DAY = r"\d{4}-\d\d-\d\d[ T,]*"
PUNCTUATION = " \t·•|:-–—/#_,"
IN_NAMES = dict.fromkeys(map(ord, "/-_."))
REMARKS = (" (", ": ", " · ", " - ", " — ", " – ", " | ")


class Entry:
    def __init__(self, day: str, clock: str, folder: str, text: str) -> None:
        self.day = day
        self.clock = clock
        self.folder = folder
        self.text = text
        # The scanner's rule for each value that was masked as the entry was written.
        self.masked: list[str] = []


def parse(day: str, text: str) -> list[Entry]:
    """The entries of one file, as typed. What comes before the first heading is the root's."""
    lines = text.split("\n")
    starts = entry_starts(lines)
    ends = [*(at for at, _, _ in starts), len(lines)]
    entries = [Entry(day, "00:00", ROOT, _opening(lines[: ends[0]]))]
    for (at, clock, folder), end in zip(starts, ends[1:], strict=True):
        _, named, remark = heading(lines[at]) or ("", "", "")
        body = ":\n".join(filter(None, [remark, "\n".join(lines[at + 1 : end]).strip()]))
        # "## 10:00 Called the vendor" is all that there is of its entry.
        entries.append(Entry(day, clock, folder, body or (named if " " in named else "")))
    return [entry for entry in entries if entry.text]


def entry_starts(lines: list[str]) -> list[tuple[int, str, str]]:
    """The line index, time and folder of each entry. What a heading lacks, it takes from the one above."""
    starts: list[tuple[int, str, str]] = []
    clock, folder = "00:00", ROOT
    for at, line in enumerate(lines):
        if line[:1] == "#" and (found := heading(line)):
            clock, folder = found[0] or clock, found[1] or folder
            starts.append((at, clock, folder))
    return starts


def heading(line: str) -> tuple[str, str, str] | None:
    """The time, folder and other words of `## 09:42 UTC · ops/x`, however it is punctuated or ordered."""
    if not line.startswith("#"):
        return None
    # The hub's own are read without a pattern, which would take a hook longer to compile than to use.
    has_clock = line[5:6] == ":" and (line[3:5] + line[6:8]).isdecimal()
    if has_clock and line[8:15] == " UTC · " and line[15:].translate(IN_NAMES).isalnum():
        return line[3:8], line[15:], ""
    is_timed = any(part[:2].isdecimal() for part in line[:200].split(":")[1:])
    return _typed_heading(line) if is_timed or any(f"{kind}/" in line for kind in KINDS) else None


def _typed_heading(line: str) -> tuple[str, str, str] | None:
    from .markdown import plain, without_markup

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


def _opening(lines: list[str]) -> str:
    if not any(lines):
        return ""
    from .markdown import split_front_matter, without_comments

    body = without_comments(split_front_matter("\n".join(lines))[1])
    return "\n".join(line for line in body.split("\n") if not line.startswith("# ")).strip()
