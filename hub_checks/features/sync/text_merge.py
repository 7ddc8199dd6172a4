"""Merging two edits of a note, by section and item, so that an added line stays under its labels."""

import itertools
import os
from collections import Counter

from hub_checks.model.notes import state, state_parser, state_sections

from . import item_merge, labels
from .item_merge import CLASH, CLASH_ITEM, Items

# The names of a section's headings from the top down, and how often those names have come so far.
Key = tuple[tuple[str, ...], int]
Sections = dict[Key, Items]
PREAMBLE: Key = ((), 0)
LONGEST_ITEM = 5000


def merge(path: str, base: bytes | None, ours: bytes, theirs: bytes) -> bytes | None:
    """Merge two versions of a note, item by item. None when the two cannot share one file."""
    try:
        texts = [side.decode("utf-8-sig").replace("\r\n", "\n") for side in (base or b"", ours, theirs)]
    except UnicodeDecodeError:
        return None
    if any("\0" in text for text in texts):
        return None
    old, mine, other = (text.removesuffix("\n").split("\n") if text else [] for text in texts)
    is_state = os.path.basename(path) == state.FILE
    if base is None and not is_state and mine != other and ["---"] in (mine[:1], other[:1]):
        return None  # Two documents that only share a name, and a file has room for one front matter.
    is_markdown = path.lower().endswith((".md", ".markdown"))
    if path.startswith("journal/") or os.path.basename(path).startswith("."):
        # Timelines and lists just keep both.
        merged = [line for line in _merge_lines(base is not None, old, mine, other) if line != CLASH_ITEM]
    else:
        sides = _with_later_date(old, mine, other) if is_state else [old, mine, other]
        if is_markdown:
            has_one_title = all(sum(line.startswith("# ") for line in side) <= 1 for side in sides)
            sections = [_sections(side, is_state, has_one_title) for side in sides]
            merged = _merge_sections(sections, has_base=base is not None)
        else:
            merged = _merge_lines(base is not None, old, mine, other)
        merged = _under_their_labels(merged, sides, has_base=base is not None)
        if is_markdown:
            _mark_items_moved_twice(merged, old, mine, other)
            _comment_clashes_in_front_matter(merged)
    text = "".join(f"{item}\n" for item in merged)
    return (text.replace("\n", "\r\n") if b"\r\n" in ours else text).encode()


def _merge_lines(has_base: bool, base: Items, ours: Items, theirs: Items) -> Items:
    return item_merge.merge(base if has_base else _shared_frame(ours, theirs), ours, theirs)


def _shared_frame(ours: Items, theirs: Items) -> Items:
    """What stands in for the base of two new texts: how both start, and the fence or rule that ends both."""
    start = item_merge.shared_start(ours, theirs)
    end = item_merge.shared_start(ours[len(start) :][::-1], theirs[len(start) :][::-1])
    return start + list(itertools.takewhile(labels.is_frame, end))[::-1]


def _under_their_labels(merged: Items, sides: list[Items], has_base: bool) -> Items:
    """`merged`, unless an added line has lost its labels there. Each label's lines are then merged apart."""
    base, ours, theirs = sides
    if not (misplaced := labels.misplaced(base, ours, theirs, item_merge.lines_of(merged))):
        return merged
    known = labels.Labels(*sides)
    by_label = _merge_sections([_groups(side, known) for side in sides], has_base)
    if not labels.misplaced(base, ours, theirs, item_merge.lines_of(by_label)):
        return by_label
    at = next((at for at, item in enumerate(merged) if not misplaced.isdisjoint(item.split("\n"))), 0)
    return merged if merged[at - 1 : at] == [CLASH_ITEM] else [*merged[:at], CLASH_ITEM, *merged[at:]]


def _with_later_date(base: Items, ours: Items, theirs: Items) -> list[Items]:
    """Both sides nearly always change the `Updated:` line, and the later one is simply right."""
    sides = [base, ours, theirs]
    dates = [[line for line in side if state_parser.declared_day(line) is not None] for side in sides]
    if len(dates[1]) != 1 or len(dates[2]) != 1 or dates[0] in dates[1:]:
        return sides
    later = max(dates[1] + dates[2], key=lambda line: state_parser.declared_day(line) or 0)
    return [[later if line in own else line for line in side] for side, own in zip(sides, dates, strict=True)]


def _sections(lines: Items, is_state: bool, has_one_title: bool) -> Sections:
    """Each section's heading and items. STATE.md has one flat list of sections, however they are typed."""
    items: Items = []
    sections, counts, above, in_code = {PREAMBLE: items}, Counter[tuple[str, ...]](), dict[int, str](), False
    for line in lines:
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        name = None if in_code or not (is_state or line[:1] == "#") else state_parser.heading_name(line)
        if name:
            level = 1 if name in state_sections.SECTIONS and is_state else len(line) - len(line.lstrip("#"))
            above = {outer: title for outer, title in above.items() if outer < level} | {level: name}
            # Not under the file's title, so that renaming that renames no section.
            names = (
                *(
                    title
                    for outer, title in above.items()
                    if outer < level and (outer > 1 or not has_one_title or title in state_sections.SECTIONS)
                ),
                name,
            )
            counts[names] += 1
            items = sections[names, counts[names]] = [line]
        elif _is_nested(line, items):
            items[-1] += f"\n{line}"
        else:
            items.append(line)
    return sections


def _groups(lines: Items, known: labels.Labels) -> Sections:
    """As `_sections`, with a section for every label. A code block is one, whatever it holds."""
    items: Items = []
    sections, counts, in_code = {PREAMBLE: items}, Counter[tuple[str, ...]](), False
    for above, line in known.place(lines):
        is_fence = line.lstrip().startswith(labels.FENCES)
        if _is_nested(line, items):
            items[-1] += f"\n{line}"
        elif not in_code and (is_fence or line in known.ranks):
            names = (*above, line)
            counts[names] += 1
            items = sections[names, counts[names]] = [line]
        else:
            items.append(line)
        in_code ^= is_fence
    return sections


def _is_nested(line: str, items: Items) -> bool:
    """Whether a line is a part of the list item above it."""
    if not (items and line[:1].isspace() and line.strip()):
        return False
    return len(items[-1]) < LONGEST_ITEM and state_parser.is_top_item(items[-1])


def _merge_sections(sides: list[Sections], has_base: bool) -> Items:
    old, mine, other = _following_renames(*sides)
    merged: Sections = {}
    for key in _order(old, mine, other):
        one, two = mine.get(key, []), other.get(key, [])
        items = _merge_lines(has_base and key in old, old.get(key, []), one, two)
        merged[key] = _without_repeats(items, one, two)
    # One side may have deleted a section that the other has added to, or has added a subsection to.
    filled = {key for key, items in merged.items() if any(map(str.strip, items))}
    parents = {names[:depth] for names, _ in filled for depth in range(1, len(names))}
    for key, items in merged.items():
        one, two = mine.get(key, []), other.get(key, [])
        is_needed = key in filled or key[0] in parents
        if key != PREAMBLE and is_needed and not {*one[:1], *two[:1]} & {*items}:
            merged[key] = [(one or two)[0], *items] if one and two else _framed(one or two, items)
    return [item for items in merged.values() for item in items]


def _framed(section: Items, kept: Items) -> Items:
    """The items of a section that are kept, with its label and the lines that draw it."""
    wanted = set(kept)
    return section[:1] + [item for item in section[1:] if item in wanted or labels.is_frame(item)]


def _following_renames(old: Sections, mine: Sections, other: Sections) -> list[Sections]:
    """A section with a new heading and the same text below it is the same section."""
    sides = [old]
    for side in (mine, other):
        gone = {tuple(items[1:]): key for key, items in old.items() if key not in side and any(items[1:])}
        sides.append(
            {key if key in old else gone.pop(tuple(items[1:]), key): items for key, items in side.items()}
        )
    return sides


def _order(old: Sections, mine: Sections, other: Sections) -> list[Key]:
    """The sections in the order of the side that changed it. New ones follow what they came after."""
    is_reordered = [key for key in other if key in old] != [key for key in old if key in other]
    leading, trailing = (other, mine) if is_reordered else (mine, other)
    followers: dict[Key, list[Key]] = {}
    previous = PREAMBLE
    for key in trailing:
        if key in leading:
            previous = key
        else:
            followers.setdefault(previous, []).append(key)
    order: list[Key] = []
    due: list[Key] = []
    for key in leading:
        # Not before the leading side's own subsections, which would then fall under a newcomer.
        while due and len(due[0][0]) >= len(key[0]):
            order.append(due.pop(0))
        order.append(key)
        due[:0] = followers.get(key, [])
    return order + due


def _without_repeats(items: Items, ours: Items, theirs: Items) -> Items:
    """An item that both sides added to one list, in different places, is one item."""
    most, seen, kept = Counter(ours) | Counter(theirs), Counter[str](), []
    ranks = labels.Labels(items).ranks
    for item in items:
        if item in ranks or (item.strip() and not state_parser.is_top_item(item)):
            seen.clear()
        seen[item] += 1
        if seen[item] <= most[item] or item not in most or not state_parser.is_top_item(item):
            kept.append(item)
    return kept


def _mark_items_moved_twice(merged: Items, base: Items, ours: Items, theirs: Items) -> None:
    """One side moved an item and the other moved it elsewhere, or added to it where it was."""
    first_lines = [item.partition("\n")[0] for item in merged]
    counts = [Counter(side) for side in (base, ours, theirs, first_lines)]
    doubled = {line for line in counts[0] if [count[line] for count in counts] == [1, 1, 1, 2]}
    marked: Items = []
    for item, line in zip(merged, first_lines, strict=True):
        if line in doubled and state_parser.is_top_item(line):
            doubled.remove(line)
            marked += [] if marked[-1:] == [CLASH_ITEM] else [CLASH_ITEM]
        marked.append(item)
    merged[:] = marked


def _comment_clashes_in_front_matter(lines: Items) -> None:
    if lines[:1] == ["---"] and "---" in lines[1:]:
        end = lines.index("---", 1)
        lines[:end] = [f"# {CLASH}" if line == CLASH_ITEM else line for line in lines[:end]]
