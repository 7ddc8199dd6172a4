"""From the text of a STATE.md to its sections and their items."""

import calendar
import re
import time

from . import markdown
from .state import BROKEN, LIVE, NEXT, OPEN, STAGED, WAITING

UNTITLED = "Notes"
NAMES = {
    BROKEN: "broken|alerts?|incidents?",
    LIVE: "live",
    STAGED: "staged",
    OPEN: "open(?: items| tasks| questions| issues)?|to[ -]?do|in progress",
    WAITING: "waiting(?:[ _-](?:on|for))?|blocked(?: on| by)?",
    NEXT: "next(?:[ _-]session(?:[ _-]starts?(?:[ _-]with)?)?| steps?| up)?",
}
SECTION = re.compile(
    r"[\W\d_]*(?:" + "|".join(f"({names})" for names in NAMES.values()) + r")(?![a-z0-9/-]|\.\w)(.*)", re.I
)
HEADING = re.compile(r" {0,3}(#{1,6})(\s*)(.*)")
BULLET = re.compile(r"(\s*)(?:[-*+•–](?:\s+|$)|\d{1,3}[.)]\s+)(?:\[([ xX])\]\s*)?(.*)")
LABEL = re.compile(r"(?:\*\*|__)([^*_]{1,60})(?:\*\*|__)\s*(:?)(.*)|([^:*`]{1,40})(:)(\s.*|)")
UPDATED = re.compile(r"[\W_]{0,8}(?:last[ _-])?updated[*_ ]*(?::|on\b|(?=\d))[*_ ]*(.*)", re.I)
ISO_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?")
NOTHING = re.compile(r"[\W_]*(?:(?:none|nothing|n/a)(?: yet)?[\W_]*)?", re.I)


def parse(text: str) -> tuple[dict[str, list[str]], float | None]:
    """The items of each section, and the start of the UTC day that the `Updated:` line names."""
    fields, body = markdown.split_front_matter(text)
    reader = _Reader()
    rows = list(markdown.lines(body))
    for (line, in_code), (following, _) in zip(rows, [*rows[1:], ("", False)], strict=True):
        if in_code:
            reader.add_text(line.strip())
        else:
            reader.read(line, following)
    sections = {
        title: [prefix + " ".join(parts) for prefix, parts in items if not NOTHING.fullmatch(" ".join(parts))]
        for title, items in reader.sections.items()
    }
    return sections, _day(reader.updated or str(fields.get("updated", "")))


class _Reader:
    def __init__(self) -> None:
        self.sections: dict[str, list[tuple[str, list[str]]]] = {}
        self.updated = ""
        self.title, self.level, self.qualifier = UNTITLED, 0, ""
        self.item: list[str] | None = None
        self.item_indent: int | None = None

    def read(self, line: str, following: str) -> None:
        heading, bullet = HEADING.match(line), BULLET.match(line)
        indent = len(line) - len(line.lstrip())
        if not line:
            if self.item_indent is None or not following.startswith(" "):
                self.item = None
        elif markdown.RULE.fullmatch(line) or markdown.TABLE_RULE.fullmatch(line):
            self.item = None
        elif not self.updated and (match := UPDATED.match(line)) and (not bullet or self.title not in NAMES):
            self.updated = match[1] or " "
        elif heading and (heading[2] or _known(heading[3])):
            self.start(heading[3].rstrip("# "), len(heading[1]))
        elif bullet:
            self.read_bullet(indent, bullet[3], is_done=bullet[2] in ("x", "X"))
        elif self.item is None and re.fullmatch(r"-{3,}|={3,}", following) and len(line) < 60:
            self.start(line, 1 if following[0] == "=" else 2)
        elif line.lstrip().startswith("|"):
            if not markdown.TABLE_RULE.fullmatch(following):
                self.add_item(" · ".join(cell for cell in markdown.cells(line) if cell))
        elif (indent and self.item is not None) or not self.read_label(line.strip()):
            self.add_text(line.strip().lstrip("> "))

    def read_bullet(self, indent: int, text: str, is_done: bool) -> None:
        if self.item is not None and self.item_indent is not None and indent > self.item_indent:
            if text and not is_done:
                if self.item and not self.item[-1].endswith((":", ";")):
                    self.item[-1] += ";"
                self.item.append(text)
        elif is_done:
            self.item, self.item_indent = [], indent
        # Under a real heading, "- Next: ..." is an item like any other.
        elif (self.title in NAMES and self.level < 7) or not self.read_label(text):
            self.add_item(text)
            self.item_indent = indent

    def read_label(self, text: str) -> bool:
        """A section that is named by `**Live**` or `Live:` instead of a heading."""
        label = LABEL.fullmatch(text)
        name, colon, rest = (
            (label[1] or label[4], label[2] or label[5], label[3] or label[6]) if label else (text, "", "")
        )
        known, rest = _known(name), (rest or "").strip()
        if not known or (rest and not colon and not name.rstrip().endswith(":")):
            return False
        if known[1] and not (label and known[0] == WAITING):
            return False
        self.start(name, 7)
        if rest:
            self.add_item(rest)
        return True

    def start(self, title: str, level: int) -> None:
        known, plain = _known(title), title.strip("*_: ")
        is_nested = self.title in NAMES and level > self.level
        # "Live migration" under "Open" is a topic, and a file's title is no section.
        if known and (not known[1] or known[0] == WAITING or not (is_nested or level == 1)):
            (self.title, self.qualifier), self.level = known, level
            self.sections.setdefault(self.title, [])
        elif is_nested:
            self.qualifier = plain
        else:
            is_file_title = level == 1 and not self.sections
            self.title, self.level, self.qualifier = (
                UNTITLED if is_file_title else plain or UNTITLED,
                level,
                "",
            )
        self.item = None

    def add_item(self, text: str) -> None:
        self.item, self.item_indent = [text], None
        prefix = f"{self.qualifier}: " if self.qualifier else ""
        self.sections.setdefault(self.title, []).append((prefix, self.item))

    def add_text(self, text: str) -> None:
        if self.item is None:
            self.add_item(text)
        elif text:
            self.item.append(text)


def _known(title: str) -> tuple[str, str] | None:
    """The section that a title names, and the title's other words: "Waiting on Sam" has "Sam"."""
    match = SECTION.fullmatch(title[:200])
    if not match:
        return None
    *names, rest = match.groups()
    section = next(section for section, name in zip(NAMES, names, strict=True) if name)
    rest = rest.strip("*_:()[]-–—…. ")
    return section, rest if any(map(str.isalpha, rest)) else ""


def _day(text: str) -> float | None:
    """Only year-first dates are read, since 01/02/2027 could be either; the file's own age stands in."""
    if match := ISO_DATE.search(text):
        try:
            return calendar.timegm(time.strptime(re.sub("[/.]", "-", match[0]), "%Y-%m-%d"))
        except ValueError:
            pass
    return None
