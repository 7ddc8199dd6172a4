"""Changing one section of a STATE.md, and leaving every other line as it was typed."""

import os
import re
import time
from collections.abc import Iterator, Sequence

from hub_checks.base import config, files, fresh_edits
from hub_checks.base.clock import day_of
from hub_checks.base.errors import HubError, UsageError
from hub_checks.base.hub import Hub
from hub_checks.scanner.cached import masked_all

from . import markdown, state, state_sections, writable
from .state_layout import BULLET, Item, Layout, says_nothing
from .state_loader import hash_lines
from .state_parser import parse
from .state_titles import known_section

MOST_ITEMS, ITEM_CHARACTERS = 50, 1000
MOST_PLACES, DEEPEST_HEADING = 10, 7
DATE = r"\d{4}\D\d\d?\D\d\d?(?:[ T]\d\d?:\d\d(?::\d\d)?Z?(?: UTC)?)?"


def edit(
    hub: Hub,
    folder: str,
    section: str,
    items: Sequence[str] | None,
    add: Sequence[str],
    remove: Sequence[str],
) -> tuple[str, str, str]:
    """Change one section of a STATE.md.

    `items` replaces the whole section. Returns what to say, and the text before and after.
    """
    config.refuse_newer_format(hub)
    if (items is None) == (not add and not remove):
        raise UsageError("give either the section's new items, or items to add or remove")
    rules: list[str] = []
    new = _cleaned(hub, add if items is None else items, rules, section)
    remove = _cleaned(hub, remove, [], section)
    name = f"{folder}/{state.FILE}"
    path = writable.own_path(hub, name)
    with writable.lock(hub):
        try:
            before = writable.read_exactly(path)
        except FileNotFoundError:
            raise HubError(f"{name} is missing", next_step=f"bin/new {folder} makes one") from None
        title, topic = _title(hub, before, section)
        after = edited(before, title, new, None if items is not None else remove, day_of(time.time()), topic)
        writable.require_room(name, after)
        if items is not None or remove:
            fresh_edits.mark(hub, path)
        files.write_atomic(path, after, mode=os.stat(path).st_mode & 0o777)
    count = len(sections(after).get(title, []))
    return f"{name}: {title} has {count} item(s).{writable.masking_notice(rules)}", before, after


def line_hashes(text: str) -> list[str]:
    """What `State.line_hashes` holds for a STATE.md with this text."""
    return hash_lines(state.State("", sections(text)))


def sections(text: str) -> dict[str, list[str]]:
    return parse(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))[0]


def edited(
    text: str, title: str, new: list[str], remove: Sequence[str] | None, today: str, topic: str = ""
) -> str:
    """Change a section, or with a `topic` only that part of it. The result is read back first.

    With None for `remove`, `new` is all that it keeps.
    """
    page, expected = _Page(text), sections(text)
    prefix = f"{topic}: " if topic else ""
    own = [item for item in page.layout.items if item.section == title and item.text.startswith(prefix)]
    present, new = [item for item in own if not item.is_placeholder], [prefix + words for words in new]
    if remove is None:
        kept: list[Item] = []
        for item in present:
            if new[len(kept) : len(kept) + 1] == [item.text]:
                kept.append(item)
    else:
        gone = {_match(present, title, words).text for words in remove}
        kept = [item for item in present if item.text not in gone]
    texts = [item.text for item in kept]
    new = [words for words in new if words not in texts]
    others = [words for words in expected.get(title, []) if not words.startswith(prefix)]
    expected[title] = others + texts + new
    staying = set(kept)
    page = _Page(
        page.without([item for item in own if item not in staying and (new or not item.is_placeholder)])
    )
    if not (topic and new):
        page = _Page(page.without_emptied_headings(title, expected[title]))
    for candidate in page.ways_to_add(title, topic, new) if new else [page.text]:
        result = _Page(candidate).dated(today)
        if _comparable(sections(result)) == _comparable(expected):
            return result
    raise HubError(f"{title} would not read back as given; reword the item, or edit {state.FILE} by hand")


class _Page:
    def __init__(self, text: str) -> None:
        self.text, self.mark = text, "\ufeff" if text.startswith("\ufeff") else ""
        self.rows = markdown.with_line_ends(text.removeprefix(self.mark))
        self.lines = [row.rstrip("\r\n") for row in self.rows]
        self.newline = (self.rows and self.rows[0][len(self.lines[0]) :]) or "\n"
        self.layout = Layout("\n".join(self.lines))

    def without(self, items: list[Item]) -> str:
        rows = list(self.rows)
        for at in {at for item in items for at in item.lines}:
            label = self._label(at) if at in self.layout.headings else ""
            rows[at] = label and label + self.newline
        return self.mark + "".join(rows)

    def without_emptied_headings(self, title: str, wanted: list[str]) -> str:
        """A heading such as "API is down" would be an item itself, once nothing is under it."""
        page = self
        for _ in range(DEEPEST_HEADING):
            items = [item for item in page.layout.items if item.section == title and not item.is_placeholder]
            bare = [
                item for item in items if item.lines[0] in page.layout.headings and item.text not in wanted
            ]
            if not bare:
                break
            page = _Page(page.without(bare))
        return page.text

    def ways_to_add(self, title: str, topic: str, new: list[str]) -> Iterator[str]:
        """The closest to how the section is written comes first."""
        texts = [words.removeprefix(f"{topic}: ") if topic else words for words in new]
        for at, neighbour in self._places(title, topic)[:MOST_PLACES]:
            bullet = re.match(r"([ >]*)(?:([-*+•–])|(\d{1,2})([.)])) (\[.\] )?", neighbour)
            indent, sign, number, dot, box = bullet.groups() if bullet else ("", "-", "", "", "")
            lines = [
                f"{indent}{sign or f'{int(number) + count}{dot}'} {'[ ] ' if box else ''}{words}"
                for count, words in enumerate(texts, 1)
            ]
            following = markdown.unquoted("".join(self.lines[at : at + 1]))
            is_tight = not following or following.startswith("#") or BULLET.match(following)
            yield self._inserted(at, [*([] if bullet else [""]), *lines, *([] if is_tight else [""])])
        gap = [""] if any(self.lines[-1:]) else []
        heading = f"## {title} ({topic})" if topic else f"## {title}"
        yield self._inserted(len(self.rows), [*gap, heading, *(f"- {words}" for words in texts)])

    def _places(self, title: str, topic: str) -> list[tuple[int, str]]:
        """Where an item could go, each with a line whose bullet it should have."""
        layout = self.layout
        items = [item for item in layout.items if (item.section, item.topic) == (title, topic)]
        in_body = [item for item in items if item.lines[0] >= layout.body_start]
        places = [(max(item.lines) + 1, self.lines[item.lines[0]]) for item in in_body[-1:]]
        for at, scope in layout.headings.items():
            if (scope.section, scope.topic) == (title, topic) and at >= layout.body_start:
                line, below = self.lines[at], "".join(self.lines[at + 1 : at + 2])
                is_underlined = markdown.is_rule(below) and not line.startswith("#")
                places.append((at + 2 if is_underlined else at + 1, "> - " if line.startswith(">") else "- "))
        return places

    def _label(self, at: int) -> str:
        """What stays of a heading that holds an item: "Live: build 41" keeps "Live:"."""
        line = self.lines[at]
        label = re.match(r"[ >]*\[![\w-]+\][+-]?|[^:]*::?(\*\*|__)?", line)
        if label and (at < self.layout.body_start or "[!" in label[0] or known_section(label[0])):
            return label[0]
        # The lines below a heading of a section would otherwise join the one above.
        hashes = line[: len(line) - len(line.lstrip("#"))]
        return f"{hashes} {self.layout.headings[at].section}" if hashes and known_section(line) else ""

    def dated(self, today: str) -> str:
        at = self.layout.date_line
        if at is None:
            start = self.layout.body_start + bool(self.layout.body_start)
            has_title = "".join(self.lines[start : start + 1]).startswith("# ")
            at = start + 1 if has_title else start
            before = [""] if has_title else []
            after = [""] if any(self.lines[at : at + 1]) else []
            return self._inserted(at, [*before, f"Updated: {today}", *after])
        line, count = re.subn(DATE, today, self.lines[at], count=1)
        if not count:
            line = re.sub(r"(?i)(updated[*_]*(?::[*_]*| on)?).*?([*_]*)$", rf"\1 {today}\2", line, count=1)
        ending = self.rows[at][len(self.lines[at]) :]
        return self.mark + "".join([*self.rows[:at], line + ending, *self.rows[at + 1 :]])

    def _inserted(self, at: int, lines: list[str]) -> str:
        head = "".join(self.rows[:at])
        if head and not head.endswith(("\r", "\n")):
            head += self.newline
        return self.mark + head + "".join([*(line + self.newline for line in lines), *self.rows[at:]])


def _cleaned(hub: Hub, items: Sequence[str], rules: list[str], section: str) -> list[str]:
    if len(items) > MOST_ITEMS or any(len(item) > ITEM_CHARACTERS for item in items):
        raise UsageError(
            f"give at most {MOST_ITEMS} items of {ITEM_CHARACTERS} characters; the rest is journal"
        )
    lines = (" ".join(markdown.plain(writable.masked(hub, item, rules, [section])).split()) for item in items)
    title = (known_section(section) or (section,))[0]
    texts = (re.sub(r"^([-*+•] )?(\[ \] )?", "", line) for line in lines)
    return list(dict.fromkeys(text for text in texts if not says_nothing(text, title)))


def _title(hub: Hub, text: str, typed: str) -> tuple[str, str]:
    """The section that is meant, and the topic within it that a title such as "Broken (prod)" adds."""
    if known := known_section(typed):
        title, topic = known
        scopes = _Page(text).layout.headings.values()
        topics = {scope.topic.casefold(): scope.topic for scope in scopes if scope.section == title}
        if not topic or topic.casefold() in topics:
            return title, topics.get(topic.casefold(), "")
    titles = dict.fromkeys([*state_sections.SECTIONS, *sections(text)])
    if other := next((known for known in titles if known.casefold() == typed.casefold()), None):
        return other, ""
    raise UsageError("no such section", next_step=f"choose from {', '.join(masked_all(hub, list(titles)))}")


def _match(items: list[Item], title: str, words: str) -> Item:
    """By its whole text, or by a part that only it has. The brief cuts long items with an ellipsis."""
    part = words.rstrip("…").casefold()
    found = [item for item in items if item.text == words] or [
        item for item in items if part in " ".join(item.text.casefold().split())
    ]
    if (count := len({item.text for item in found})) != 1:
        raise HubError(f'{count} items of {title} have "{words[:80]}"; give words that only one has')
    return found[0]


def _comparable(found: dict[str, list[str]]) -> dict[str, list[str]]:
    return {title: sorted(items) for title, items in found.items() if items}
