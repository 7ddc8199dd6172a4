"""Reading a STATE.md line by line: its headings and items, and the lines that each is on."""

import itertools

from hub_checks.base import quick_re as re

from . import markdown
from .state_sections import BROKEN, LIVE, OPEN, SECTIONS, STAGED, UNTITLED, WAITING
from .state_titles import ALONE, DECORATION, RUN_ON, STATEMENT, Title, read_title

# A label ranks below every heading.
LABEL_LEVEL = 7
LONGEST_TITLE, LONGEST_LABEL = 300, 60
# An item made only of these words, such as "Nothing staged yet", says that there is none.
NONE = ("none", "nothing", "n/a", "nobody")
FILLER = {*NONE, "yet", "currently", "now", "right", "at", "the", "moment", "for", "here", "so", "far", "is"}
# Under Broken, "Nothing is live" is the trouble itself.
STATES = {"staged", "open", "live", "pending", "broken", "known"}
BULLET = re.compile(r" *(?:[-*+•–]|\d{1,3}[.)])(?: +|$)(.*)")
CALLOUTS = {"todo": OPEN, **dict.fromkeys(("bug", "danger", "error", "fail", "failure"), BROKEN)}


def says_nothing(item: str, section: str = "") -> bool:
    words = [word.strip(DECORATION + ",!✅🎉") for word in item.lower().split(maxsplit=8)]
    words = list(filter(None, words))
    if not words or words[0] not in NONE:
        return not words
    return set(words) - FILLER <= (STATES - {"live", "open"} if section == BROKEN else STATES)


class Scope:
    """What a heading, label or callout starts. `topic` goes before each of its items."""

    def __init__(self, section: str, level: int, topic: str = "", area: str = "") -> None:
        self.section, self.level, self.topic = section, level, topic[:LONGEST_TITLE]
        # The heading above a section, such as Staging, if the file repeats its sections under several.
        self.area = area


class Item:
    def __init__(self, scope: Scope, text: str, number: int) -> None:
        self.section, self.topic, self.area = scope.section, scope.topic, scope.area
        self.parts, self.lines = [text], [number]

    @property
    def text(self) -> str:
        return ": ".join(filter(None, [self.area, self.topic, " ".join(self.parts).strip()]))

    @property
    def is_placeholder(self) -> bool:
        return says_nothing(" ".join(self.parts), self.section)


class Layout:
    """One reading of a file, which both the brief and the editor go by. Lines are numbered from 0."""

    def __init__(self, text: str) -> None:
        self.items: list[Item] = []
        self.titles: dict[str, None] = {}
        self.headings: dict[int, Scope] = {}
        self.updated = ""
        self.date_line: int | None = None
        self._scopes = [Scope(UNTITLED, 0)]
        # Those to go back to when a callout ends.
        self._outside: list[Scope] = []
        self._item: Item | None = None
        self._indent: int | None = None
        # A heading with nothing under it yet, which until then is an item itself.
        self._bare: Item | None = None
        self._in_table = self._in_done = self._has_hashes = False
        text = markdown.plain(text)
        fields, body = markdown.split_front_matter(text)
        self.body_start = self._number = text.count("\n") - body.count("\n")
        self._read_body(body)
        if fields:
            self._read_properties(fields, text.split("\n")[: self.body_start])
        if len({scope.area for scope in self.headings.values()} - {""}) < 2:
            for item in self.items:
                item.area = ""

    def _read_properties(self, fields: dict[str, str | list[str]], lines: list[str]) -> None:
        starts = [at for at, line in enumerate(lines) if line[:1].isalnum()]
        for at, end in itertools.pairwise([*starts, len(lines)]):
            name = lines[at].partition(":")[0]
            value, title = fields.get(markdown.field_name(name), []), read_title(name)
            values = [value] if isinstance(value, str) else value
            if self.date_line is None and date_after_label(lines[at]):
                self.updated, self.date_line = date_after_label(lines[at]), at
            elif name.lower() in ("status", "state") and "broken" in str(value).lower().split():
                title, values = Title(BROKEN), [f"{name}: {value}"]
            elif str(value).lower() in ("true", "yes", "false", "no", "null"):
                is_set = title and title.section == BROKEN and str(value).lower() in ("true", "yes")
                values = [f"{name}: {value}"] if is_set else []
            if title and title.form == ALONE and any(values):
                self.headings[at] = scope = Scope(title.section, LABEL_LEVEL)
                for count, text in enumerate(values, 1):
                    self._number = at + count if end - at - 1 == len(values) else at
                    self._add_item(text, scope)

    def _read_body(self, body: str) -> None:
        rows = [*markdown.rows(body), (0, "", markdown.TEXT)]
        for (at, row, kind), (_, following, _) in itertools.pairwise(rows):
            self._number = self.body_start + at
            if kind == markdown.FENCE:
                if self._item:
                    self._item.lines.append(self._number)
                elif following:
                    self._add_item("")
            elif kind == markdown.CODE:
                self._add_text(row.strip())
            else:
                line = markdown.unquoted(row)
                if self._outside and line == row:
                    self._end_callout()
                if line != row and (callout := markdown.callout(line)):
                    self._start_callout(*callout)
                else:
                    self._read(markdown.without_tags(line), markdown.unquoted(following))

    def _read(self, line: str, following: str) -> None:
        bullet, text, scope = BULLET.match(line), line.lstrip(), self._scopes[-1]
        indent = len(line) - len(text)
        self._in_table = "|" in line and (self._in_table or markdown.is_table_rule(following))
        self._in_done = self._in_done and indent > 0 and not bullet
        if not text:
            if self._indent is None or not following.startswith(" "):
                self._item = None
        elif markdown.is_rule(line) or markdown.is_table_rule(line):
            self._item = None
        elif self._in_done or self._read_date(text, is_listed=bool(bullet)):
            pass
        elif self._is_heading(heading := bullet[1] if bullet else text, indent):
            self._start_heading(heading)
        elif bullet:
            self._read_bullet(indent, *markdown.task(bullet[1]))
        elif self._in_table or text.startswith("|"):
            if not markdown.is_table_rule(following):
                self._read_table_row(markdown.cells(line))
        elif self._is_underlined(text, following):
            self._start(text, 1 if following[0] == "=" else 2)
        elif (indent and self._item) or not self._read_label(text, scope):
            self._add_text(text)

    def _read_date(self, text: str, is_listed: bool) -> bool:
        date = "" if self.updated else date_after_label(text)
        # In a section, "Updated on prod: the certificate is wrong" is an item.
        is_doubtful = is_listed or len(date) > 40 or not any(map(str.isdigit, date[:12]))
        if is_doubtful and self._scopes[-1].section in SECTIONS:
            return False
        if date:
            self.updated, self.date_line = date, self._number
        return bool(date)

    def _is_heading(self, text: str, indent: int) -> bool:
        words = text.lstrip("#")
        if words == text:
            return False
        if indent < 4 and words.startswith(" "):
            return True
        # "#broken since noon" is a tag, and an indented "# restart it" a comment in a command.
        title = read_title(words)
        return title is not None and (title.form == ALONE or (text[1] == "#" and title.form != RUN_ON))

    def _start_heading(self, text: str) -> None:
        words = text.lstrip("#")
        self._start(words.strip("# "), min(len(text) - len(words), LABEL_LEVEL - 1))
        self._has_hashes = self._has_hashes or self._scopes[-1].section in SECTIONS

    def _is_underlined(self, text: str, following: str) -> bool:
        if not (following.startswith(("---", "===")) and markdown.is_rule(following)):
            return False
        if self._item or len(text) >= LONGEST_LABEL:
            return False
        # Where headings are typed with #, a rule under a sentence only closes the section.
        return not (self._has_hashes and self._scopes[-1].section in SECTIONS) or read_title(text) is not None

    def _read_bullet(self, indent: int, text: str, is_done: bool) -> None:
        scope = self._scopes[-1]
        if self._item and self._indent is not None and indent > self._indent:
            self._item.lines.append(self._number)
            if text and not is_done:
                if not self._item.parts[-1].endswith((":", ";")):
                    self._item.parts[-1] += ";"
                self._item.parts.append(text)
        elif is_done:
            self._drop_bare()
            self._item, self._in_done = None, True  # What is nested under it may still be open.
        # Under a real heading, "- Next: ..." is an item like any other.
        elif (scope.section in SECTIONS and scope.level < LABEL_LEVEL) or not self._read_section_label(text):
            self._add_item(text)
            self._indent = indent

    def _read_table_row(self, cells: list[str]) -> None:
        """A row with a cell such as "Broken" says itself where it belongs."""
        scope = self._scopes[-1]
        for title in filter(None, (read_title(cell) for cell in cells if len(cell) < LONGEST_LABEL)):
            if title.form == ALONE and (title.section == BROKEN or scope.section not in SECTIONS):
                scope = scope if scope.section == title.section else Scope(title.section, LABEL_LEVEL)
        self._add_item(" · ".join(filter(None, cells)), scope)

    def _read_label(self, text: str, scope: Scope) -> bool:
        """Read `**Live**` or `Live:` as a heading."""
        if self._read_section_label(text):
            return True
        is_label = len(text) < LONGEST_LABEL and (
            _is_bold(text) or (scope.level == LABEL_LEVEL and text.endswith(":"))
        )
        if is_label:
            self._start(text, LABEL_LEVEL)
        return is_label

    def _read_section_label(self, text: str) -> bool:
        name, has_colon, rest = _split_label(text)
        title = read_title(name) if len(name) < LONGEST_LABEL else None
        if title is None or not _names_a_section(title, name, is_marked=has_colon or _is_bold(text)):
            return False
        before = list(self._scopes)
        self._start(name, LABEL_LEVEL)
        if rest:
            self._add_item(rest)
            # "Next: restart it" must not take the rest of what is broken with it.
            if before[-1].section == BROKEN and before[-1].level < LABEL_LEVEL:
                self._scopes = before
        return True

    def _start_callout(self, kind: str, text: str) -> None:
        self._outside = self._outside or list(self._scopes)
        self._scopes, self._item, self._bare = list(self._outside), None, None
        parent, title, by_kind = self._scopes[-1], read_title(text), read_title(kind)
        section = by_kind.section if by_kind else CALLOUTS.get(kind)
        if title and (title.form != RUN_ON or title.section == WAITING):
            self._start(text, LABEL_LEVEL - 1)
        elif section == BROKEN or (section and parent.section not in SECTIONS):
            self._enter(Scope(section, LABEL_LEVEL - 1, text), is_item=True)
        else:
            self._enter(Scope(parent.section, LABEL_LEVEL - 1, text or parent.topic), is_item=bool(text))

    def _end_callout(self) -> None:
        # A callout of one line that names a section is a heading for what follows.
        if self._item or self._bare or self._number - 1 not in self.headings:
            self._scopes = self._outside
        self._outside, self._item, self._bare = [], None, None

    def _start(self, typed: str, level: int) -> None:
        while len(self._scopes) > max(len(self._outside), 1) and self._scopes[-1].level >= level:
            if self._scopes.pop() is self.headings.get(self._bare.lines[0] if self._bare else -1):
                self._bare = None
        self._drop_bare()
        parent, title = self._scopes[-1], read_title(typed)
        name, is_nested = typed[:LONGEST_TITLE].strip("*_: "), parent.section in SECTIONS
        is_file_title = level == 1 and not (self.titles or self.headings)
        # "Live migration" is a topic under "Open", and no section as a file's title.
        if title and title.form == RUN_ON and title.section != WAITING:
            starts_with_broken = title.section == BROKEN and "broken" not in title.qualifier.lower()
            if (is_file_title or is_nested) and not starts_with_broken:
                title = None
        if title and _is_part_of(parent, title, level):
            topic = f"{parent.topic}: {name}" if parent.topic else name
            self._enter(Scope(parent.section, level, topic, parent.area), title.form == STATEMENT)
        elif title:
            area = parent.area if is_nested or parent.section == UNTITLED else parent.section
            is_sentence = title.form == RUN_ON and (" is " in name or " are " in name)
            self._enter(
                Scope(title.section, level, title.qualifier, area), title.form == STATEMENT or is_sentence
            )
        elif is_nested:
            topic = f"{parent.topic}: {name}" if parent.topic else name
            self._enter(
                Scope(parent.section, level, topic, parent.area), " " in name or parent.section == BROKEN
            )
        else:
            self._enter(Scope(UNTITLED if is_file_title else name or UNTITLED, level), is_item=False)

    def _enter(self, scope: Scope, is_item: bool) -> None:
        self._scopes.append(scope)
        self.headings[self._number] = scope
        if scope.section in SECTIONS:
            self.titles[scope.section] = None
        if is_item and scope.topic:
            self._bare = self._add_item(scope.topic, Scope(scope.section, scope.level, area=scope.area))
        self._item = None

    def _drop_bare(self) -> None:
        if self._bare:
            self.items.pop()
            self._bare = None

    def _add_item(self, text: str, scope: Scope | None = None) -> Item:
        self._drop_bare()
        self._item, self._indent = Item(scope or self._scopes[-1], text, self._number), None
        self.titles[self._item.section] = None
        self.items.append(self._item)
        return self._item

    def _add_text(self, text: str) -> None:
        if self._item is None:
            self._add_item(text)
        else:
            self._item.lines.append(self._number)
            self._item.parts += filter(None, [text])


def _is_part_of(parent: Scope, title: Title, level: int) -> bool:
    """Whether a title only divides the section above it, as `### Live` does under `## Broken`."""
    # "# Broken" may be the file's title, with the sections under it.
    if parent.level < 2 or parent.section not in (BROKEN, WAITING):
        return False
    if title.section == WAITING:
        return parent.section == BROKEN and level < LABEL_LEVEL - 1
    return title.section in (LIVE, STAGED, OPEN)


def _names_a_section(title: Title, name: str, is_marked: bool) -> bool:
    """Whether a line is a label, rather than a sentence such as "Live traffic is low"."""
    if title.form == RUN_ON:
        return is_marked and (title.section == WAITING or (title.section == BROKEN and name.count(" ") < 3))
    if title.form == STATEMENT:
        return is_marked or title.section == BROKEN
    return title.form == ALONE or is_marked or name.endswith(")")


def _is_bold(text: str) -> bool:
    mark = text[:2]
    return mark in ("**", "__") and text.rstrip(":").endswith(mark) and text.count(mark) == 2


def _split_label(text: str) -> tuple[str, bool, str]:
    """The name, whether a colon ends it, and the rest, of `**Live:** v2` or Dataview's `live:: v2`."""
    start = text.find(": ", 1) + 2 if text.startswith(":") else 0  # After an emoji's :name:.
    name, colon, rest = text[start:].partition(":")
    after = rest.lstrip(":*_=")
    if colon and (after[:1] in ("", " ") or after != rest):
        return name, True, after.strip()
    return text, False, ""


def date_after_label(line: str) -> str:
    """What follows `Updated:` or `Last updated`, if that is how the line starts."""
    if "updated" not in line[:24].lower():
        return ""
    before, _, after = line.lower().partition("updated")
    after = after.lstrip("*_ ")
    is_label = after.startswith((":", "on ")) or after[:1].isdigit()
    return after if is_label and "".join(filter(str.isalpha, before)) in ("", "last") else ""
