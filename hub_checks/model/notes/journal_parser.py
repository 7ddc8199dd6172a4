"""From the text of a journal file to its entries, whether the hub wrote them or a person typed them."""

from .folders import KINDS, ROOT

IN_NAMES = dict.fromkeys(map(ord, "/-_."))
# A write-up's first line is one of these, then the host with the session's id, then the duration.
ENDED, CRASHED, DOT = "Session ended", "Session ended without closing", " · "
# Those of earlier versions name no session.
UNNAMED_WRITE_UPS = (f"{ENDED}.", f"{CRASHED}; written up later.")


class Entry:
    def __init__(self, day: str, clock: str, folder: str, text: str) -> None:
        self.day = day
        self.clock = clock
        self.folder = folder
        self.text = text
        # The scanner's rule for each value that was masked as the entry was written.
        self.masked: list[str] = []

    @property
    def is_write_up(self) -> bool:
        return is_write_up(self.text)


def is_write_up(text: str) -> bool:
    """Whether an entry's text is the hub's own record of a session, and not a note that someone wrote."""
    opening = text.partition("\n")[0]
    return opening in UNNAMED_WRITE_UPS or bool(session_of(opening))


def session_of(text: str) -> str:
    """The host's own id for the session that an entry's text writes up. Empty for any other entry."""
    parts = text.partition("\n")[0].split(DOT)
    return parts[1].partition(" ")[2] if len(parts) > 2 and parts[0] in (ENDED, CRASHED) else ""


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
    if not (is_timed or any(f"{kind}/" in line for kind in KINDS)):
        return None
    from . import journal_by_hand

    return journal_by_hand.heading(line)


def _opening(lines: list[str]) -> str:
    if not any(lines):
        return ""
    from . import journal_by_hand

    return journal_by_hand.opening(lines)
