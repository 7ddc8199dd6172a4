"""Merging two edits of a note. Whatever either side added is kept, and nothing needs a merge tool."""

import os
from collections import Counter
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from ..notes import state, state_parser

CLASH = "CLASH: two clones changed this at once. Keep the right version below, then delete this line."
# A line, or in STATE.md an item with the lines nested under it.
Items = list[str]


def merge(path: str, base: bytes | None, ours: bytes, theirs: bytes) -> bytes | None:
    """None when the two cannot share one file."""
    try:
        texts = [side.decode("utf-8-sig").replace("\r\n", "\n") for side in (base or b"", ours, theirs)]
    except UnicodeDecodeError:
        return None
    if any("\0" in text for text in texts):
        return None
    old, mine, other = (text.removesuffix("\n").split("\n") if text else [] for text in texts)
    if os.path.basename(path) == state.FILE:
        merged = _merge_state(old, mine, other, has_base=base is not None)
    elif base is None and mine != other and ["---"] in (mine[:1], other[:1]):
        return None  # Two documents that only share a name, and a file has room for one front matter.
    else:
        old = old if base is not None else _shared_start(mine, other)
        merged = _merge_items(old, mine, other)
        if path.startswith("journal/"):
            merged = [line for line in merged if line != f"- {CLASH}"]
        _comment_clashes_in_front_matter(merged)
    text = "".join(f"{item}\n" for item in merged)
    return (text.replace("\n", "\r\n") if b"\r\n" in ours else text).encode()


@dataclass
class _Edits:
    removed: set[int] = field(default_factory=set)
    # The items put before each position of the base.
    added: dict[int, Items] = field(default_factory=dict)
    # For a base item that was rewritten, the position where its new text was put.
    rewritten: dict[int, int] = field(default_factory=dict)


def _edits(base: Items, side: Items) -> _Edits:
    edits, start = _Edits(), len(_shared_start(base, side))
    end = len(_shared_start(base[start:][::-1], side[start:][::-1]))
    matcher = SequenceMatcher(None, base[start : len(base) - end], side[start : len(side) - end])
    for tag, *bounds in matcher.get_opcodes():
        first, last, new_first, new_last = (start + bound for bound in bounds)
        if tag == "equal":
            continue
        edits.removed.update(range(first, last))
        is_one_for_one = last - first == new_last - new_first
        for offset, item in enumerate(side[new_first:new_last]):
            edits.added.setdefault(first + offset * is_one_for_one, []).append(item)
        if any(map(str.strip, side[new_first:new_last])):
            edits.rewritten |= {
                at: at if is_one_for_one else first for at in range(first, last) if base[at].strip()
            }
    return edits


def _merge_items(base: Items, ours: Items, theirs: Items) -> Items:
    mine, other = _edits(base, ours), _edits(base, theirs)
    clashes = set()
    for at in mine.rewritten.keys() & other.rewritten.keys():
        one, two = mine.added[mine.rewritten[at]], other.added[other.rewritten[at]]
        if not (_is_within(one, two) or _is_within(two, one)):
            clashes.add(min(mine.rewritten[at], other.rewritten[at]))
    merged = []
    for at in range(len(base) + 1):
        one, two = mine.added.get(at, []), other.added.get(at, [])
        merged += [f"- {CLASH}"] if at in clashes else []
        merged += two if _is_within(one, two) else one if _is_within(two, one) else two + one
        if at < len(base) and at not in mine.removed and at not in other.removed:
            merged.append(base[at])
    return merged


def _merge_state(base: Items, ours: Items, theirs: Items, has_base: bool) -> Items:
    dates = [line for line in ours + theirs if state_parser.declared_day(line) is not None]
    newest = max(dates, key=lambda line: state_parser.declared_day(line) or 0, default="")
    if len(dates) == 2 and dates[0] in ours and dates[1] in theirs:
        # Both sides nearly always change the date, and the later one is simply right.
        base, ours, theirs = (
            [line if state_parser.declared_day(line) is None else newest for line in side]
            for side in (base, ours, theirs)
        )
    old, mine, other = map(_sections, (base, ours, theirs))
    order, previous = list(mine), -1
    for key in other:
        if key not in mine:
            order.insert(previous + 1, key)
        previous = order.index(key)
    merged: Items = []
    for key in order:
        one, two = mine.get(key, []), other.get(key, [])
        items = _merge_items(old[key] if has_base and key in old else _shared_start(one, two), one, two)
        if (
            key[0]
            and any(map(str.strip, items))
            and (one or two)[0] not in items
            and (two or one)[0] not in items
        ):
            items.insert(0, (one or two)[0])  # One side deleted the section, and the other added to it.
        merged += _without_repeats(items, one, two)
    return merged


def _sections(lines: Items) -> dict[tuple[str, int], Items]:
    """Each section's heading and items, by its name and how often that name came before."""
    items: Items = []
    sections, counts = {("", 0): items}, dict[str, int]()
    for line in lines:
        if name := state_parser.heading_name(line):
            counts[name] = counts.get(name, 0) + 1
            items = sections[name, counts[name]] = [line]
        elif line[:1].isspace() and line.strip() and items and state_parser.is_top_item(items[-1]):
            items[-1] += f"\n{line}"
        else:
            items.append(line)
    return sections


def _without_repeats(items: Items, ours: Items, theirs: Items) -> Items:
    """An item that both sides added, in different places, is one item."""
    most, seen, kept = Counter(ours) | Counter(theirs), Counter[str](), []
    for item in items:
        seen[item] += 1
        if seen[item] <= most[item] or item not in most or not state_parser.is_top_item(item):
            kept.append(item)
    return kept


def _comment_clashes_in_front_matter(lines: Items) -> None:
    if lines[:1] == ["---"] and "---" in lines[1:]:
        end = lines.index("---", 1)
        lines[:end] = [f"# {CLASH}" if line == f"- {CLASH}" else line for line in lines[:end]]


def _shared_start(one: Items, two: Items) -> Items:
    return one[
        : next(
            (at for at, (a, b) in enumerate(zip(one, two, strict=False)) if a != b), min(len(one), len(two))
        )
    ]


def _is_within(part: Items, whole: Items) -> bool:
    """Whether `whole` has every line of `part`, in order."""
    remaining = iter(line for item in whole for line in item.split("\n"))
    return all(line in remaining for item in part for line in item.split("\n"))
